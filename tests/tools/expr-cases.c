/*
 * expr-cases alone|match|typos SEED COUNT
 *
 * Write ads with random expressions into the current folder, with what we make of them:
 *   alone  `jobs`; `values` and `texts`, as condor_q -af:V and -af:r should print them
 *   match  `jobs`, each of which requires our result, and the `slot` to match them with
 *   typos  `jobs` and `texts`, of damaged expressions that we still accept
 * Print how many results were neither undefined nor an error, and what none of those reached.
 */
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "classad/builtin.h"
#include "support/ads.h"
#include "support/grammar.h"

/* condor_q prints a time as a number, so Plain leaves times to Typed. */
static const char probes[] = "Plain = isAbstime(E) || isReltime(E) ? 0 : E\n"
                             "Typed = isError(E) ? \"error\" : isUndefined(E) ? \"undefined\" : "
                             "strcat(isString(E), \" \", E, isReltime(E) ? splitTime(E) : \"\")\n"
                             "Indented = unparse(E)\n";
static const char own_devices[] = "GPU0 = [ Capability = 8 ]\nAvailableGPUs = { GPU0, Nest }\n";

typedef struct {
    lq_store *store;
    lq_arena scratch;
    lq_buf my; /* the lines that all jobs share */
    const lq_ad *context, *target;
    lq_buf jobs, slot, values, texts;
    size_t count, useful;
    lq_names functions; /* reached */
    bool kinds[LQ_EXPR_TERNARY + 1];
} run;

/* Only the outermost node and its first operands are sure to be evaluated. */
static void note_reached(run *r, const lq_expr *expr)
{
    lq_error error;

    for (; expr; expr = expr->count > 0 ? expr->args[0] : NULL) {
        r->kinds[expr->kind] = true;
        if (expr->kind == LQ_EXPR_CALL && lq_names_add(&r->functions, lq_name_str(expr->name), &error) < 0)
            errx(1, "%s", error.message);
        if (expr->kind == LQ_EXPR_LIST)
            break;
    }
}

static lq_value value_of(run *r, const lq_ad *ad, const char *name)
{
    const lq_expr *ref = lq_expr_parse(r->store, lq_str_of(name), LQ_SYNTAX_OLD, &(lq_error){ 0 });

    return lq_eval(ref, ad, r->target, &r->scratch);
}

static void add_results(run *r, const lq_ad *job, const lq_expr *expr)
{
    static const char *const columns[] = { "ProcId", "Plain", "Typed", "Indented" };
    lq_type type = value_of(r, job, "E").type;

    if (type != LQ_ERROR && type != LQ_UNDEFINED) {
        r->useful++;
        note_reached(r, expr);
    }
    for (size_t i = 0; i < LQ_COUNT(columns); i++) {
        lq_value value = value_of(r, job, columns[i]);

        lq_value_print(&r->values, &value, LQ_SYNTAX_OLD);
        lq_buf_char(&r->values, i + 1 < LQ_COUNT(columns) ? ' ' : '\n');
    }
}

static void add_match(run *r, const lq_ad *job)
{
    lq_value typed = value_of(r, job, "Typed");

    lq_buf_text(&r->jobs, "JobStatus = 1\nRequirements = Typed =?= Ours\nOurs = ");
    lq_expr_print_string(&r->jobs, typed.type == LQ_STRING ? typed.string : LQ_STR("no result"));
    lq_buf_char(&r->jobs, '\n');
}

static bool calls(const lq_expr *expr, const char *function)
{
    return expr->kind == LQ_EXPR_CALL && strcmp(expr->name->text, function) == 0;
}

/*
 * HTCondor frees a list that a function made before it looks into the items, and may crash. It also
 * prints odd names of functions and of selected attributes without their quotes.
 */
static bool trips_stock(const lq_expr *expr, bool looked_into)
{
    bool each = calls(expr, "countMatches") || calls(expr, "evalInEachContext");
    bool selects = expr->kind == LQ_EXPR_REF && expr->count > 0;

    if (looked_into && expr->kind == LQ_EXPR_CALL && !calls(expr, "splitTime"))
        return true;
    if ((selects || expr->kind == LQ_EXPR_CALL) && !lq_name_is_plain(lq_name_str(expr->name)))
        return true;
    for (uint32_t i = 0; i < expr->count; i++)
        if (trips_stock(expr->args[i], looked_into || selects || (each && i == 1)))
            return true;
    for (size_t i = 0; expr->kind == LQ_EXPR_AD && i < lq_ad_count(expr->ad); i++)
        if (trips_stock(lq_attr_expr(lq_ad_attr_at(expr->ad, i), NULL), looked_into))
            return true;
    return false;
}

/*
 * HTCondor casts times, and the numbers that functions take, to integers that may not hold them. It also
 * frees too early a list or an ad that was made inside evalInEachContext.
 */
static bool value_trips_stock(run *r, const lq_expr *expr, bool is_argument)
{
    lq_value value = lq_eval(expr, r->context, r->target, &r->scratch);
    bool is_cast =
        value.type == LQ_RELTIME || (is_argument && (value.type == LQ_REAL || value.type == LQ_INT));

    if (is_cast && !(fabs(lq_to_real(&value).real) < INT32_MAX))
        return true;
    if (calls(expr, "evalInEachContext") && expr->count > 0 &&
        lq_eval(expr->args[0], r->context, r->target, &r->scratch).type >= LQ_LIST)
        return true;
    for (uint32_t i = 0; i < expr->count; i++)
        if (value_trips_stock(r, expr->args[i], expr->kind == LQ_EXPR_CALL))
            return true;
    return false;
}

static void add_case(run *r, lq_str text, bool evaluate)
{
    lq_error error;
    const lq_expr *expr = lq_expr_parse(r->store, lq_str_trim(text), LQ_SYNTAX_OLD, &error);
    size_t start = r->jobs.len;

    /* Rules side by side need not parse either: `1` and `.Cpus` do not. */
    if (!expr || trips_stock(expr, false) || (evaluate && value_trips_stock(r, expr, false)))
        return;
    lq_buf_printf(&r->jobs, "ClusterId = 1\nProcId = %zu\nE = %.*s\n", r->count,
                  LQ_STR_ARG(lq_str_trim(text)));
    lq_buf_printf(&r->texts, "%zu ", r->count++);
    lq_expr_print(&r->texts, expr, LQ_SYNTAX_OLD);
    lq_buf_char(&r->texts, '\n');
    if (evaluate) {
        lq_buf_printf(&r->jobs, "%s%s", probes, lq_buf_cstr(&r->my));

        const lq_ad *job = ad_of(r->store, lq_buf_cstr(&r->jobs) + start);

        add_results(r, job, expr);
        if (r->target)
            add_match(r, job);
        lq_arena_reset(&r->scratch);
    }
    lq_buf_char(&r->jobs, '\n');
}

static void save(const char *path, lq_buf *text)
{
    FILE *file = fopen(path, "w");

    if (!file || text->failed || fputs(lq_buf_cstr(text), file) < 0 || fclose(file) != 0)
        err(1, "%s", path);
    lq_buf_free(text);
}

static void report(const run *r)
{
    printf("useful %zu\n", r->useful);
    for (size_t i = 0; lq_builtin_at(i); i++)
        if (!lq_names_has(&r->functions, lq_name_of(lq_str_of(lq_builtin_at(i)->name))))
            printf("unreached function %s\n", lq_builtin_at(i)->name);
    for (size_t kind = 0; kind < LQ_COUNT(r->kinds); kind++)
        if (!r->kinds[kind])
            printf("unreached kind of node %zu\n", kind);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        errx(2, "usage: expr-cases alone|match|typos SEED COUNT");

    bool typos = strcmp(argv[1], "typos") == 0;
    grammar g = { .random = { 1, (unsigned short)strtoul(argv[2], NULL, 10), 1 } };
    size_t count = strtoul(argv[3], NULL, 10);
    run r = { .store = lq_store_new(&(lq_error){ 0 }) };
    lq_buf text = { 0 };

    if (!r.store)
        errx(1, "out of memory");
    if (strcmp(argv[1], "match") == 0)
        r.target = ad_of(r.store, grammar_target_ad);
    lq_buf_printf(&r.my, "%s%s", grammar_my_ad, r.target ? "" : own_devices);
    r.context = ad_of(r.store, lq_buf_cstr(&r.my));
    while (r.count < count) {
        text.len = 0;
        (typos ? grammar_typo : grammar_expression)(&g, &text);
        add_case(&r, lq_buf_view(&text), !typos);
    }
    save("jobs", &r.jobs);
    lq_buf_printf(&r.slot, "%sName = \"slot\"\nRequirements = true\n", grammar_target_ad);
    save("slot", &r.slot);
    save("values", &r.values);
    save("texts", &r.texts);
    if (!typos)
        report(&r);
    lq_buf_free(&r.my);
    lq_buf_free(&text);
    free(r.functions.items);
    lq_arena_free(&r.scratch);
    lq_store_free(r.store);
    return 0;
}
