/* Terms, and the results that jobs share because a term reads the same of them. */
#include "analyze/matcher.h"

#include "queue/cancel.h"

/* Attributes of a slot or a schedd that change by themselves. */
#define CHANGING                                                                                             \
    "ClockDay ClockMin KeyboardIdle ConsoleIdle LoadAvg TotalLoadAvg CondorLoadAvg TotalCondorLoadAvg "      \
    "CpuBusy CpuIsBusy CpuBusyTime State Activity MyCurrentTime StartLocalUniverse StartSchedulerUniverse"

enum { CLASSES_BETWEEN_CHECKS = 4096, LONGEST_SUM = 8 };

static bool names(const lq_reads *reads, bool own, const lq_name *name)
{
    return lq_names_has(own ? &reads->own : &reads->other, name) || lq_names_has(&reads->bare, name);
}

/* A startd can publish each slot's attributes in the others too, as slot1_State. */
static bool is_changing(lq_str name)
{
    size_t number =
        lq_str_has_caseprefix(name, LQ_STR("slot")) ? strspn(name.ptr + strlen("slot"), "0123456789_") : 0;

    return lq_list_has(LQ_STR(CHANGING), lq_str_from(name, number > 0 ? strlen("slot") + number : 0));
}

/* How many times a sum counts the clock. NAN if it reads the clock in any other way. */
static double clock_rate(lq_matcher *m, const lq_expr *expr, unsigned depth)
{
    expr = lq_expr_unwrap(expr);
    if (!(lq_reads_of(&m->tracer, expr)->traits & LQ_READS_CLOCK))
        return 0;
    if (expr->count == 0)
        return 1;
    if ((expr->kind != LQ_EXPR_ADD && expr->kind != LQ_EXPR_SUBTRACT) || depth == LONGEST_SUM)
        return NAN;
    return clock_rate(m, expr->args[0], depth + 1) +
           (expr->kind == LQ_EXPR_ADD ? 1 : -1) * clock_rate(m, expr->args[1], depth + 1);
}

/* As time() < Deadline is: once false, it stays so. */
static bool is_deadline(lq_matcher *m, const lq_expr *expr)
{
    if (expr->kind < LQ_EXPR_LESS || expr->kind > LQ_EXPR_GREATER_EQUAL)
        return false;

    double rate = clock_rate(m, expr->args[0], 0) - clock_rate(m, expr->args[1], 0);

    return expr->kind <= LQ_EXPR_LESS_EQUAL ? rate > 0 : rate < 0;
}

static void describe_by(lq_matcher *m, lq_term *term, const lq_names *list)
{
    for (size_t i = 0; i < list->count; i++) {
        lq_str name = lq_name_str(list->items[i]), tag;

        term->changing |= is_changing(name);
        if (!term->request && lq_request_tag(name, &tag) &&
            names(term->reads, !term->of_slot, list->items[i]) &&
            (names(term->reads, term->of_slot, lq_joined_name(&m->work, "", tag)) ||
             names(term->reads, term->of_slot, lq_joined_name(&m->work, "Available", tag))))
            term->request = list->items[i];
    }
}

static bool is_like(const void *item, const void *key)
{
    const lq_term *a = item, *b = key;

    return a->of_slot == b->of_slot && lq_expr_same(a->expr, b->expr);
}

static lq_term *intern(lq_matcher *m, const lq_expr *expr, bool of_slot)
{
    lq_term made = { .expr = expr, .of_slot = of_slot };

    lq_expr_print(&m->text, expr, LQ_SYNTAX_OLD);

    uint32_t hash = lq_hash_caseless(lq_buf_view(&m->text)) + of_slot;
    lq_term *term = lq_table_find(&m->terms, hash, is_like, &made);

    if (term) {
        m->text.len = 0;
        return term;
    }
    made.text = lq_take_buf(lq_kept(m), &m->text);
    made.reads = lq_reads_of(&m->tracer, expr);
    made.changing = made.reads->traits & LQ_READS_CHANCE ||
                    (made.reads->traits & LQ_READS_CLOCK && !is_deadline(m, expr));
    made.filters_devices = names(made.reads, !of_slot, m->names[LQ_A_REQUIRE_GPUS]) &&
                           names(made.reads, of_slot, m->names[LQ_A_AVAILABLE_GPUS]);
    describe_by(m, &made, &made.reads->own);
    describe_by(m, &made, &made.reads->other);
    describe_by(m, &made, &made.reads->bare);
    term = lq_take_copy(lq_kept(m), &made, sizeof made);
    lq_must_have_memory(&m->tracer.guard, lq_table_add(&m->terms, hash, term));
    return term;
}

typedef struct {
    const void *key;
    void *value;
} pair;

static bool has_key(const void *item, const void *key)
{
    return ((const pair *)item)->key == key;
}

/* The place of a key's value, which is NULL at first. */
static void **place_of(lq_matcher *m, lq_table *table, const void *key)
{
    uint32_t hash = lq_hash_pointer(0, key);
    pair *found = lq_table_find(table, hash, has_key, key);

    if (!found) {
        found = lq_take_copy(lq_kept(m), &(pair){ key, NULL }, sizeof *found);
        lq_must_have_memory(&m->tracer.guard, lq_table_add(table, hash, found));
    }
    return &found->value;
}

lq_term *lq_term_of(lq_matcher *m, const lq_expr *expr, bool of_slot)
{
    expr = lq_expr_unwrap(expr);

    /* One tree may serve both sides. */
    void **place = place_of(m, &m->exprs, (const char *)expr + of_slot);

    if (!*place)
        *place = intern(m, expr, of_slot);
    return *place;
}

lq_term *lq_term_from(lq_matcher *m, bool of_slot, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    lq_buf_vprintf(&m->text, format, args);
    va_end(args);
    return lq_term_of(m, lq_parse_text(m), of_slot);
}

bool lq_some_slot_has(lq_matcher *m, const lq_name *name)
{
    void **place = place_of(m, &m->columns, name->key);

    if (!*place) {
        bool *has = *place = lq_take(lq_kept(m), 1, sizeof *has);

        for (size_t i = 0; i < m->count && !*has; i++)
            *has = lq_ad_get(lq_walk_to(&m->views, lq_view_index(m, i, LQ_EMPTY)), name);
    }
    return *(bool *)*place;
}

static const lq_split *split_slots(lq_matcher *m, const lq_names *wanted)
{
    uint32_t hash = 0;

    m->slot_names.count = 0;
    for (size_t i = 0; i < wanted->count; i++)
        if (lq_some_slot_has(m, wanted->items[i])) {
            LQ_APPEND(lq_kept(m), &m->slot_names, wanted->items[i]);
            hash += wanted->items[i]->hash;
        }

    lq_split *split = lq_table_find(&m->splits, hash, lq_split_is_by, &m->slot_names);

    if (!split) {
        split = lq_split_ads(&m->tracer, &m->views, &m->slot_names, false);
        lq_must_have_memory(&m->tracer.guard, lq_table_add(&m->splits, hash, split));
    }
    return split;
}

void lq_trace_term(lq_matcher *m, const lq_term *term, const lq_ad *job)
{
    const lq_reads *reads = term->reads;

    lq_trace_start(&m->trace, job);
    if (term->of_slot) {
        /* Any slot may lack a bare name, so it counts for both sides. */
        lq_trace_reads(&m->tracer, &m->trace,
                       &(lq_reads){ .own = reads->other, .other = reads->own, .traits = reads->traits });
        lq_trace_reads(&m->tracer, &m->trace, &(lq_reads){ .own = reads->bare, .other = reads->bare });
    } else {
        lq_trace_reads(&m->tracer, &m->trace, reads);
    }
    lq_trace_follow(&m->tracer, &m->trace);
}

/* Each side may refer back to the other, so this goes on until the job has nothing more to add. */
static const lq_split *trace_both_sides(lq_matcher *m, const lq_term *term, const lq_ad *job)
{
    lq_trace_term(m, term, job);
    for (;;) {
        const lq_split *split = split_slots(m, &m->trace.other);
        size_t known = m->trace.other.count;

        m->trace.traits |= split->traits;
        lq_trace_names(&m->tracer, &m->trace, &split->other);
        lq_trace_follow(&m->tracer, &m->trace);
        if (m->trace.other.count == known)
            return split;
    }
}

static bool is_result(const void *item, const void *key)
{
    const lq_result *a = item, *b = key;

    return a->term == b->term && lq_same_attrs(&a->key, &b->key);
}

lq_result *lq_result_of(lq_matcher *m, lq_term *term, const lq_ad *job)
{
    lq_result made = { .term = term, .split = trace_both_sides(m, term, job), .space = &m->memo };

    made.key = m->trace.attrs;
    made.traits = m->trace.traits;
    if (made.traits & (LQ_READS_CHANCE | LQ_READS_ANYTHING)) {
        if (!m->each_view)
            m->each_view = lq_split_ads(&m->tracer, &m->views, &(lq_names){ 0 }, true);
        made.split = m->each_view;
        made.space = &m->work;
        return lq_take_copy(made.space, &made, sizeof made);
    }

    uint32_t hash = lq_hash_attrs(lq_hash_pointer(0, term), &made.key);
    lq_result *result = lq_table_find(&m->results, hash, is_result, &made);

    if (!result) {
        made.key.items = lq_take_copy(made.space, made.key.items, made.key.count * sizeof *made.key.items);
        result = lq_take_copy(made.space, &made, sizeof made);
        lq_must_have_memory(&m->tracer.guard, lq_table_add(&m->results, hash, result));
    }
    return result;
}

lq_value lq_class_value(lq_matcher *m, const lq_result *result, const lq_ad *job, size_t index)
{
    const lq_ad *slot = lq_walk_to(&m->views, result->split->classes.items[index]);
    const lq_term *term = result->term;

    if (index % CLASSES_BETWEEN_CHECKS == 0)
        lq_must(&m->tracer.guard, lq_cancel_check(m->tracer.guard.err) == 0);
    return term->of_slot ? lq_value_of(m, term->expr, slot, job) : lq_value_of(m, term->expr, job, slot);
}

const lq_result *lq_numbers_of(lq_matcher *m, lq_term *term, const lq_ad *job)
{
    lq_result *result = lq_result_of(m, term, job);

    if (!result->numbers) {
        double *numbers = lq_take(result->space, result->split->classes.count, sizeof *numbers);

        for (size_t i = 0; i < result->split->classes.count; i++) {
            lq_value value = lq_class_value(m, result, job, i);

            numbers[i] = lq_number_of(&value);
        }
        result->numbers = numbers;
    }
    return result;
}
