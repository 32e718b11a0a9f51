/* What comparison with stock cannot show of printing: the memos, and values that do not parse. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "queue/columns.h"
#include "queue/format.h"

static lq_error err;

static int make_store(void **state)
{
    return (*state = lq_store_new(&err)) ? 0 : -1;
}

static int free_store(void **state)
{
    lq_store_free(*state);
    return 0;
}

static const lq_ad *ad_of(lq_store *store, const char *first, const char *second)
{
    const lq_attr *lines[] = { lq_attr_from_line(store, lq_str_of(first), &err),
                               lq_attr_from_line(store, lq_str_of(second), &err) };

    return lq_ad_new(store, lines, LQ_COUNT(lines), &err);
}

static void a_value_that_does_not_parse_stays_text_and_secrets_stay_out(void **state)
{
    static const struct {
        lq_form form;
        const char *printed;
    } cases[] = {
        { LQ_FORM_LONG, "Bad = <\"\x01\n\n" },
        { LQ_FORM_JSON, "[\n{\n  \"Bad\": \"\\/Expr(<\\\"\\u0001)\\/\"\n}\n" },
        { LQ_FORM_XML, "<c>\n    <a n=\"Bad\"><e>&lt;\"\\001</e></a>\n</c>\n" },
    };

    for (size_t i = 0; i < LQ_COUNT(cases); i++) {
        lq_ad_printer *printer = lq_ad_printer_new(cases[i].form, NULL, &err);
        lq_buf out = { 0 };

        lq_ad_printer_add(printer, &out, ad_of(*state, "Bad = <\"\x01", "_CONDOR_PrivKey = 1"));
        assert_in_range(strlen(cases[i].printed), 1, out.len);
        assert_string_equal(lq_buf_cstr(&out) + out.len - strlen(cases[i].printed), cases[i].printed);
        lq_buf_free(&out);
        lq_ad_printer_free(printer);
    }
}

static void remembered_text_never_stands_for_another_attribute(void **state)
{
    lq_ad_printer *printer = lq_ad_printer_new(LQ_FORM_NEW_LINES, NULL, &err);
    lq_buf out = { 0 }, expected = { 0 }, line = { 0 };

    for (int i = 0; i < 10000; i++) {
        line.len = 0;
        lq_buf_printf(&line, "B = %d", i % 5000);
        lq_ad_printer_add(printer, &out, ad_of(*state, "A = 1", lq_buf_cstr(&line)));
        lq_buf_printf(&expected, "[ A = 1; %s ]\n", lq_buf_cstr(&line));
    }
    /* One line, under the spelling that each ad gave its name first. */
    lq_ad_printer_add(printer, &out, ad_of(*state, "a = 0", "A = 1"));
    lq_buf_text(&expected, "[ a = 1 ]\n");
    assert_string_equal(lq_buf_cstr(&out), lq_buf_cstr(&expected));
    lq_buf_free(&out);
    lq_buf_free(&expected);
    lq_buf_free(&line);
    lq_ad_printer_free(printer);
}

static void a_shared_formula_is_evaluated_for_each_ad(void **state)
{
    lq_columns own = { 0 }, *columns = &own;
    lq_buf out = { 0 };

    assert_int_equal(lq_columns_add_printf(columns, "%v\n", "A", &err), 0);
    lq_columns_row(columns, &out, ad_of(*state, "A = B * 2", "B = 1"));
    lq_columns_row(columns, &out, ad_of(*state, "A = B * 2", "B = 2"));
    lq_columns_row(columns, &out, ad_of(*state, "A = 7", "B = 2"));
    lq_columns_row(columns, &out, ad_of(*state, "C = 7", "B = 2"));
    lq_columns_row(columns, &out, ad_of(*state, "A = 7", "B = 3"));
    assert_string_equal(lq_buf_cstr(&out), "2\n4\n7\nundefined\n7\n");
    lq_buf_free(&out);
    lq_columns_free(columns);
}

static void columns_know_what_they_read(void **state)
{
    static const struct {
        const char *expression;
        size_t names; /* 0 if it may read any */
    } cases[] = {
        { "A + MY.B + a + TARGET.C", 2 }, { "A.b[C]", 2 }, { "size(\"eval\") + A", 1 }, { "{ EVAL(A) }", 0 },
        { "[ x = eval(\"A\") ]", 0 },     { "MY[A]", 0 },  { "size(self)", 0 },         { ".A", 1 },
    };

    (void)state;
    for (size_t i = 0; i < LQ_COUNT(cases); i++) {
        lq_columns own = { 0 }, *columns = &own;

        assert_int_equal(lq_columns_add_printf(columns, "%v", cases[i].expression, &err), 0);
        assert_int_equal(columns->reads.any ? 0 : columns->reads.names.count, cases[i].names);
        lq_columns_free(columns);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_that_does_not_parse_stays_text_and_secrets_stay_out),
        cmocka_unit_test(remembered_text_never_stands_for_another_attribute),
        cmocka_unit_test(a_shared_formula_is_evaluated_for_each_ad),
        cmocka_unit_test(columns_know_what_they_read),
    };

    return cmocka_run_group_tests(tests, make_store, free_store);
}
