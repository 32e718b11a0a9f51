/* Parsing and printing expressions, and questions about their trees. */
#include <stdlib.h>

#include "queue/expr.h"
#include "support/ads.h"
#include "support/grammar.h"
#include "support/unit.h"

static const lq_expr *parsed(lq_store *store, const char *text, lq_syntax syntax)
{
    lq_error err;
    const lq_expr *expr = lq_expr_parse(store, lq_str_of(text), syntax, &err);

    if (!expr)
        fail_msg("%.200s: %s", text, err.message);
    return expr;
}

static void assert_prints(const lq_expr *expr, lq_syntax syntax, const char *expected)
{
    lq_buf out = { 0 };

    lq_expr_print(&out, expr, syntax);
    assert_string_equal(lq_buf_cstr(&out), expected);
    lq_buf_free(&out);
}

static void assert_refused(lq_store *store, lq_str text, lq_syntax syntax, const char *message)
{
    lq_error err;

    assert_null(lq_expr_parse(store, text, syntax, &err));
    assert_int_equal(err.code, LQ_E_INPUT);
    assert_string_equal(err.message, message);
}

static void prints_in_both_syntaxes(void **state)
{
    static const struct {
        const char *text, *old, *new;
    } cases[] = {
        { " ((a)) &&\t!b ", "((a)) &&  !b", "((a)) &&  !b" },
        { "a IS TRUE isnt Undefined", "a =?= true =!= undefined", "a is true isnt undefined" },
        { "{1.10,1e3,-0.0,1e22}", "{ 1.1,1000.0,-0.0,1E+22 }",
          "{ 1.100000000000000E+00,1.000000000000000E+03,-0.0,1.000000000000000E+22 }" },
        { "1e999", "real(\"INF\")", "real(\"INF\")" },
        { "a-1 - -1 - - 1", "a - 1 - -1 -  -1", "a - 1 - -1 -  -1" },
        { "[bb=1;c={};A=[];a=2;]", "[ A = 2; c = {  }; bb = 1 ]", "[ A = 2; c = {  }; bb = 1 ]" },
        { "f(a; b)/* c */[0].d ? : .e", "f(a,b)[0].d ?: .e", "f(a,b)[0].d ?: .e" },
        { "'a b'.'c d' + 'true' + parent.x", "'a b'.'c d' + 'true' + 'parent'.x",
          "'a b'.'c d' + 'true' + 'parent'.x" },
        { "\"a\\b\\\"\t\u00e9\"", "\"a\\b\\\"\t\u00e9\"", "\"a\\\\b\\\"\\t\\303\\251\"" },
        { "\"C:\\dir\\\"", "\"C:\\dir\\\"", "\"C:\\\\dir\\\\\"" },
        { "reltime(\"1d 90m\")", "relTime(\"1+01:30:00\")", "relTime(\"1+01:30:00\")" },
    };

    for (size_t i = 0; i < LQ_COUNT(cases); i++) {
        assert_prints(parsed(*state, cases[i].text, LQ_SYNTAX_OLD), LQ_SYNTAX_OLD, cases[i].old);
        assert_prints(parsed(*state, cases[i].text, LQ_SYNTAX_OLD), LQ_SYNTAX_NEW, cases[i].new);
    }
}

static void reads_strings_by_each_syntax(void **state)
{
    static const struct {
        lq_syntax syntax;
        const char *text, *value;
    } cases[] = {
        { LQ_SYNTAX_OLD, "\"a\\\\b\\n\"", "a\\\\b\\n" },
        { LQ_SYNTAX_OLD, "\"a\\\\\"b\"", "a\\\"b" },
        { LQ_SYNTAX_OLD, "\"a\\\"\n", "a\\" },
        { LQ_SYNTAX_NEW, "\"a\\\\b\\n\\\"\\q\"", "a\\b\n\"q" },
        { LQ_SYNTAX_NEW, "\"\\101\\18\\400\"", "A\0018 0" },
        { LQ_SYNTAX_NEW, "\"a\\\\\" \n \"b\" // c", "a\\b" },
    };

    for (size_t i = 0; i < LQ_COUNT(cases); i++) {
        lq_str value = parsed(*state, cases[i].text, cases[i].syntax)->literal.string;

        assert_string_equal(value.ptr, cases[i].value);
        assert_int_equal(value.len, strlen(cases[i].value));
    }
}

static void negative_numbers_are_literals(void **state)
{
    int64_t value;

    assert_true(lq_attr_int(lq_ad_find(ad_of(*state, "A = -9223372036854775808"), "A"), &value));
    assert_int_equal(value, INT64_MIN);
}

static void says_what_is_wrong_and_where(void **state)
{
    static const char *const cases[][2] = {
        { "", "expected a value but the text ends at column 1" },
        { "1 +", "expected a value but the text ends at column 4" },
        { "1 2", "expected an operator or the end but found '2' at column 3" },
        { "a ? b : c d", "expected an operator or the end but found 'd' at column 11" },
        { "a = 1", "expected an operator or the end but found '=' at column 3" },
        { "\"a\" \"b\"", "expected an operator or the end but found '\"b\"' at column 5" },
        { "4GB", "malformed number '4GB' at column 1" },
        { "1 + 0x10", "malformed number '0x10' at column 5" },
        { "1.", "malformed number '1.' at column 1" },
        { "1e+", "malformed number '1e+' at column 1" },
        { "010", "leading zero in the number '010' at column 1" },
        { "9223372036854775808", "more than 64 bits in the integer '9223372036854775808' at column 1" },
        { "7 // 2", "HTCondor would ignore everything after the '//' at column 3" },
        { "7 /*/", "no end to the comment at column 3" },
        { "(1", "expected an operator or ')' but the text ends at column 3" },
        { "{1,}", "expected a value but found '}' at column 4" },
        { "f(1,)", "expected a value but found ')' at column 5" },
        { "[;]", "expected an attribute name but found ']' at column 3" },
        { "[a=1 b=2]", "expected ';' or ']' but found 'b' at column 6" },
        { "[''=1]", "empty attribute name at column 2" },
        { "a.true", "expected an attribute name but found 'true' at column 3" },
        { "f(\"C:\\\", 1)", "no closing quote for the \" at column 3" },
        { "absTime(\"soon\")", "malformed time in the absTime at column 1" },
        { "\"\u00e9\" == $x", "unexpected character '$' at column 8" },
        { "a \u2264 b", "unexpected character '\u2264' at column 3" },
        { "a\n\001", "unexpected byte 0x01 at column 1" },
        { "a == \u201cb\u201d", "expected a plain \" but found the typographic quote '\u201c' at column 6" },
        { "\"b\u201d", "expected a plain \" but found the typographic quote '\u201d' at column 3" },
    };

    for (size_t i = 0; i < LQ_COUNT(cases); i++)
        assert_refused(*state, lq_str_of(cases[i][0]), LQ_SYNTAX_OLD, cases[i][1]);
    assert_refused(*state, LQ_STR("1\0+2"), LQ_SYNTAX_OLD, "unexpected byte 0x00 at column 2");
    assert_refused(*state, LQ_STR("\"a\0\""), LQ_SYNTAX_OLD, "a NUL byte in the string at column 1");
    assert_refused(*state, LQ_STR("\"a\\0\""), LQ_SYNTAX_NEW, "a NUL byte in the string at column 1");
}

static void reads_one_ad_and_no_further(void **state)
{
    lq_str text = LQ_STR(" [ a = 1; ] @[ b = 2;\n c = ]");
    lq_error err;

    assert_int_equal(lq_ad_count(lq_ad_parse(*state, &text, &err)), 1);
    assert_string_equal(text.ptr, " @[ b = 2;\n c = ]");
    text = lq_str_from(text, 2);
    assert_null(lq_ad_parse(*state, &text, &err));
    assert_string_equal(text.ptr, "]");
    assert_string_equal(err.message, "expected a value but found ']' at column 6");
}

static void any_string_survives_being_written(void **state)
{
    static const char letters[] = "a\\\"\n";
    enum { LONGEST = 5 };
    lq_arena scratch = { 0 };

    /* Each code spells a string in base 4, after a leading 1. */
    for (unsigned code = 1; code < 2u << 2 * LONGEST; code++) {
        char text[LONGEST + 2] = "";
        lq_buf written = { 0 };

        for (unsigned rest = code, i = 0; rest > 1; rest /= 4)
            text[i++] = letters[rest % 4];
        lq_buf_text(&written, "strcat(");
        lq_expr_print_string(&written, lq_str_of(text));
        lq_buf_text(&written, ", \"\")");
        assert_null(strchr(lq_buf_cstr(&written), '\n'));
        assert_string_equal(
            lq_eval(parsed(*state, written.data, LQ_SYNTAX_OLD), NULL, NULL, &scratch).string.ptr, text);
        lq_buf_free(&written);
    }
    lq_arena_free(&scratch);
}

static void printed_text_reads_back(void **state)
{
    grammar g = { .random = { 7 } };
    lq_buf text = { 0 }, first = { 0 };
    size_t checked = 0;

    for (size_t i = 0; i < 4000; i++) {
        lq_syntax syntax = i % 2 ? LQ_SYNTAX_OLD : LQ_SYNTAX_NEW;

        text.len = first.len = 0;
        grammar_expression(&g, &text);

        const lq_expr *expr = lq_expr_parse(*state, lq_buf_view(&text), LQ_SYNTAX_OLD, &(lq_error){ 0 });

        if (!expr)
            continue;
        lq_expr_print(&first, expr, syntax);
        /* `- 1` is printed as ` -1`, which is read as one number. */
        if (!strstr(lq_buf_cstr(&first), "-")) {
            assert_true(lq_expr_same(expr, parsed(*state, first.data, syntax)));
            checked++;
        }
    }
    assert_true(checked > 2000);
    lq_buf_free(&text);
    lq_buf_free(&first);
}

static void compares_trees(void **state)
{
    static const struct {
        const char *a, *b;
        bool same;
    } cases[] = {
        { "TARGET.Cpus>=IF(x,1.10)", "target.cpus >= if(X, 1.1)", true },
        { "[a=1;b={}]", "[B={};A=1]", true },
        { "[a=1]", "[a=2]", false },
        { "[a=1]", "[b=1]", false },
        { "\"a\"", "\"A\"", false },
        { "1", "1.0", false },
        { "(a)", "a", false },
        { "MY.a", "a", false },
        { "a + b", "a + c", false },
        { "a + b", "c + b", false },
        { "f(a)", "f(a, b)", false },
    };

    for (size_t i = 0; i < LQ_COUNT(cases); i++)
        assert_int_equal(lq_expr_same(parsed(*state, cases[i].a, LQ_SYNTAX_OLD),
                                      parsed(*state, cases[i].b, LQ_SYNTAX_OLD)),
                         cases[i].same);
    assert_prints(lq_expr_unwrap(parsed(*state, "(((a) + b))", LQ_SYNTAX_OLD)), LQ_SYNTAX_OLD, "(a) + b");
}

static void lists_references(void **state)
{
    static const struct {
        const char *text;
        unsigned kinds;
        const char *names;
    } cases[] = {
        { "a + MY.b + TARGET.c + f(A, {d})", LQ_REF_ANY, "a b c d " },
        { "a + MY.b + TARGET.c + other.d", LQ_REF_TARGET, "c d " },
        { "a + MY.b + .c + MY[\"d\"] + TARGET.e", LQ_REF_MY, "b c d " },
        { "a.b[c] + TARGET.d.e", LQ_REF_BARE, "a c " },
        { "[ a = 1; b = a + c + MY.a + parent.b + TARGET.d ]", LQ_REF_ANY, "c b d " },
    };

    for (size_t i = 0; i < LQ_COUNT(cases); i++) {
        lq_names names = { 0 };
        lq_buf found = { 0 };

        assert_int_equal(lq_expr_refs(parsed(*state, cases[i].text, LQ_SYNTAX_OLD), cases[i].kinds, &names,
                                      &(lq_error){ 0 }),
                         0);
        for (size_t k = 0; k < names.count; k++)
            lq_buf_printf(&found, "%s ", names.items[k]->text);
        assert_string_equal(lq_buf_cstr(&found), cases[i].names);
        lq_buf_free(&found);
        free(names.items);
    }
}

static void chains_have_no_limit(void **state)
{
    static const char *const links[] = { " || a == 1", " - a", ".a", "[a]" };

    for (size_t i = 0; i < LQ_COUNT(links); i++) {
        lq_buf text = { 0 };
        lq_names names = { 0 };

        lq_buf_char(&text, 'b');
        for (size_t k = 0; k < 50000; k++)
            lq_buf_text(&text, links[i]);

        const lq_expr *expr = parsed(*state, lq_buf_cstr(&text), LQ_SYNTAX_OLD);

        assert_prints(expr, LQ_SYNTAX_OLD, text.data);
        assert_true(lq_expr_same(expr, parsed(*state, text.data, LQ_SYNTAX_OLD)));
        assert_int_equal(lq_expr_refs(expr, LQ_REF_ANY, &names, &(lq_error){ 0 }), 0);
        assert_string_equal(names.items[0]->text, "b");
        free(names.items);
        lq_buf_free(&text);
    }
}

/* Each bracket holds one operator of every precedence, which makes the tallest tree that there can be. */
static void nesting_has_a_limit(void **state)
{
    enum { DEEPEST = 165 };
    lq_buf text = { 0 };

    for (size_t i = 0; i < DEEPEST; i++)
        lq_buf_text(&text, "a || a && a | a ^ a & a == a < a << a + a * (");
    lq_buf_char(&text, '1');
    lq_buf_repeat(&text, ')', DEEPEST);
    assert_prints(parsed(*state, lq_buf_cstr(&text), LQ_SYNTAX_OLD), LQ_SYNTAX_OLD, lq_buf_cstr(&text));
    text.len = 0;
    lq_buf_repeat(&text, '(', 100000);
    assert_refused(*state, lq_buf_view(&text), LQ_SYNTAX_OLD, "nested too deeply at column 167");
    lq_buf_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(prints_in_both_syntaxes),
        cmocka_unit_test(reads_strings_by_each_syntax),
        cmocka_unit_test(negative_numbers_are_literals),
        cmocka_unit_test(says_what_is_wrong_and_where),
        cmocka_unit_test(reads_one_ad_and_no_further),
        cmocka_unit_test(any_string_survives_being_written),
        cmocka_unit_test(printed_text_reads_back),
        cmocka_unit_test(compares_trees),
        cmocka_unit_test(lists_references),
        cmocka_unit_test(chains_have_no_limit),
        cmocka_unit_test(nesting_has_a_limit),
    };

    return cmocka_run_group_tests(tests, open_store, close_store);
}
