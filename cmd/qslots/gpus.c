/* A machine's GPUs, pieced together from the ads of its slots. */
#include <ctype.h>
#include <stdlib.h>

#include "qslots/qslots.h"

enum { SHORT_DIGITS = 8, MOST_DEVICES = 1024, NOTE_WIDTH = 79 };

const char qslots_gpu_format[] = "Machine AS MACHINE\n"
                                 "strcat(ShortId, Collides ? \"!\" : Listed > 1 ? \"*\" : \"\") AS SHORT_ID\n"
                                 "Uuid AS UUID PRINTF %s OR '-'\n"
                                 "DeviceName AS MODEL PRINTF %s OR '-'\n"
                                 "GlobalMemoryMb AS MEMORY WIDTH 6 PRINTAS BRIEF_MB OR '-'\n"
                                 "Capability AS ' CAP' WIDTH 4 PRINTF %4.1f OR '-'\n"
                                 "State AS STATE\n"
                                 "Slot AS SLOT PRINTF %s OR '-'\n"
                                 "JobId AS JOB PRINTF %s OR '-'\n"
                                 "RemoteUser AS USER WIDTH 0 PRINTF %s OR '-'\n";

typedef struct {
    lq_str id, uuid, short_id;
    const lq_ad *properties; /* NULL if no slot has them */
} device;

typedef struct {
    lq_ads slots;
    lq_arena *arena;
    device *items;
    size_t count, cap;
} machine;

static lq_str text_of(const lq_ad *ad, const char *name, lq_arena *arena)
{
    lq_str text = LQ_STR("");

    if (ad)
        lq_field_string(ad, name, arena, &text);
    return text;
}

static int64_t times_in(lq_str list, lq_str id)
{
    int64_t times = 0;

    for (lq_str item; lq_str_next_item(&list, ", ", &item);)
        times += lq_str_equal(item, id);
    return times;
}

/* GPU-1a2b3c4d is described by the nested ad GPUs_GPU_1a2b3c4d. */
static const lq_ad *properties_of(const machine *host, lq_str id)
{
    char name[128];

    snprintf(name, sizeof name, "GPUs_%.*s", LQ_STR_ARG(id));
    for (char *at = name; *at; at++)
        *at = isalnum((unsigned char)*at) ? *at : '_';
    for (size_t i = 0; i < host->slots.count; i++) {
        lq_value value = lq_field(host->slots.items[i], name, host->arena);

        if (value.type == LQ_AD)
            return value.ad.ad;
    }
    return NULL;
}

static lq_str with_prefix(lq_arena *arena, lq_str uuid, size_t most)
{
    char text[128];

    snprintf(text, sizeof text, "GPU-%.*s", (int)(uuid.len < most ? uuid.len : most), uuid.ptr);

    const char *kept = lq_arena_text(arena, lq_str_of(text));

    return lq_str_of(kept ? kept : "");
}

static device describe(const machine *host, lq_str id)
{
    const lq_str prefix = LQ_STR("GPU-");
    device gpu = { id, LQ_STR(""), id, properties_of(host, id) };
    lq_str uuid = text_of(gpu.properties, "DeviceUuid", host->arena);

    /* The parts of a divided GPU go by ids of their own. */
    if (lq_str_has_caseprefix(id, LQ_STR("MIG-"))) {
        gpu.uuid = id;
        return gpu;
    }
    if (uuid.len == 0 && lq_str_has_caseprefix(id, prefix) && id.len > prefix.len + SHORT_DIGITS)
        uuid = id;
    if (lq_str_has_caseprefix(uuid, prefix))
        uuid = lq_str_from(uuid, prefix.len);
    if (uuid.len > 0) {
        gpu.uuid = with_prefix(host->arena, uuid, uuid.len);
        gpu.short_id = with_prefix(host->arena, uuid, SHORT_DIGITS);
    }
    return gpu;
}

static int add_devices(machine *host, lq_str list, lq_error *err)
{
    for (lq_str rest = list, id; lq_str_next_item(&rest, ", ", &id);) {
        size_t i = 0;

        while (i < host->count && !lq_str_equal(host->items[i].id, id))
            i++;
        if (i == MOST_DEVICES)
            return lq_fail(err, LQ_E_INPUT, "%s lists more than %d GPUs",
                           text_of(host->slots.items[0], "Machine", host->arena).ptr, MOST_DEVICES);
        if (i == host->count && !LQ_PUSH(host, describe(host, id)))
            return lq_fail_memory(err);
    }
    return 0;
}

static bool is_claimed(const lq_ad *slot, lq_arena *arena)
{
    const char *state = text_of(slot, "State", arena).ptr;

    return strcmp(state, "Claimed") == 0 || strcmp(state, "Preempting") == 0;
}

/* A partitionable slot goes on naming the devices that it has handed out, so it never counts as a holder. */
static bool holds(const lq_ad *slot, lq_arena *arena)
{
    lq_value partitionable = lq_field(slot, "PartitionableSlot", arena);

    return !lq_value_is_true(&partitionable) && is_claimed(slot, arena);
}

/* The holders' values of an attribute; with no holder, that of the first slot that offers the device. */
static void put_users(struct qslots_record *record, const machine *host, const device *gpu, bool held,
                      const char *from, const char *to)
{
    lq_buf all = { 0 };

    for (size_t i = 0; i < host->slots.count && (held || all.len == 0); i++) {
        const lq_ad *slot = host->slots.items[i];
        lq_str text = text_of(slot, from, host->arena);

        if (text.len == 0 || holds(slot, host->arena) != held ||
            times_in(text_of(slot, "AssignedGPUs", host->arena), gpu->id) == 0)
            continue;
        lq_buf_printf(&all, "%s%.*s", all.len > 0 ? "," : "",
                      (int)(strcmp(from, "Name") == 0 ? strcspn(text.ptr, "@") : text.len), text.ptr);
    }
    qslots_put_string(record, to, lq_buf_view(&all));
    record->failed |= all.failed;
    lq_buf_free(&all);
}

static void put_use(struct qslots_record *record, const machine *host, const device *gpu)
{
    bool held = false, offline = false;
    int64_t claimed = 0, listed = 1;

    for (size_t i = 0; i < host->slots.count; i++) {
        const lq_ad *slot = host->slots.items[i];
        int64_t assigned = times_in(text_of(slot, "AssignedGPUs", host->arena), gpu->id);
        int64_t detected = times_in(text_of(slot, "DetectedGPUs", host->arena), gpu->id);

        held |= assigned > 0 && holds(slot, host->arena);
        offline |= times_in(text_of(slot, "OfflineGPUs", host->arena), gpu->id) > 0;
        claimed += is_claimed(slot, host->arena);
        listed = assigned > listed ? assigned : listed;
        listed = detected > listed ? detected : listed;
    }
    qslots_put_string(record, "State", lq_str_of(held ? "Claimed" : offline ? "Offline" : "Free"));
    qslots_put(record, "ClaimedSlots", (lq_value){ .type = LQ_INT, .integer = claimed });
    qslots_put(record, "Listed", (lq_value){ .type = LQ_INT, .integer = listed });
    put_users(record, host, gpu, held, "Name", "Slot");
    if (held) {
        put_users(record, host, gpu, held, "JobId", "JobId");
        put_users(record, host, gpu, held, "RemoteUser", "RemoteUser");
    }
}

static int add_gpu(const machine *host, const device *gpu, lq_store *store, lq_ads *gpus, lq_error *err)
{
    /* Without nested ads, what all the devices share has a prefix. */
    static const char *const properties[] = { "CUDADeviceName", "CUDAGlobalMemoryMb", "CUDACapability" };
    struct qslots_record record = { store };
    bool collides = false;

    for (const device *other = host->items; other < host->items + host->count; other++)
        collides |=
            lq_str_casecmp(other->short_id, gpu->short_id) == 0 && !lq_str_equal(other->uuid, gpu->uuid);
    qslots_put_string(&record, "Machine", text_of(host->slots.items[0], "Machine", host->arena));
    qslots_put_string(&record, "Id", gpu->id);
    qslots_put_string(&record, "ShortId", gpu->short_id);
    qslots_put_string(&record, "Uuid", gpu->uuid);
    qslots_put(&record, "Collides", (lq_value){ .type = LQ_BOOL, .boolean = collides });
    for (size_t i = 0; i < LQ_COUNT(properties); i++) {
        const char *name = properties[i] + strlen("CUDA");

        qslots_put(&record, name,
                   gpu->properties ? lq_field(gpu->properties, name, host->arena)
                                   : lq_field(host->slots.items[0], properties[i], host->arena));
    }
    put_use(&record, host, gpu);
    record.failed |= host->arena->failed;
    return qslots_keep(&record, gpus, err);
}

static int add_machine(machine *host, lq_store *store, lq_ads *gpus, lq_error *err)
{
    static const char *const lists[] = { "DetectedGPUs", "AssignedGPUs", "OfflineGPUs" };

    for (size_t k = 0; k < LQ_COUNT(lists); k++)
        for (size_t i = 0; i < host->slots.count; i++)
            if (add_devices(host, text_of(host->slots.items[i], lists[k], host->arena), err) < 0)
                return -1;
    for (size_t i = 0; i < host->count; i++)
        if (add_gpu(host, &host->items[i], store, gpus, err) < 0)
            return -1;
    return 0;
}

int qslots_gpus(const lq_ads *slots, const char *constraint, lq_store *store, lq_ads *gpus, lq_error *err)
{
    const lq_expr *wanted =
        lq_expr_parse(store, lq_str_of(*constraint ? constraint : "true"), LQ_SYNTAX_OLD, err);
    lq_arena arena = { 0 };
    machine host = { .arena = &arena };
    int rc = wanted ? 0 : -1;

    for (size_t start = 0, end = 0; rc == 0 && start < slots->count; start = end) {
        lq_str name = text_of(slots->items[start], "Machine", &arena);
        bool chosen = false;

        do {
            lq_value verdict = lq_eval(wanted, slots->items[end++], NULL, &arena);

            chosen |= lq_value_is_true(&verdict);
        } while (end < slots->count && lq_str_equal(text_of(slots->items[end], "Machine", &arena), name));
        host.slots = (lq_ads){ slots->items + start, end - start };
        host.count = 0;
        rc = arena.failed ? lq_fail_memory(err) : chosen ? add_machine(&host, store, gpus, err) : 0;
        lq_arena_reset(&arena);
    }
    free(host.items);
    lq_arena_free(&arena);
    return rc;
}

/* The machines of the GPUs for which this attribute is between two numbers, as many to a line as fit. */
static void note_machines(lq_buf *out, const lq_ads *gpus, const char *name, int64_t low, int64_t high,
                          const char *heading)
{
    lq_arena arena = { 0 };
    lq_str last = { 0 };
    size_t line = 0;

    for (size_t i = 0; i < gpus->count; i++) {
        lq_str host = text_of(gpus->items[i], "Machine", &arena);
        int64_t value = 0;

        lq_field_number(gpus->items[i], name, &arena, &value);
        if (value < low || value > high || (last.ptr && lq_str_equal(host, last)))
            continue;
        if (!last.ptr)
            lq_buf_printf(out, "\n%s", heading);
        if (!last.ptr || out->len - line + host.len >= NOTE_WIDTH) {
            lq_buf_text(out, "\n ");
            line = out->len - 1;
        }
        lq_buf_char(out, ' ');
        lq_buf_add(out, host.ptr, strcspn(host.ptr, "\n"));
        last = host;
    }
    lq_buf_text(out, last.ptr ? "\n" : "");
    lq_arena_free(&arena);
}

void qslots_print_gpu_notes(struct q_output *output, const lq_ads *gpus)
{
    note_machines(&output->text, gpus, "Collides", 1, 1,
                  "! Two GPUs have one short id, so these machines need full UUIDs:");
    note_machines(&output->text, gpus, "Listed", 2, INT64_MAX,
                  "* An id is listed more than once: a GPU is shared, or two short ids collide:");
    note_machines(&output->text, gpus, "ClaimedSlots", 0, 0,
                  "No slot is claimed, so restarting the startd would stop no job:");
}
