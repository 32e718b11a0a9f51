/* Expressions, files of ads, job ids and print formats. */
#include <cJSON.h>
#include <expat.h>
#include <stdlib.h>

#include "fuzz/fuzz.h"
#include "queue/columns.h"
#include "queue/format.h"
#include "queue/jobid.h"
#include "support/ads.h"
#include "support/grammar.h"

static void evaluate(const lq_expr *expr, const lq_ad *my, const lq_ad *target)
{
    lq_arena scratch = { 0 };
    lq_buf text = { 0 };
    lq_value value = lq_eval(expr, my, target, &scratch);

    lq_value_print(&text, &value, LQ_SYNTAX_NEW);
    REQUIRE(value.type != LQ_STRING || value.string.ptr[value.string.len] == '\0');
    lq_buf_free(&text);
    lq_arena_free(&scratch);
}

/* A string that is quoted for a constraint must stay that string, whatever follows it. */
static void check_quoting(lq_str string, lq_store *store)
{
    lq_arena scratch = { 0 };
    lq_buf text = { 0 };
    lq_error err;

    lq_expr_print_string(&text, string);
    lq_buf_text(&text, " ?: \"\"");

    const lq_expr *expr = lq_expr_parse(store, lq_buf_view(&text), LQ_SYNTAX_OLD, &err);

    REQUIRE(expr);

    lq_value value = lq_eval(expr, NULL, NULL, &scratch);

    REQUIRE(value.type == LQ_STRING && lq_str_equal(value.string, string));
    lq_buf_free(&text);
    lq_arena_free(&scratch);
}

void fuzz_expr(lq_str input, lq_store *store)
{
    for (lq_syntax syntax = LQ_SYNTAX_OLD; syntax <= LQ_SYNTAX_NEW; syntax++) {
        lq_error err = { 0 };
        const lq_expr *expr = lq_expr_parse(store, input, syntax, &err);
        lq_names names = { 0 };
        lq_buf text = { 0 };

        if (!fuzz_accepted(expr ? 0 : -1, &err))
            continue;
        lq_expr_print(&text, expr, syntax);
        REQUIRE(lq_expr_refs(expr, LQ_REF_ANY, &names, &err) == 0);

        const lq_expr *again = lq_expr_parse(store, lq_buf_view(&text), syntax, &err);

        if (again)
            lq_expr_same(expr, again);
        if (syntax == LQ_SYNTAX_OLD)
            evaluate(expr, ad_of(store, grammar_my_ad), ad_of(store, grammar_target_ad));
        free(names.items);
        lq_buf_free(&text);
    }
    check_quoting(lq_str_of(fuzz_text(store, input)), store);
}

static void check_document(lq_form form, lq_str text)
{
    if (form == LQ_FORM_JSON) {
        cJSON *json = cJSON_ParseWithLength(text.ptr, text.len);

        REQUIRE(cJSON_IsArray(json));
        cJSON_Delete(json);
    } else if (form == LQ_FORM_XML) {
        XML_Parser parser = XML_ParserCreate(NULL);

        REQUIRE(XML_Parse(parser, text.ptr, (int)text.len, true) == XML_STATUS_OK);
        XML_ParserFree(parser);
    }
}

static void print_ads(const lq_ads *ads, lq_form form)
{
    lq_buf text = { 0 };
    lq_error err;
    lq_ad_printer *printer = lq_ad_printer_new(form, NULL, &err);

    REQUIRE(printer);
    for (size_t i = 0; i < ads->count; i++)
        lq_ad_printer_add(printer, &text, ads->items[i]);
    lq_ad_printer_end(printer, &text);
    check_document(form, lq_buf_view(&text));
    lq_ad_printer_free(printer);
    lq_buf_free(&text);
}

/* The input is read in the form that it seems to have, and in one that its length picks. */
void fuzz_ads(lq_str input, lq_store *store)
{
    const lq_form forms[] = { LQ_FORM_AUTO, (lq_form)(LQ_FORM_LONG + input.len % LQ_FORM_JSON_LINES) };
    const char *path = sandbox_write("input", input);

    for (size_t i = 0; i < LQ_COUNT(forms); i++) {
        lq_error err = { 0 };
        lq_ads ads = { 0 };

        if (fuzz_accepted(lq_ads_read(store, path, forms[i], NULL, &ads, &err), &err)) {
            for (lq_form form = LQ_FORM_LONG; form <= LQ_FORM_JSON_LINES; form++)
                print_ads(&ads, form);
            REQUIRE(lq_ads_sort_by_id(&ads, &err) == 0);
        }
        free(ads.items);
    }
}

static void check_constraint(const lq_ids *ids, const lq_expr *constraint, lq_job_id id, lq_store *store)
{
    lq_arena scratch = { 0 };
    lq_buf lines = { 0 };

    lq_buf_printf(&lines, "ClusterId = %d\nProcId = %d\n", id.cluster, id.proc);

    lq_value value = lq_eval(constraint, ad_of(store, lq_buf_cstr(&lines)), NULL, &scratch);

    REQUIRE(lq_value_is_true(&value) == lq_ids_contain(ids, id));
    lq_buf_free(&lines);
    lq_arena_free(&scratch);
}

/* A list must print as itself, and its constraint must agree with it at the ends of each range. */
void fuzz_ids(lq_str input, lq_store *store)
{
    lq_ids ids = { 0 }, again = { 0 };
    lq_buf text = { 0 };
    lq_error err = { 0 };

    if (fuzz_accepted(lq_ids_parse(&ids, input, &err), &err) && ids.count > 0) {
        lq_ids_normalize(&ids);
        lq_ids_print(&text, &ids, 0);
        REQUIRE(lq_ids_parse(&again, lq_buf_view(&text), &err) == 0 && again.count == ids.count);
        REQUIRE(memcmp(ids.items, again.items, ids.count * sizeof *ids.items) == 0);
        text.len = 0;
        lq_ids_constraint(&text, &ids);

        const lq_expr *constraint = lq_expr_parse(store, lq_buf_view(&text), LQ_SYNTAX_OLD, &err);

        REQUIRE(constraint);
        for (const lq_id_range *range = ids.items; range < ids.items + ids.count; range++) {
            const int32_t procs[] = { range->first > 0 ? range->first - 1 : 0, range->last,
                                      range->last + (range->last < INT32_MAX) };

            for (size_t i = 0; i < LQ_COUNT(procs); i++)
                check_constraint(&ids, constraint, (lq_job_id){ range->cluster, procs[i] }, store);
        }
    }
    free(ids.items);
    free(again.items);
    lq_buf_free(&text);
}

static void print_rows(lq_columns *columns, const lq_ad *const *ads, size_t count)
{
    lq_buf text = { 0 };

    for (size_t i = 0; i < count; i++)
        lq_columns_fit(columns, ads[i]);
    lq_columns_head(columns, &text);
    for (size_t i = 0; i < count; i++)
        lq_columns_row(columns, &text, ads[i]);
    lq_buf_free(&text);
}

/* The first line is -format's pattern, or the letters of -af or -aaf after a colon or a plus. */
static int add_option(lq_columns *columns, lq_str input, lq_store *store, lq_error *err)
{
    char *words[8] = { 0 };
    size_t count = 0;

    for (lq_str line; count < LQ_COUNT(words) && lq_str_next_line(&input, &line);)
        words[count++] = fuzz_text(store, line);
    return count < 2            ? 0
           : words[0][0] == ':' ? lq_columns_add_auto(columns, words[0] + 1, words + 1, count - 1, err)
           : words[0][0] == '+' ? lq_columns_append(columns, words[0] + 1, words + 1, count - 1, err)
                                : lq_columns_add_printf(columns, words[0], words[1], err);
}

/* What follows a form feed is an ad to print, so that the renderers get odd values too. */
void fuzz_format(lq_str input, lq_store *store)
{
    char *text = fuzz_text(store, input), *lines = strchr(text, '\f');
    lq_print_format format = { .rows.visible = input.len % 2 };
    lq_columns option = { 0 };
    lq_ads ads = { 0 };
    lq_error err = { 0 };

    if (lines) {
        *lines++ = '\0';
        lq_ads_read(store, sandbox_write("input", lq_str_of(lines)), LQ_FORM_LONG, NULL, &ads, &err);
    }
    REQUIRE(LQ_PUSH(&ads, ad_of(store, grammar_my_ad)));
    if (fuzz_accepted(lq_print_format_parse(&format, lq_str_of(text), "input", input.len % 3, &err), &err)) {
        lq_order_sort(&format.order, ads.items, ads.count, sizeof *ads.items, &err);
        print_rows(&format.rows, ads.items, ads.count);
        print_rows(&format.summary, ads.items, ads.count);
    }
    if (fuzz_accepted(add_option(&option, lq_str_of(text), store, &err), &err))
        print_rows(&option, ads.items, ads.count);
    lq_columns_free(&option);
    lq_print_format_free(&format);
    free(ads.items);
}
