/* Evaluation: scopes, limits, and the edges that the random expressions of expr.bats stay off. */
#include "queue/expr.h"
#include "support/ads.h"
#include "support/grammar.h"
#include "support/unit.h"

static void assert_value(lq_store *store, const char *text, const lq_ad *my, const lq_ad *target,
                         const char *expected)
{
    lq_error err;
    lq_arena scratch = { 0 };
    lq_buf out = { 0 };
    const lq_expr *expr = lq_expr_parse(store, lq_str_of(text), LQ_SYNTAX_OLD, &err);

    if (!expr)
        fail_msg("%.200s: %s", text, err.message);

    lq_value value = lq_eval(expr, my, target, &scratch);

    lq_value_print(&out, &value, LQ_SYNTAX_OLD);
    if (strcmp(lq_buf_cstr(&out), expected) != 0)
        fail_msg("%.200s is %.200s, not %s", text, out.data, expected);
    assert_false(scratch.failed);
    lq_buf_free(&out);
    lq_arena_free(&scratch);
}

static void edges_of_numbers_and_text(void **state)
{
    static const char *const cases[][2] = {
        { "9223372036854775807 + 1", "-9223372036854775808" },
        { "-9223372036854775808 / -1", "9223372036854775807" },
        { "-9223372036854775808 % -1", "0" },
        { "-(-9223372036854775808)", "-9223372036854775808" },
        { "strcat(1 << 65, \" \", -8 >> 99, \" \", -8 >> -1, \" \", -1 >>> 0)", "\"2 -1 -8 0\"" },
        { "int(1e300)", "-9223372036854775808" },
        { "int(\"9007199254740993\")", "9007199254740992" },
        { "quantize(9223372036854775807, 2)", "-9223372036854775808" },
        { "1.0 / 0", "error" },
        { "-1.0 / 0", "real(\"-INF\")" },
        { "real(\"NaN\") != real(\"NaN\")", "true" },
        { "{ 5, 6 }[4294967297]", "6" },
        { "{ 5, 6 }[-1]", "error" },
        { "substr(\"abc\", -2147483648, 2147483647)", "\"abc\"" },
        { "interval(-2147483648)", "\"-24855+03:14:08\"" },
        { "formatTime(0, \"%2000Y\")", "\"\"" },
        { "isError(random(0))", "error" },
        { "replaceAll(\"x*\", \"ab\", \"-\")", "error" },
        { "stringListMax(\"-1,-2\")", "0" },
        { "relTime(\"1:00\")", "60.0" },
        /* HTCondor overflows or crashes on the rest. */
        { "relTime(1e10)", "relTime(\"115740+17:46:40\")" },
        { "split(\"a b\").x", "{ error,error }" },
        { "countMatches(a, evalInEachContext([ a = 1 ], { [], [] }))", "2" },
        { "evalInEachContext(splitTime(relTime(-61)), { [] })[0].Minutes", "-1" },
    };

    for (size_t i = 0; i < LQ_COUNT(cases); i++)
        assert_value(*state, cases[i][0], NULL, NULL, cases[i][1]);
}

static void scopes(void **state)
{
    static const struct {
        const char *text, *alone, *matched;
    } cases[] = {
        { "Both", "1", "1" },
        { "TARGET.Both", "undefined", "2" },
        { "Memory", "undefined", "2048" },
        { "MY.Memory", "undefined", "undefined" },
        { "Free", "undefined", "2038" },
        { "Nest.In.Sum", "10", "10" },
        { "Nest.Far", "undefined", "undefined" },
        { "1 + { Cpus }[0]", "5", "5" },
        { "Ring", "6", "6" },
        { "Echo", "3", "4" },
        { "max({ countMatches(Nowhere, {}), Cpus })", "4", "0" },
        { "countMatches(MY.RequireGPUs, TARGET.AvailableGPUs)", "0", "2" },
        { "evalInEachContext(Who ?: 0, AvailableGPUs)", "undefined",
          "{ \"ann@example.org\",\"ann@example.org\",0 }" },
    };
    const lq_ad *my = ad_of(*state, grammar_my_ad), *target = ad_of(*state, grammar_target_ad);

    for (size_t i = 0; i < LQ_COUNT(cases); i++) {
        assert_value(*state, cases[i].text, my, NULL, cases[i].alone);
        assert_value(*state, cases[i].text, my, target, cases[i].matched);
    }
    assert_value(*state, "TARGET.Memory + Memory", NULL, target, "4096");
    assert_value(*state, "isError(A)", ad_of(*state, "A = 1 +"), NULL, "true");
}

/* Both ads hold the very same tree for A, which is no cycle. */
static void shared_lines_are_not_cycles(void **state)
{
    assert_value(*state, "A", ad_of(*state, "A = Last ? 7 : TARGET.A\nLast = false"),
                 ad_of(*state, "A = Last ? 7 : TARGET.A\nLast = true"), "7");
}

static void made_ads_have_text(void **state)
{
    lq_arena scratch = { 0 };
    const lq_expr *expr = lq_expr_parse(*state, LQ_STR("eval(\"[a=1+2]\")"), LQ_SYNTAX_OLD, &(lq_error){ 0 });

    assert_string_equal(lq_attr_text(lq_ad_find(lq_eval(expr, NULL, NULL, &scratch).ad.ad, "a")).ptr,
                        "1 + 2");
    lq_arena_free(&scratch);
}

static void long_chains_work(void **state)
{
    lq_buf text = { 0 };

    lq_buf_text(&text, "false");
    for (int i = 0; i < 20000; i++)
        lq_buf_printf(&text, " || (MY.Id == %d && true)", i);
    assert_value(*state, lq_buf_cstr(&text), ad_of(*state, "Id = 19999"), NULL, "true");
    assert_value(*state, lq_buf_cstr(&text), ad_of(*state, "Id = 20000"), NULL, "false");
    lq_buf_free(&text);
}

/* A0 = first, and each later attribute is `step` with every @ standing for the one before. */
static const lq_ad *ladder(lq_store *store, const char *first, const char *step, int count)
{
    lq_buf text = { 0 };

    lq_buf_printf(&text, "Top = A%d\nA0 = %s", count, first);
    for (int i = 1; i <= count; i++) {
        lq_buf_printf(&text, "\nA%d = ", i);
        for (const char *p = step; *p; p++)
            if (*p == '@')
                lq_buf_printf(&text, "A%d", i - 1);
            else
                lq_buf_char(&text, *p);
    }

    const lq_ad *ad = ad_of(store, lq_buf_cstr(&text));

    lq_buf_free(&text);
    return ad;
}

static void growth_has_limits(void **state)
{
    static const struct {
        const char *first, *step;
        int within, beyond;
    } cases[] = {
        { "1", "@", 900, 1100 },
        { "1", "strcat(toLower(@))", 300, 5000 },
        { "1", "@ + @", 15, 64 },
        { "\"aa\"", "replace(\".+\", @, \"\\0\\0\\0\\0\")", 5, 20 },
        { "{ 1 }", "evalInEachContext({ @, @ }[0], { [], [] })", 5, 64 },
    };

    for (size_t i = 0; i < LQ_COUNT(cases); i++) {
        assert_value(*state, "isError(Top)", ladder(*state, cases[i].first, cases[i].step, cases[i].within),
                     NULL, "false");
        assert_value(*state, "isError(Top)", ladder(*state, cases[i].first, cases[i].step, cases[i].beyond),
                     NULL, "error");
    }
}

static void endless_work_is_an_error(void **state)
{
    static const char *const cases[] = {
        "[ a = self[\"a\"] ].a",
        "[ a = { a[0] } ].a[0]",
        "[ a = { a }; b = a.c ].b",
        "[ a = \"eval(a)\"; b = eval(a) ].b",
        "[ a = countMatches(a, { self }) ].a",
        "[ a = { join(a), join(a) }; b = join(a) ].b",
        "regexp(\"^(a|aa)+$\", \"aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab\")",
    };

    for (size_t i = 0; i < LQ_COUNT(cases); i++)
        assert_value(*state, cases[i], NULL, NULL, "error");
}

static void plain_matching_allocates_nothing(void **state)
{
    lq_arena scratch = { 0 };
    const lq_expr *expr = lq_expr_parse(*state,
                                        LQ_STR("TARGET.Arch == \"x86_64\" && Free >= Need - 4000 && "
                                               "stringListMember(\"b\", \"a,b\") && regexp(\"^ann\", Owner)"),
                                        LQ_SYNTAX_OLD, &(lq_error){ 0 });
    lq_value value = lq_eval(expr, ad_of(*state, grammar_my_ad), ad_of(*state, grammar_target_ad), &scratch);

    assert_true(lq_value_is_true(&value));
    assert_null(scratch.blocks);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(edges_of_numbers_and_text),
        cmocka_unit_test(scopes),
        cmocka_unit_test(shared_lines_are_not_cycles),
        cmocka_unit_test(made_ads_have_text),
        cmocka_unit_test(long_chains_work),
        cmocka_unit_test(growth_has_limits),
        cmocka_unit_test(endless_work_is_an_error),
        cmocka_unit_test(plain_matching_allocates_nothing),
    };

    return cmocka_run_group_tests(tests, open_store, close_store);
}
