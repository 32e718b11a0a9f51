/* A submit file's definitions, and the macros that it has without being told. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "config/builtin.h"
#include "job/rules.h"
#include "submit/live.h"

typedef struct {
    lq_definition definition;
    lq_macro *macro;
} entry;

typedef struct {
    const entry *entry;
    lq_str value;
    lq_place place;
} assignment;

enum { CLUSTER, PROC, ROW, STEP, NUMBERS };

static const struct {
    const char *name;
    int number;
    bool forced; /* before HTCondor 23.10, even over the user's own definition */
} counters[] = {
    { "Cluster", CLUSTER, true },
    { "ClusterId", CLUSTER },
    { "Process", PROC, true },
    { "ProcId", PROC },
    { "Row", ROW },
    { "ItemIndex", ROW },
    { "Step", STEP },
};

struct lq_description {
    lq_macros macros; /* first, so that its hook can find the rest */
    const lq_site *site;
    time_t now;
    struct {
        entry **items;
        size_t count, cap;
    } entries;
    struct {
        assignment *items;
        size_t count, cap;
    } history;
    size_t followed;
    bool forces_counters;
    lq_macro *counters[LQ_COUNT(counters)];
    lq_buf numbers[NUMBERS], folder;
};

bool lq_site_since(const lq_site *site, int major, int minor)
{
    return !site->version || lq_release_of(site->version) >= LQ_RELEASE(major, minor);
}

int lq_site_setting(const lq_site *site, const char *name, bool *value, lq_error *err)
{
    if (!lq_site_since(site, 25, 14) && lq_config_is_default(site->config, name))
        return 0;
    return lq_config_bool(site->config, name, value, err);
}

static int compute_setting(lq_macros *macros, lq_macro *macro, lq_error *err)
{
    const char *value;

    if (lq_config_string(((lq_description *)macros)->site->config, macro->name.ptr, &value, err) < 0)
        return -1;
    macro->value = lq_str_of(value ? value : "");
    return 0;
}

static int compute_date(lq_macros *macros, lq_macro *macro, lq_error *err)
{
    time_t now = ((lq_description *)macros)->now;
    struct tm date = { 0 };
    lq_buf value = { 0 };

    localtime_r(&now, &date);
    if (lq_is_word(macro->name, "SUBMIT_TIME"))
        lq_buf_int(&value, now);
    else
        lq_buf_printf(&value, "%02d",
                      lq_is_word(macro->name, "Year")    ? date.tm_year + 1900
                      : lq_is_word(macro->name, "Month") ? date.tm_mon + 1
                                                         : date.tm_mday);
    return lq_detect_finish(macros, macro, &value, err);
}

static int compute_folder(lq_macros *macros, lq_macro *macro, lq_error *err)
{
    char folder[PATH_MAX];
    lq_buf value = { 0 };

    if (!getcwd(folder, sizeof folder))
        return lq_fail(err, LQ_E_FAILED, "cannot find the working folder: %s", strerror(errno));
    lq_buf_text(&value, folder);
    return lq_detect_finish(macros, macro, &value, err);
}

static int define_built_ins(lq_description *description, lq_error *err)
{
    static const struct {
        const char *name, *value;
        lq_macro_compute *compute;
    } built_ins[] = {
        { "ARCH", "", compute_setting },
        { "OPSYS", "", compute_setting },
        { "OPSYSANDVER", "", compute_setting },
        { "OPSYSMAJORVER", "", compute_setting },
        { "OPSYSVER", "", compute_setting },
        { "SPOOL", "", compute_setting },
        { "Year", "", compute_date },
        { "Month", "", compute_date },
        { "Day", "", compute_date },
        { "SUBMIT_TIME", "", compute_date },
        { "FACTORY.Iwd", "", compute_folder },
        { "IsLinux", "1" },
        { "IsWindows", "0" },
        { "JobId", "$(ClusterId).$(ProcId)" },
        { "JobListId", "$(ClusterId)" },
        { "TaskId", "0" },
        { "Node", "" },
        { "SUBMIT_FILE", "" },
        { "Request_CPUs", "$(RequestCPUs)" },
        { "Request_Memory", "$(RequestMemory)" },
        { "VM_VCPUS", "$(Request_CPUs)" },
        { "VM_MEMORY", "$(Request_Memory)" },
    };
    lq_macros *macros = &description->macros;

    for (size_t i = 0; i < LQ_COUNT(built_ins); i++) {
        lq_macro *macro = lq_macros_set(macros, lq_str_of(built_ins[i].name), lq_str_of(built_ins[i].value),
                                        LQ_BUILT_IN, err);

        if (!macro)
            return -1;
        macro->compute = built_ins[i].compute;
        macro->draws = macro->compute == compute_date ? LQ_DREW_CLOCK : 0;
    }
    for (size_t i = 0; i < LQ_COUNT(counters); i++)
        if (!(description->counters[i] =
                  lq_macros_set(macros, lq_str_of(counters[i].name), LQ_STR(""), LQ_BUILT_IN, err)))
            return -1;
    for (size_t i = 0; i < NUMBERS; i++)
        if (!lq_buf_reserve(&description->numbers[i], sizeof "-9223372036854775808"))
            return lq_fail_memory(err);
    lq_description_set_job(description, (lq_job_id){ 1, 0 }, 0, 0);
    return 0;
}

/* List a macro that the user has just defined. */
static entry *adopt(lq_description *description, lq_macro *macro, lq_error *err)
{
    entry *own = macro->owner;

    if (!own) {
        if (!(own = lq_arena_alloc(&description->macros.arena, sizeof *own)) ||
            !LQ_PUSH(&description->entries, own)) {
            (void)lq_fail_memory(err);
            return NULL;
        }
        *own = (entry){ .definition.key = macro->name, .macro = macro };
        macro->owner = own;
        macro->used = &own->definition.used;
    }
    own->definition.place = macro->place;
    own->definition.is_item = false;
    /* Few files have such names, and looking for them would slow every reference. */
    if (lq_str_has_caseprefix(macro->name, LQ_STR("SUBMIT.")))
        description->macros.prefixes[0] = LQ_STR("SUBMIT");
    return own;
}

static int remember(lq_macros *macros, lq_macro *macro, lq_error *err)
{
    lq_description *description = (lq_description *)macros;

    if (lq_is_word(macro->name, "queue"))
        return lq_fail(err, LQ_E_INPUT, "queue takes no '='; write, for example, 'queue 5'");

    assignment made = { adopt(description, macro, err), macro->value, macro->place };

    if (!made.entry)
        return -1;
    return LQ_PUSH(&description->history, made) ? 0 : lq_fail_memory(err);
}

lq_description *lq_description_new(const lq_site *site, lq_error *err)
{
    lq_description *description = calloc(1, sizeof *description);

    if (!description) {
        (void)lq_fail_memory(err);
        return NULL;
    }
    description->site = site;
    description->now = time(NULL);
    description->forces_counters = !lq_site_since(site, 23, 10);
    description->macros.assigned = remember;
    lq_macros_refuel(&description->macros);
    if (define_built_ins(description, err) == 0)
        return description;
    lq_description_free(description);
    return NULL;
}

void lq_description_free(lq_description *description)
{
    if (!description)
        return;
    for (size_t i = 0; i < NUMBERS; i++)
        lq_buf_free(&description->numbers[i]);
    lq_buf_free(&description->folder);
    lq_macros_free(&description->macros);
    free(description->entries.items);
    free(description->history.items);
    free(description);
}

lq_macros *lq_description_macros(lq_description *description)
{
    return &description->macros;
}

int lq_description_set(lq_description *description, lq_str key, lq_str value, lq_place place, lq_error *err)
{
    bool is_attribute = lq_str_has_caseprefix(key, LQ_STR("+"));
    lq_str bare = lq_str_from(key, is_attribute);
    lq_buf name = { 0 };

    if (bare.len == 0 || lq_macro_name_span(bare) < bare.len)
        return lq_fail(err, LQ_E_INPUT, "'%.*s' is not a valid name", LQ_STR_ARG(key));
    lq_buf_text(&name, is_attribute ? "MY." : "");
    lq_buf_str(&name, bare);

    int rc = lq_buf_check(&name, err);

    if (rc == 0)
        rc = lq_macros_assign(&description->macros, lq_buf_view(&name), value, place, err);
    lq_buf_free(&name);
    return rc;
}

lq_definition *lq_description_find(lq_description *description, lq_str key)
{
    lq_macro *macro = lq_macros_peek(&description->macros, key);

    return macro && macro->owner ? &((entry *)macro->owner)->definition : NULL;
}

lq_definition *lq_description_at(lq_description *description, size_t index)
{
    return index < description->entries.count ? &description->entries.items[index]->definition : NULL;
}

lq_str lq_description_raw(const lq_definition *definition)
{
    return ((const entry *)definition)->macro->value;
}

int lq_description_value(lq_description *description, lq_definition *definition, lq_buf *out, lq_error *err)
{
    lq_macros *macros = &description->macros;
    lq_macro *macro = ((entry *)definition)->macro;

    lq_macros_refuel(macros);
    macros->drew = macro->draws;

    int rc = lq_macros_expand_macro(macros, macro, out, err);

    definition->used = true;
    definition->varies = (macros->drew & (LQ_DREW_LIVE | LQ_DREW_CHANCE | LQ_DREW_FOLDER)) != 0;
    definition->drew |= macros->drew;
    return rc;
}

int lq_description_expand_defined(lq_description *description, lq_definition *definition, lq_buf *out,
                                  lq_error *err)
{
    lq_macros *macros = &description->macros;

    lq_macros_refuel(macros);
    definition->used = definition->varies = true;
    if (lq_macros_expand_partly(macros, lq_description_raw(definition), LQ_DREW_UNDEFINED, out, err) < 0)
        return lq_place_fail(definition->place, err);
    return 0;
}

int lq_description_either(lq_description *description, const char *key, const char *other, lq_buf *text,
                          const lq_definition **found, lq_error *err)
{
    lq_definition *definition = lq_description_find(description, lq_str_of(key));

    if (!definition)
        definition = lq_description_find(description, lq_str_of(other));
    text->len = 0;
    if (definition && lq_description_value(description, definition, text, err) < 0)
        return -1;
    *found = text->len > 0 ? definition : NULL;
    return 0;
}

static void set_built_in(lq_description *description, lq_str name, const char *value)
{
    lq_macro *macro = lq_macros_get(&description->macros, name);

    if (!macro->owner)
        macro->value = lq_str_of(value);
}

void lq_description_set_node(lq_description *description, const char *node)
{
    set_built_in(description, LQ_STR("Node"), node);
}

void lq_description_set_file(lq_description *description, const char *path)
{
    set_built_in(description, LQ_STR("SUBMIT_FILE"), path);
}

void lq_description_set_folder(lq_description *description, lq_str folder)
{
    description->folder.len = 0;
    lq_buf_str(&description->folder, folder);
    description->macros.folder = lq_buf_view(&description->folder);
}

void lq_description_set_job(lq_description *description, lq_job_id id, int64_t row, int64_t step)
{
    const int64_t numbers[NUMBERS] = { id.cluster, id.proc, row, step };

    for (size_t i = 0; i < NUMBERS; i++) {
        description->numbers[i].len = 0;
        lq_buf_int(&description->numbers[i], numbers[i]);
    }
    for (size_t i = 0; i < LQ_COUNT(counters); i++) {
        lq_macro *macro = description->counters[i];
        const lq_buf *number = &description->numbers[counters[i].number];

        if (macro->owner && !(counters[i].forced && description->forces_counters))
            continue;
        macro->value = (lq_str){ number->data, number->len };
        macro->draws = counters[i].number != CLUSTER ? LQ_DREW_LIVE : 0;
    }
}

lq_macro *lq_description_bind(lq_description *description, lq_str name, lq_place place, lq_error *err)
{
    lq_macro *macro = lq_macros_set(&description->macros, name, LQ_STR(""), place, err);
    entry *own = macro ? adopt(description, macro, err) : NULL;

    if (!own)
        return NULL;
    own->definition.is_item = true;
    macro->draws = LQ_DREW_LIVE;
    return macro;
}

size_t lq_description_age(const lq_description *description)
{
    return description->history.count;
}

int lq_description_follow(lq_description *copy, const lq_description *original, size_t age, lq_error *err)
{
    copy->now = original->now;
    for (; copy->followed < age; copy->followed++) {
        const assignment *made = &original->history.items[copy->followed];
        const lq_definition *source = &made->entry->definition;
        lq_macro *macro = lq_macros_set(&copy->macros, source->key, made->value, made->place, err);
        entry *own = macro ? adopt(copy, macro, err) : NULL;

        if (!own)
            return -1;
        own->definition.used = own->definition.used || source->used;
    }
    return 0;
}
