/* The slots' Requirements, opened up into the clauses that they are made of. */
#include "analyze/matcher.h"

/* Past these, an attribute is taken as one clause. */
enum { MAX_VARIANTS = 64, MAX_CLAUSES = 256, MAX_DEPTH = 6 };

typedef struct {
    const lq_expr *formula; /* NULL for the views that have plain data or nothing */
    lq_word64 *views;
} variant;

typedef struct {
    variant *items;
    size_t count, cap;
} variants;

static const lq_name *limited_request(lq_matcher *m, const lq_term *term, const char *source)
{
    const lq_reads *reads = term->reads;

    if (!lq_is_word(lq_name_str(m->names[LQ_A_WITHIN_LIMITS]), source))
        return NULL;
    /* As in MY.Cpus > 0. */
    if (reads->own.count == 1 && reads->other.count + reads->bare.count == 0 &&
        lq_request_is_basic(lq_name_str(reads->own.items[0])))
        return lq_joined_name(&m->work, "Request", lq_name_str(reads->own.items[0]));
    return term->request;
}

static void add_clause(lq_matcher *m, const lq_expr *expr, const char *source, const lq_word64 *views)
{
    lq_term *term = lq_term_of(m, expr, true);

    for (size_t i = 0; i < m->clauses.count; i++)
        if (m->clauses.items[i].term == term) {
            for (size_t k = 0; k < 2 * m->words; k++)
                m->clauses.items[i].applies[k] |= views[k];
            return;
        }
    LQ_APPEND(lq_kept(m), &m->clauses,
              (lq_slot_clause){ term, source, lq_set_copy(m, lq_kept(m), views),
                                limited_request(m, term, source) });
}

/* A bare name that a slot lacks is the job's, so such a reference is never opened. */
static const lq_name *own_reference(const lq_expr *expr)
{
    if (expr->kind != LQ_EXPR_REF)
        return NULL;

    const lq_expr *holder = expr->count > 0 ? expr->args[0] : NULL;

    return !holder || (holder->kind == LQ_EXPR_REF && holder->count == 0 &&
                       lq_is_word(lq_name_str(holder->name), "MY"))
               ? expr->name
               : NULL;
}

/* The last formulas of a very varied attribute go with the views that have none. */
static variants find_variants(lq_matcher *m, const lq_name *name, const lq_word64 *views)
{
    variants found = { 0 };

    LQ_APPEND(&m->work, &found, (variant){ NULL, lq_set_new(m, &m->work) });
    for (size_t view = 0; view < m->views.count; view++) {
        if (!lq_bit(views, view))
            continue;

        const lq_expr *formula = lq_formula_of(&m->tracer, lq_ad_get(lq_walk_to(&m->views, view), name));
        size_t i = 0;

        while (i < found.count && found.items[i].formula != formula)
            i++;
        if (i == found.count && i < MAX_VARIANTS)
            LQ_APPEND(&m->work, &found, (variant){ formula, lq_set_new(m, &m->work) });
        lq_set_bit(found.items[i < found.count ? i : 0].views, view);
    }
    return found;
}

static bool is_empty(const lq_matcher *m, const lq_word64 *set)
{
    return lq_set_next(m, set, LQ_NOW, 0) == m->count && lq_set_next(m, set, LQ_EMPTY, 0) == m->count;
}

typedef struct {
    const char *source;
    const lq_word64 *views;
    unsigned depth;
    size_t *budget; /* of references that may still be opened */
} opening;

static void open_clause(lq_matcher *m, const lq_expr *expr, opening at)
{
    const lq_name *name = own_reference(expr);

    if (!name || at.depth == MAX_DEPTH || m->clauses.count >= MAX_CLAUSES || *at.budget == 0) {
        add_clause(m, expr, at.source, at.views);
        return;
    }
    --*at.budget;

    variants found = find_variants(m, name, at.views);
    /* What is nested in Start is still known by that name. */
    const char *source = at.depth <= 1 ? name->text : at.source;

    if (!is_empty(m, found.items[0].views))
        add_clause(m, expr, source, found.items[0].views);
    for (size_t i = 1; i < found.count; i++) {
        lq_conditions parts = lq_split_at_and(m, found.items[i].formula);

        for (size_t k = 0; k < parts.count; k++)
            open_clause(m, parts.items[k].expr,
                        (opening){ source, found.items[i].views, at.depth + 1, at.budget });
    }
}

static void list_parents_names(lq_matcher *m, const lq_names *names)
{
    for (size_t i = 0; i < names->count; i++)
        if (lq_is_about_children(lq_name_str(names->items[i])) &&
            lq_name_is_plain(lq_name_str(names->items[i])))
            lq_buf_printf(&m->text, "%s = undefined; ", names->items[i]->text);
}

/* The startd tests its policy again on the slot that it carves out, which knows nothing of children. */
static void add_test_of_carved_slot(lq_matcher *m, lq_slot_clause clause)
{
    list_parents_names(m, &clause.term->reads->own);
    list_parents_names(m, &clause.term->reads->bare);
    if (m->text.len == 0)
        return;

    const char *lacking = lq_take_buf(&m->work, &m->text), *text = clause.term->text;

    lq_buf_text(&m->text, "MY.PartitionableSlot =!= true || countMatches((");
    lq_expr_print(&m->text, clause.term->expr, LQ_SYNTAX_NEW);
    clause.term = lq_term_from(
        m, true,
        "), { [ %sPartitionableSlot = undefined; DynamicSlot = true; SlotType = \"Dynamic\" ] }) > 0",
        lacking);
    lq_buf_printf(&m->text, "on the dynamic slot too, %s", text);
    clause.term->text = lq_take_buf(lq_kept(m), &m->text);
    LQ_APPEND(lq_kept(m), &m->clauses, clause);
}

void lq_open_policies(lq_matcher *m)
{
    size_t budget = MAX_CLAUSES;

    open_clause(m, lq_term_from(m, true, "MY.Requirements")->expr,
                (opening){ "Requirements", m->real, 0, &budget });
    for (size_t i = 0, count = m->clauses.count; i < count; i++)
        add_test_of_carved_slot(m, m->clauses.items[i]);
    for (size_t i = 0; i < m->clauses.count; i++) {
        lq_slot_clause *clause = &m->clauses.items[i];

        clause->everywhere = memcmp(clause->applies, m->real, 2 * m->words * sizeof *m->real) == 0;
        clause->holders = clause->everywhere ? 0 : lq_set_count(m, clause->applies, LQ_NOW);
    }
}
