/* RequireGPUs, opened up by property and by kind of device. */
#include <stdlib.h>

#include "analyze/matcher.h"

typedef struct {
    size_t slot;
    bool free;
} place;

typedef struct lq_inventory {
    lq_ads devices;
    struct {
        place *items; /* of each device */
        size_t count, cap;
    } places;
    struct {
        lq_split **items;
        size_t count, cap;
    } splits;
} lq_inventory;

static const lq_expr *device_list(lq_matcher *m, size_t slot, lq_view_kind kind)
{
    const lq_expr *list =
        lq_formula_of(&m->tracer, lq_get(m, lq_slot_view(m, slot, kind), LQ_A_AVAILABLE_GPUS));

    return list && list->kind == LQ_EXPR_LIST ? list : NULL;
}

static bool is_listed(const lq_expr *list, const lq_expr *item)
{
    for (uint32_t i = 0; list && i < list->count; i++)
        if (lq_expr_same(list->args[i], item))
            return true;
    return false;
}

static lq_inventory *take_inventory(lq_matcher *m)
{
    lq_inventory *inventory = lq_take(lq_kept(m), 1, sizeof *inventory);

    for (size_t slot = 0; slot < m->count; slot++) {
        const lq_expr *all = device_list(m, slot, LQ_EMPTY), *now = device_list(m, slot, LQ_NOW);

        for (uint32_t i = 0; all && i < all->count; i++) {
            lq_value device = lq_value_of(m, all->args[i], lq_slot_view(m, slot, LQ_EMPTY), NULL);

            if (device.type != LQ_AD)
                continue;
            LQ_APPEND(lq_kept(m), &inventory->devices, device.ad.ad);
            LQ_APPEND(lq_kept(m), &inventory->places,
                      (place){ slot, !lq_slot_hindrance(m, slot) && is_listed(now, all->args[i]) });
        }
    }
    return inventory;
}

/* Nested ads share no lines, so each device is remade of shared lines for the names that matter. */
static const lq_ad *with_shared_lines(lq_matcher *m, const lq_ad *device, const lq_names *names)
{
    lq_guard *guard = &m->tracer.guard;
    lq_attrs lines = { 0 };

    for (size_t i = 0; i < names->count; i++) {
        const lq_attr *attr = lq_ad_get(device, names->items[i]);

        if (!attr)
            continue;
        attr = lq_attr_from_text(m->store, lq_name_str(lq_attr_name(attr)), lq_attr_text(attr), guard->err);
        lq_must(guard, attr);
        LQ_APPEND(&m->work, &lines, attr);
    }
    device = lq_ad_new(m->store, lines.items, lines.count, guard->err);
    lq_must(guard, device);
    return device;
}

static const lq_split *kinds_by(lq_matcher *m, const lq_names *names)
{
    lq_inventory *inventory = m->inventory;
    lq_ads remade = { 0 };

    for (size_t i = 0; i < inventory->splits.count; i++)
        if (lq_split_is_by(inventory->splits.items[i], names))
            return inventory->splits.items[i];
    for (size_t i = 0; i < inventory->devices.count; i++) {
        const lq_ad *device = with_shared_lines(m, inventory->devices.items[i], names);

        LQ_APPEND(&m->work, &remade, device);
    }

    lq_split *split = lq_split_ads(&m->tracer, &remade, names, false);

    LQ_APPEND(lq_kept(m), &inventory->splits, split);
    return split;
}

static bool meets(lq_matcher *m, const lq_expr *test, const lq_ad *device, const lq_ad *job)
{
    lq_value value = lq_value_of(m, test, device, job);

    return lq_value_is_true(&value);
}

static const char *describe(lq_matcher *m, const lq_ad *device, const lq_names *names)
{
    lq_str model = LQ_STR("GPU");

    lq_attr_string(lq_ad_get(device, names->items[0]), &model);
    lq_buf_str(&m->text, model);
    for (size_t i = 1, shown = 0; i < names->count; i++) {
        const lq_attr *attr = lq_ad_get(device, names->items[i]);
        const lq_expr *value = attr ? lq_attr_expr(attr, NULL) : NULL;

        if (!value)
            continue;
        lq_buf_printf(&m->text, "%s%s ", shown++ > 0 ? ", " : ": ", lq_attr_name(attr)->text);
        lq_expr_print(&m->text, value, LQ_SYNTAX_OLD);
    }
    return lq_take_buf(&m->work, &m->text);
}

static void test_kind(lq_matcher *m, const lq_ad *job, lq_device_kind *kind, lq_devices *devices)
{
    for (size_t i = 0; i < devices->tests.count; i++) {
        lq_device_test *test = &devices->tests.items[i];
        lq_value value = lq_value_of(m, test->expr, kind->ad, job);
        bool met = lq_value_is_true(&value);

        test->unknown &= value.type == LQ_UNDEFINED;
        test->free += met ? kind->free : 0;
        test->total += met ? kind->total : 0;
        kind->failures += !met;
    }
}

static int by_promise(const void *a, const void *b)
{
    const lq_device_kind *x = a, *y = b;

    if (x->failures != y->failures)
        return x->failures < y->failures ? -1 : 1;
    return x->total != y->total ? (x->total > y->total ? -1 : 1) : strcmp(x->text, y->text);
}

static void find_kinds(lq_matcher *m, const lq_ad *job, const lq_word64 *slots, const lq_names *names,
                       lq_devices *devices)
{
    const lq_inventory *inventory = m->inventory;
    const lq_split *split = kinds_by(m, names);
    lq_device_kind *kinds = lq_take(&m->work, split->classes.count, sizeof *kinds);

    for (size_t i = 0; i < inventory->devices.count; i++)
        if (lq_bit(slots, lq_view_index(m, inventory->places.items[i].slot, LQ_EMPTY))) {
            kinds[split->class_of[i]].total++;
            kinds[split->class_of[i]].free += inventory->places.items[i].free;
        }
    for (size_t i = 0; i < split->classes.count; i++) {
        if (kinds[i].total == 0)
            continue;
        kinds[i].ad = inventory->devices.items[split->classes.items[i]];
        kinds[i].text = describe(m, kinds[i].ad, names);
        test_kind(m, job, &kinds[i], devices);
        LQ_APPEND(&m->work, &devices->kinds, kinds[i]);
    }
    if (devices->kinds.count > 1)
        qsort(devices->kinds.items, devices->kinds.count, sizeof *kinds, by_promise);
}

LQ_GUARDED static void open_devices(lq_matcher *m, const lq_ad *job, const lq_word64 *slots,
                                    lq_devices *devices)
{
    const lq_expr *filter = lq_formula_of(&m->tracer, lq_get(m, job, LQ_A_REQUIRE_GPUS));
    lq_names names = { 0 };

    *devices = (lq_devices){ 0 };
    if (!filter)
        return;
    if (!m->inventory)
        m->inventory = take_inventory(m);

    lq_conditions parts = lq_split_at_and(m, filter);
    const lq_reads *reads = lq_reads_of(&m->tracer, filter);

    for (size_t i = 0; i < parts.count; i++) {
        const lq_term *term = lq_term_of(m, parts.items[i].expr, false);

        LQ_APPEND(&m->work, &devices->tests,
                  (lq_device_test){
                      .expr = term->expr, .text = term->text, .unknown = m->inventory->devices.count > 0 });
    }
    LQ_APPEND(&m->work, &names, lq_joined_name(&m->work, "DeviceName", LQ_STR("")));
    for (size_t i = 0; i < reads->bare.count; i++)
        lq_note_name(&m->work, &names, reads->bare.items[i]);
    for (size_t i = 0; i < reads->own.count; i++)
        lq_note_name(&m->work, &names, reads->own.items[i]);
    find_kinds(m, job, slots, &names, devices);
}

int lq_explain_devices(lq_matcher *m, const lq_analysis *analysis, lq_devices *devices, lq_error *err)
{
    LQ_GUARD(&m->tracer.guard, err);
    open_devices(m, analysis->job, m->real, devices);
    return 0;
}

/* For a test such as Capability >= 8 or Capability >= GPUsMinCapability, the device's value; else NULL. */
static const lq_attr *bounded_value(const lq_expr *test, const lq_ad *device, const lq_ad *job)
{
    if (test->kind != LQ_EXPR_LESS_EQUAL && test->kind != LQ_EXPR_GREATER_EQUAL)
        return NULL;

    const lq_expr *property = test->args[0], *bound = test->args[1];
    bool is_jobs = bound->kind == LQ_EXPR_REF && bound->count == 0 && lq_ad_get(job, bound->name);

    return property->kind == LQ_EXPR_REF && property->count == 0 &&
                   (is_jobs || bound->kind == LQ_EXPR_LITERAL)
               ? lq_ad_get(device, property->name)
               : NULL;
}

/* Each test that must give counts 1, and up to 1 more by how far its bound must move. */
static double concession(lq_matcher *m, const lq_devices *devices, const lq_ad *device, const lq_ad *job)
{
    double sum = 0;

    for (size_t i = 0; i < devices->tests.count; i++) {
        const lq_expr *test = devices->tests.items[i].expr;
        const lq_attr *value = bounded_value(test, device, job);

        if (meets(m, test, device, job))
            continue;

        lq_value bound = value ? lq_value_of(m, test->args[1], job, NULL) : (lq_value){ 0 };
        double has = value ? lq_number_in(m, device, lq_attr_name(value)) : 0;

        sum += 1 + fmin(fabs(1 - has / lq_number_of(&bound)), 1);
    }
    return sum;
}

/* Make the test admit the device. Returns the text that takes its place, or NULL if it must go. */
static const char *relax_test(lq_matcher *m, lq_fix *fix, const lq_device_test *test, const lq_ad *device,
                              const lq_ad *job)
{
    const lq_attr *value = bounded_value(test->expr, device, job);

    if (meets(m, test->expr, device, job))
        return test->text;
    if (!value)
        return NULL;
    if (test->expr->args[1]->kind == LQ_EXPR_REF) {
        lq_add_step(m, fix, LQ_STEP_SET, test->expr->args[1]->name->text, lq_attr_text(value).ptr);
        return test->text;
    }
    lq_buf_printf(&m->text, "%s %s %s", lq_attr_name(value)->text,
                  test->expr->kind == LQ_EXPR_LESS_EQUAL ? "<=" : ">=", lq_attr_text(value).ptr);
    return lq_take_buf(&m->work, &m->text);
}

static const lq_ad *nearest_device(lq_matcher *m, const lq_devices *devices, const lq_ad *job)
{
    const lq_ad *best = NULL;
    double least = INFINITY;

    for (size_t i = 0; i < devices->kinds.count; i++) {
        double cost = concession(m, devices, devices->kinds.items[i].ad, job);

        if (cost > 0 && cost < least) {
            least = cost;
            best = devices->kinds.items[i].ad;
        }
    }
    return best;
}

void lq_relax_devices(lq_matcher *m, lq_fix *fix, const lq_ad *job, const lq_word64 *slots)
{
    lq_devices devices;
    lq_texts kept = { 0 };
    bool reworded = false;

    open_devices(m, job, slots, &devices);

    const lq_ad *device = nearest_device(m, &devices, job);

    for (size_t i = 0; device && i < devices.tests.count; i++) {
        const char *text = relax_test(m, fix, &devices.tests.items[i], device, job);

        reworded |= text != devices.tests.items[i].text;
        if (text)
            LQ_APPEND(&m->work, &kept, text);
    }
    fix->shrinks = true;
    if (!reworded)
        return;
    /* Submit's own tests are known by their shape, which has no parentheses. */
    for (size_t i = 0; i < kept.count; i++)
        lq_buf_printf(&m->text, strpbrk(kept.items[i], "|?") ? "%s(%s)" : "%s%s", i > 0 ? " && " : "",
                      kept.items[i]);
    lq_add_step(m, fix, LQ_STEP_SET, "RequireGPUs",
                kept.count > 0 ? lq_take_buf(&m->work, &m->text) : "true");
}
