/* Reading files of ads. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "queue/expr.h"
#include "queue/format.h"

typedef struct {
    lq_store *store;
    lq_ads ads;
    lq_error err;
    lq_buf printed; /* an ad to a line, in new syntax */
    int rc;
} outcome;

static outcome read_text(const char *text, lq_value_hook *hook)
{
    outcome got = { 0 };
    int fd = memfd_create("ads", 0);
    char path[32];

    assert_int_equal(write(fd, text, strlen(text)), strlen(text));
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    got.store = lq_store_new(&got.err);
    got.rc = lq_ads_read(got.store, path, LQ_FORM_AUTO, hook, &got.ads, &got.err);
    close(fd);

    lq_ad_printer *printer = lq_ad_printer_new(LQ_FORM_NEW_LINES, NULL, &got.err);

    for (size_t i = 0; i < got.ads.count; i++)
        lq_ad_printer_add(printer, &got.printed, got.ads.items[i]);
    lq_ad_printer_free(printer);
    return got;
}

static void release(outcome *got)
{
    lq_buf_free(&got->printed);
    free(got->ads.items);
    lq_store_free(got->store);
}

static void expect_ads(const char *text, const char *printed)
{
    outcome got = read_text(text, NULL);

    if (got.rc < 0)
        fail_msg("%.200s: %s", text, got.err.message);
    assert_string_equal(lq_buf_cstr(&got.printed), printed);
    release(&got);
}

static void expect_refusal(const char *text, const char *message)
{
    outcome got = read_text(text, NULL);

    if (got.rc == 0 || got.err.code != LQ_E_INPUT || !strstr(got.err.message, message))
        fail_msg("%.200s: wanted \"%s\", got \"%s\"", text, message, got.err.message);
    assert_int_equal(got.ads.count, 0);
    release(&got);
}

static void every_layout_gives_the_same_ads(void **state)
{
    static const char *const files[] = {
        "A = 1\nB = \"x\"\n\nA = 2\n",
        "\xef\xbb\xbf\r\n# note\r\n\tA\t=\t1 \r\n  # note\r\nB=\"x\"\r\n \r\n\r\nA = 2",
        "-- Schedd: s : <127.0.0.1:1>\nA = 0\nA = 1\nB = \"x\"\n*** Offset = 0\nA = 2\n...\n",
        "{\n[ A = 1; B = \"x\" ]\n,\n[ A = 2 ]\n}\n",
        "[ A = 1; B = \"x\" ]\n[ ]\n[ A = 2 ]",
        "// note ]\n[\r\n A = 1 /* ; ] \" */ ;; // it's\r\n 'B' = \"x\";\r\n]\r\n{ [A=2] } // end",
        "[\n{\n  \"A\": 1,\n  \"B\": \"x\"\n}\n,\n{\n  \"A\": 2\n}\n]\n",
        "\xef\xbb\xbf# note\n [{\"A\":1,\"B\":\"\\u0078\"},{}]\r\n[{\"A\":2}]",
        "{\"A\": 1,\"B\": \"x\"}\n{\"A\": 2}\n",
        ("\n<?xml version=\"1.0\"?>\n<!DOCTYPE classads SYSTEM \"classads.dtd\">\n<classads><c> <!-- note "
         "-->\r\n"
         "<a n=\"A\"> <i> 1 </i> </a><a n='B'><s>&#120;</s></a></c><c/><c><a "
         "n=\"A\"><e>2</e></a></c></classads>"),
    };

    (void)state;
    for (size_t i = 0; i < LQ_COUNT(files); i++)
        expect_ads(files[i], "[ A = 1; B = \"x\" ]\n[ A = 2 ]\n");
}

#define XML(value) "<c><a n=\"A\">" value "</a></c>"

static void values_keep_their_type_and_digits(void **state)
{
    static const char *const cases[][2] = {
        { "", "" },
        { " \n# only a note", "" },
        { "[]", "" },
        { "{}", "" },
        { "{\"A\": [1, 1.0, 1e2, -9007199254740993]}",
          "[ A = { 1,1.000000000000000E+00,1.000000000000000E+02,-9007199254740993 } ]\n" },
        { "{\"A\": {\"7\\\"\": \"8\\\\\", \"bbb\": [true, null, 9]}}",
          "[ A = [ '7\"' = \"8\\\\\"; bbb = { true,undefined,9 } ] ]\n" },
        { "{\"A\": \"\\/Expr(B is \\\"x\\\")\\/\", \"B\": \"/Expr(1)/\"}",
          "[ A = B is \"x\"; B = \"/Expr(1)/\" ]\n" },
        { "{\"A\": \"\\ud83d\\ude00\\\\u0000\"}", "[ A = \"\\360\\237\\230\\200\\\\u0000\" ]\n" },
        { "[ A = { \"a\\\\\", \"];\" }; B = 4 / 2 ]", "[ A = { \"a\\\\\",\"];\" }; B = 4 / 2 ]\n" },
        { "A = \"c:\\\" \r\n", "[ A = \"c:\\\\\" ]\n" },
        { XML("<s> \"&lt;\\n\\\\\\</s>"), "[ A = \" \\\"<\\n\\\\\\\\\" ]\n" },
        { XML("<l><s/><b v=\"t\"/><un/><er/><r>-INF</r><l/><c/></l>"),
          "[ A = { \"\",true,undefined,error,real(\"-INF\"),{  },[  ] } ]\n" },
        { XML("<rt>1+02:03:04</rt>"), "[ A = relTime(\"1+02:03:04\") ]\n" },
    };

    (void)state;
    for (size_t i = 0; i < LQ_COUNT(cases); i++)
        expect_ads(cases[i][0], cases[i][1]);
}

static void a_real_keeps_its_last_bit(void **state)
{
    outcome got = read_text("{\"A\": 0.30000000000000004}", NULL);

    (void)state;
    assert_true(lq_attr_expr(lq_ad_find(got.ads.items[0], "A"), NULL)->literal.real == 0.30000000000000004);
    release(&got);
}

static void faults_are_refused_with_their_line(void **state)
{
    static const char *const cases[][2] = {
        { "A = 1\n\nB = 4096 extra\n", "line 3: B: " },
        { "A = 1\nB = 1; C = 2\n", "line 2: B: " },
        { "A = 1\nB =\n", "line 2: B: " },
        { "# note\rA = 1\r", "line 1: lines end in CR alone" },
        { "-- Schedd: s\rA = 1\r", "line 1: lines end in CR alone" },
        { "// note\r[ A = 1 ]\r", "line 1: lines end in CR alone" },
        { "A = 1\rB = 2\r", "line 1: lines end in CR alone" },
        { "A == 1\n", "line 1: A: " },
        { "\n\njust words\n", "line 3: expected NAME = VALUE" },
        { "two words = 1\n", "line 1: \"two words\" is not an attribute name" },
        { "[ A = 1 ]\n[ A = 1 +\n\n * 2 ]\n", "line 4: A: " },
        { "[ A = 1\n B = 2 ]", "line 2: " },
        { "{\n[ A = 1 ]\n", "line 3: expected an ad or '}', but the file ends" },
        { "[ A = 1;\n B = \"open ]", "line 2: expected this attribute to end in ']', but the file ends" },
        { "[ A = 1 ]\ntrailing", "line 2: expected an ad or '{', not 't'" },
        { "[ A = 1 ] /* open", "not '/'" },
        { "[ A = 1\n}", "line 2: expected ']', not '}'" },
        { "[{\"A\": 1},\n{\"A\": tru}]", "line 2: this is not valid JSON: \"A\": tru" },
        { "[{\"A\": 1\n \"B\": 2}]", "line 2: this is not valid JSON" },
        { "[{\"A\": 1},\n7]", "line 2: expected an ad or ']', not '7'" },
        { "[{\"A\": 1,", "but the file ends" },
        { "{\"A\": \"a\\u0000b\"}", "A: a string cannot hold \\u0000" },
        { "{\"A\": \"\\/Expr(1; B = 2)\\/\"}", "line 1: A: " },
        { "{\"\": 1}", "has no name" },
        { "\n<classads>\n<c>\n", "line 4: bad XML" },
        { "<classads>\n<a n=\"A\"/></classads>", "line 2: <a> does not belong here" },
        { XML("<q/>"), "<q> does not belong here" },
        { XML("7"), "text does not belong here" },
        { XML(""), "exactly one value" },
        { XML("<i>1</i><i>2</i>"), "exactly one value" },
        { XML("<l><i>1x</i><i>2</i></l>"), "\"1x\" is not a 64-bit integer" },
        { XML("<i>9223372036854775808</i>"), "is not a 64-bit integer" },
        { XML("<r/>"), "is not a number" },
        { XML("<b v=\"maybe\"/>"), "<b> needs" },
        { XML("<e>1 2</e>"), "line 1: A: " },
        { "<!DOCTYPE c SYSTEM \"c.dtd\">" XML("<s>&x;</s>"), "&x; is not an entity" },
        { "<!DOCTYPE c [ <!ENTITY x \"y\"> ]>" XML("<s>&x;</s>"), "cannot make declarations" },
    };

    (void)state;
    for (size_t i = 0; i < LQ_COUNT(cases); i++)
        expect_refusal(cases[i][0], cases[i][1]);
}

static void repeat(lq_buf *text, const char *piece, size_t times)
{
    while (times-- > 0)
        lq_buf_text(text, piece);
}

static void limits_are_enforced(void **state)
{
    enum { LONG = (1 << 24) / 16 + (1 << 14) };
    static const struct {
        const char *start, *rising, *falling, *end;
        size_t times;
        const char *message;
    } cases[] = {
        { "A = \"", "0123456789abcdef", "", "\"\n", LONG, "longer than the limit" },
        { "[ A = \"", "0123456789abcdef", "", "\" ]", LONG, "longer than the limit" },
        { "<c><a n=\"A\"><s>", "0123456789abcdef", "", "</s></a></c>", LONG, "longer than the limit" },
        { "{\"A\": ", "[", "]", "}", 101, "nest deeper than the limit" },
        { "<c><a n=\"A\">", "<l>", "</l>", "</a></c>", 101, "nest deeper than the limit" },
        { "", "A=1\n", "", "", (1 << 20) + 1, "more than the limit" },
    };

    (void)state;
    for (size_t i = 0; i < LQ_COUNT(cases); i++) {
        lq_buf text = { 0 };

        lq_buf_text(&text, cases[i].start);
        repeat(&text, cases[i].rising, cases[i].times);
        repeat(&text, cases[i].falling, cases[i].times);
        lq_buf_text(&text, cases[i].end);
        expect_refusal(lq_buf_cstr(&text), cases[i].message);
        lq_buf_free(&text);
    }
}

/* The shift moves every byte of an ad across the edge of the reader's window. */
static void long_files_share_attributes_and_count_lines(void **state)
{
    enum { SIZE = 70000 };
    static const char *const forms[][3] = {
        { "", "A = \"a\\b\"\nB = 2\n\n", "B = (" },
        { "{", "[ A = \"a\\\\b\" /**/;\n// c\nB = 2 ],\n", "[ B = ( ]" },
        { "[", "{\"A\": \"a\\\\b\",\n\"B\": 2}\n,\n", "{\"B\": (}" },
        { "<classads>", "<c><a n=\"A\"><s>a\\\\b</s></a>\n<a n=\"B\"><i>2</i></a>\n</c>\n", "<q>" },
    };
    static const char *const ends[] = { "", "}", "]", "</classads>" };

    (void)state;
    for (size_t form = 0; form < LQ_COUNT(forms); form++) {
        size_t len = strlen(forms[form][1]), count = SIZE / len;

        for (size_t shift = 0; shift < len; shift++) {
            lq_buf text = { 0 };
            char line[32];

            lq_buf_printf(&text, "%*s%s", (int)shift, "", forms[form][0]);
            repeat(&text, forms[form][1], count);
            lq_buf_text(&text, ends[form]);

            outcome got = read_text(lq_buf_cstr(&text), NULL);

            assert_int_equal(got.ads.count, count);
            assert_int_equal(got.printed.len, count * strlen("[ A = \"a\\\\b\"; B = 2 ]\n"));
            assert_ptr_equal(lq_ad_find(got.ads.items[count - 1], "A"),
                             lq_attr_from_line(got.store, LQ_STR("A = \"a\\b\""), &got.err));
            release(&got);
            text.len -= strlen(ends[form]);
            lq_buf_text(&text, forms[form][2]);
            snprintf(line, sizeof line, "line %zu: ", 3 * count + 1);
            expect_refusal(lq_buf_cstr(&text), line);
            lq_buf_free(&text);
        }
    }
}

static void expand_gigabytes(lq_str name, lq_str text, lq_buf *replacement)
{
    if (lq_str_equal(name, LQ_STR("Memory")) && lq_str_equal(text, LQ_STR("4GB")))
        lq_buf_text(replacement, "4096");
}

static void the_hook_replaces_text_before_it_is_parsed(void **state)
{
    outcome got = read_text("Memory = 4GB \r\nOther = 1\n", expand_gigabytes);

    (void)state;
    assert_string_equal(lq_buf_cstr(&got.printed), "[ Memory = 4096; Other = 1 ]\n");
    release(&got);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_layout_gives_the_same_ads),
        cmocka_unit_test(values_keep_their_type_and_digits),
        cmocka_unit_test(a_real_keeps_its_last_bit),
        cmocka_unit_test(faults_are_refused_with_their_line),
        cmocka_unit_test(limits_are_enforced),
        cmocka_unit_test(long_files_share_attributes_and_count_lines),
        cmocka_unit_test(the_hook_replaces_text_before_it_is_parsed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
