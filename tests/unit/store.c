#include "support/unit.h"

#include "support/ads.h"

static void equal_lines_are_one_attribute(void **state)
{
    const lq_ad *a = ad_of(*state, "A = 1\nB = 2"), *b = ad_of(*state, "A = 1\nB = 3");

    assert_ptr_equal(lq_ad_find(a, "A"), lq_ad_find(b, "a"));
    assert_ptr_not_equal(lq_ad_find(a, "B"), lq_ad_find(b, "B"));
    assert_null(lq_ad_find(a, "NoAdEverHadThisName"));
}

static void the_last_value_and_the_first_spelling_win(void **state)
{
    const lq_ad *ad = ad_of(*state, "Zed = 1\nalpha = 2\nZED = 3\nBeta = 4");

    assert_int_equal(lq_ad_count(ad), 3);
    assert_string_equal(lq_ad_name_at(ad, 0)->text, "alpha");
    assert_string_equal(lq_ad_name_at(ad, 2)->text, "Zed");
    assert_string_equal(lq_attr_text(lq_ad_attr_at(ad, 2)).ptr, "3");
}

static void a_changed_ad_leaves_the_original_alone(void **state)
{
    lq_error err;
    const lq_ad *ad = ad_of(*state, "A = 1\nB = 2\na = 3");
    const lq_attr *set = lq_attr_from_text(*state, LQ_STR("B"), LQ_STR("5"), &err);
    const lq_name *drop = lq_name_of(LQ_STR("A"));
    const lq_ad *changed = lq_ad_changed(*state, ad, &set, 1, &drop, 1, &err);

    assert_int_equal(lq_ad_count(changed), 1);
    assert_ptr_equal(lq_ad_find(changed, "B"), set);
    assert_string_equal(lq_attr_text(lq_ad_find(ad, "B")).ptr, "2");
}

static void text_is_parsed_only_when_needed(void **state)
{
    const lq_ad *ad = ad_of(*state, "Bad = 1 +\nNumber = -7\nFormula = 1 + 1");
    int64_t number = 0;
    lq_error err;

    assert_null(lq_attr_expr(lq_ad_find(ad, "Bad"), &err));
    assert_int_equal(err.code, LQ_E_INPUT);
    assert_false(lq_attr_int(lq_ad_find(ad, "Formula"), &number));
    assert_true(lq_attr_int(lq_ad_find(ad, "Number"), &number));
    assert_int_equal(number, -7);
    assert_null(lq_attr_from_line(*state, LQ_STR(" = 1"), &err));
    assert_null(lq_attr_from_text(*state, LQ_STR("A = 1 B"), LQ_STR("2"), &err));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_lines_are_one_attribute),
        cmocka_unit_test(the_last_value_and_the_first_spelling_win),
        cmocka_unit_test(a_changed_ad_leaves_the_original_alone),
        cmocka_unit_test(text_is_parsed_only_when_needed),
    };

    return cmocka_run_group_tests(tests, open_store, close_store);
}
