#include "support/unit.h"

#include <stdio.h>
#include <stdlib.h>

#include "queue/expr.h"
#include "queue/jobid.h"
#include "support/ads.h"

enum { CLUSTERS = 12, PROCS = 10 };

static void lists_are_merged_or_refused(void **state)
{
    static const char *const cases[][2] = {
        { "12", "12" },
        { "12.", "12" },
        { "3.1,2.0-4 2.5\r\n2.7", "2.0-5 2.7 3.1" },
        { "5.3 5 5.9", "5" },
        { "1.2147483647", "1.2147483647" },
        { "1.2147483648", NULL },
        { "99999999999999999999", NULL },
        { "1.3-2", NULL },
        { "1-3", NULL },
        { "1.0-", NULL },
        { "1.-1", "1" },
        { "1.-2", NULL },
        { "1.0.0", NULL },
        { ".1", NULL },
    };

    (void)state;
    for (size_t i = 0; i < LQ_COUNT(cases); i++) {
        lq_ids ids = { 0 };
        lq_buf text = { 0 };
        lq_error err;

        assert_int_equal(lq_ids_parse(&ids, lq_str_of(cases[i][0]), &err), cases[i][1] ? 0 : -1);
        lq_ids_normalize(&ids);
        lq_ids_print(&text, &ids, 0);
        assert_string_equal(lq_buf_cstr(&text), cases[i][1] ? cases[i][1] : "");
        free(ids.items);
        lq_buf_free(&text);
    }
}

static const lq_ad *ad_with_id(lq_store *store, int cluster, int proc)
{
    char text[64];

    snprintf(text, sizeof text, "ClusterId = %d\n%s = %d", cluster, proc < 0 ? "Other" : "ProcId", proc);
    return ad_of(store, text);
}

static void choose_ids(unsigned *seed, lq_ids *ids, bool chosen[CLUSTERS][PROCS + 1])
{
    lq_error err;

    for (int n = rand_r(seed) % 30; n > 0; n--) {
        int cluster = rand_r(seed) % CLUSTERS, first = rand_r(seed) % (rand_r(seed) % 2 ? PROCS : 2) - 1;
        int last = first < 0 && rand_r(seed) % 2 ? INT32_MAX : first + rand_r(seed) % 2;

        assert_int_equal(lq_ids_add(ids, (lq_id_range){ cluster, first, last }, &err), 0);
        for (int proc = first; proc <= last && proc < PROCS; proc++)
            chosen[cluster][proc + 1] = true;
    }
    lq_ids_normalize(ids);
}

static void a_constraint_selects_exactly_its_ids(void **state)
{
    lq_arena scratch = { 0 };
    unsigned seed = 1;

    for (int round = 0; round < 200; round++) {
        bool chosen[CLUSTERS][PROCS + 1] = { 0 };
        lq_ids ids = { 0 };
        lq_buf text = { 0 };
        lq_error err;

        choose_ids(&seed, &ids, chosen);
        (round % 2 ? lq_ids_flat_constraint : lq_ids_constraint)(&text, &ids);

        const lq_expr *constraint = lq_expr_parse(*state, lq_buf_view(&text), LQ_SYNTAX_OLD, &err);

        assert_non_null(constraint);
        for (int cluster = 0; cluster < CLUSTERS; cluster++) {
            for (int proc = -1; proc < PROCS; proc++) {
                lq_value value = lq_eval(constraint, ad_with_id(*state, cluster, proc), NULL, &scratch);

                assert_int_equal(lq_value_is_true(&value), chosen[cluster][proc + 1]);
                assert_int_equal(lq_ids_contain(&ids, (lq_job_id){ cluster, proc }),
                                 chosen[cluster][proc + 1]);
            }
        }
        free(ids.items);
        lq_buf_free(&text);
    }
    lq_arena_free(&scratch);
}

static void ads_sort_by_id(void **state)
{
    lq_ads ads = { 0 };
    lq_job_id before = { 0, -1 }, id;
    lq_error err;
    unsigned seed = 1;

    for (int i = 0; i < 3000; i++)
        assert_true(LQ_PUSH(&ads, ad_with_id(*state, rand_r(&seed) % 40 * 70001, rand_r(&seed) % 600 - 1)));
    assert_int_equal(lq_ads_sort_by_id(&ads, &err), 0);
    for (size_t i = 0; i < ads.count; i++, before = id) {
        assert_true(lq_ad_job_id(ads.items[i], &id));
        assert_true(lq_job_id_compare(before, id) <= 0);
    }
    free(ads.items);
}

static void ads_without_an_id_come_last_in_their_own_order(void **state)
{
    const lq_ad *given[] = { ad_of(*state, "A = 2"), ad_with_id(*state, INT32_MAX, INT32_MAX),
                             ad_of(*state, "A = 1"), ad_with_id(*state, 1, 0) };
    const lq_ad *expected[] = { given[3], given[1], given[0], given[2] };
    lq_error err;

    assert_int_equal(lq_ads_sort_by_id(&(lq_ads){ given, LQ_COUNT(given), LQ_COUNT(given) }, &err), 0);
    assert_memory_equal(given, expected, sizeof given);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_are_merged_or_refused),
        cmocka_unit_test(a_constraint_selects_exactly_its_ids),
        cmocka_unit_test(ads_sort_by_id),
        cmocka_unit_test(ads_without_an_id_come_last_in_their_own_order),
    };

    return cmocka_run_group_tests(tests, open_store, close_store);
}
