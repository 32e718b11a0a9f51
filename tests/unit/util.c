#include "support/unit.h"

#include <stdlib.h>

#include "queue/arena.h"
#include "util/table.h"

static void text_stays_text(void **state)
{
    static const struct {
        void (*write)(lq_buf *, lq_str);
        const char *text, *expected;
    } cases[] = {
        { lq_buf_visible, "a\tb\nc größe", "a\tb\nc größe" },
        { lq_buf_visible, "\033[2J\r\177", "\\x1b[2J\\x0d\\x7f" },
        { lq_buf_visible, "\302\233 \233 \342\202", "\\x9b \\x9b \\xe2\\x82" },
        { lq_buf_json, "a\"\\\n\001é", "\"a\\\"\\\\\\n\\u0001é\"" },
        { lq_buf_json, "\377 \355\240\200", "\"\\uFFFD \\uFFFD\\uFFFD\\uFFFD\"" },
    };

    (void)state;
    for (size_t i = 0; i < LQ_COUNT(cases); i++) {
        lq_buf out = { 0 };

        cases[i].write(&out, lq_str_of(cases[i].text));
        assert_string_equal(lq_buf_cstr(&out), cases[i].expected);
        lq_buf_free(&out);
    }
}

static void buffers_grow_and_remember_failure(void **state)
{
    lq_buf out = { 0 };
    lq_error err;

    (void)state;
    lq_buf_int(&out, INT64_MIN);
    lq_buf_printf(&out, "%500d", 7);
    assert_int_equal(out.len, 520);
    assert_memory_equal(out.data, "-9223372036854775808 ", 21);
    assert_int_equal(lq_buf_check(&out, &err), 0);
    lq_buf_repeat(&out, 'x', SIZE_MAX / 2);
    lq_buf_char(&out, 'x');
    assert_int_equal(lq_buf_check(&out, &err), -1);
    assert_int_equal(err.code, LQ_E_MEMORY);
    lq_buf_free(&out);
}

static void lines_end_in_any_way(void **state)
{
    static const char *const expected[] = { "a", "", "b", "c" };
    lq_str rest = LQ_STR("a\r\n\nb\nc"), line;

    (void)state;
    for (size_t i = 0; i < LQ_COUNT(expected); i++) {
        assert_true(lq_str_next_line(&rest, &line));
        assert_true(lq_str_equal(line, lq_str_of(expected[i])));
    }
    assert_false(lq_str_next_line(&rest, &line));
}

static bool is_number(const void *item, const void *key)
{
    return *(const uint32_t *)item == *(const uint32_t *)key;
}

static void tables_find_what_was_added(void **state)
{
    lq_arena arena = { 0 };
    lq_table table = { 0 };

    (void)state;
    /* Few distinct hashes, 0 among them, so that most items collide. */
    for (uint32_t i = 0; i < 2000; i += 2)
        assert_true(lq_table_add(&table, i % 50, lq_arena_copy(&arena, &i, sizeof i)));
    for (uint32_t i = 0; i < 2000; i++)
        assert_int_equal(lq_table_find(&table, i % 50, is_number, &i) != NULL, i % 2 == 0);
    lq_table_free(&table);
    lq_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_stays_text),
        cmocka_unit_test(buffers_grow_and_remember_failure),
        cmocka_unit_test(lines_end_in_any_way),
        cmocka_unit_test(tables_find_what_was_added),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
