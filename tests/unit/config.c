/* The configuration language and its limits. tests/cli/config.bats compares it with HTCondor's. */
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config/macros.h"
#include "queue/config.h"
#include "support/unit.h"

typedef struct {
    const char *text, *expected;
} example;

static char folder[] = "/tmp/htq-config.XXXXXX";

static void save(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");

    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

static lq_config *load(const char *text, lq_error *err)
{
    save("root", text);
    return lq_config_load_named("TOOL", "MINE", err);
}

/* What comes of reading A: its value, or ! and the error. Any warnings come first. */
static void check(const char *text, const char *expected)
{
    lq_error err;
    lq_config *config = load(text, &err);
    lq_buf outcome = { 0 };
    const char *value;

    if (config)
        lq_buf_str(&outcome, lq_config_warnings(config));
    if (config && lq_config_string(config, "A", &value, &err) == 0) {
        lq_buf_text(&outcome, value ? value : "(none)");
    } else {
        assert_int_equal(err.code, LQ_E_INPUT);
        lq_buf_printf(&outcome, "!%s", err.message);
    }
    assert_string_equal(lq_buf_cstr(&outcome), expected);
    lq_buf_free(&outcome);
    lq_config_free(config);
}

static void check_all(const example *examples, size_t count)
{
    for (size_t i = 0; i < count; i++)
        check(examples[i].text, examples[i].expected);
}

#define CHECK_ALL(examples) check_all(examples, LQ_COUNT(examples))

static void test_macros(void **state)
{
    static const example examples[] = {
        { "", "(none)" },
        { "A = $(NONE)", "(none)" },
        { "A = $(b)\nB = late", "late" },
        { "A = 1\nA = $(A) 2\nA += 3\nA +,= 4\nA +&&= 5", "1 2 3,4 && 5" },
        { "B =\nA = $(B:x y) $(NONE:$(MINUTE))", "x y 60" },
        { "B_1 = x\nN = 1\nA = $(B_$(N))", "x" },
        { "N = 1\nA = $$(N) $$([$(N)]) $(DOLLAR)(N) $ $( $(a-b)", "$$(N) $$([1]) $(N) $ $( $(a-b)" },
        { "A = plain\nTOOL.A = $(A) tool\nSUBMIT.A = no", "plain tool" },
        { "MINE.A = mine\nTOOL.A = tool", "mine" },
        { "QUERY_TIMEOUT = $(QUERY_TIMEOUT)0\nA = $(QUERY_TIMEOUT)", "600" },
        { "NETWORK_HOSTNAME = ap.pool.test\nUID_DOMAIN =\nA = $(HOSTNAME) $(UID_DOMAIN)", "ap ap.pool.test" },
        { "NO_DNS = true\nNETWORK_INTERFACE = 127.0.0.1\nNETWORK_HOSTNAME = x$(HOSTNAME)\nA = $(HOSTNAME)",
          "x127-0-0-1" },
    };

    (void)state;
    CHECK_ALL(examples);
}

static void test_functions(void **state)
{
    static const example examples[] = {
        { "N = 6 * 7\nA = $INT(N) $INT(N,%04x) $REAL(N,%g) $INT(65,%c)", "42 002a 42.0 A" },
        { "A = $INT(8589934592,%d)", "8589934592" },
        { "S = strcat(\"a\", 1)\nA = $STRING(S,%3s) $EVAL(S) $EVAL(1 < 2)", " a1 a1 true" },
        { "L = a, b\nA = $CHOICE(1,L) $SUBSTR(L,-1) $SUBSTR(L,0,-2)", "b b a," },
        { "P = /x/y/z.tar.gz\nA = $Fn(P) $Fxb(P) $Fd(P) $Fqp(P) $BASENAME(P,.tar.gz)",
          "z.tar gz y/ \"/x/y/\" z" },
        { "A = $Fqx(plain) $Fddd(x/y)", "\"\" x/" },
        { "A = $INT(B)\nB = word", "!root, line 1: A: $INT(B): 'word' is not an integer" },
        { "A = $INT(1e99)", "!root, line 1: A: $INT(1e99): '1e99' is not an integer" },
        { "A = $REAL(x)", "!root, line 1: A: $REAL(x): 'x' is not a number" },
        { "A = $CHOICE(2,a,b)", "!root, line 1: A: $CHOICE(2,a,b): the list has no item 2" },
        { "A = $CHOICE(0,L)", "!root, line 1: A: $CHOICE(0,L): the list is not defined" },
        { "A = $RANDOM_CHOICE( , )",
          "!root, line 1: A: $RANDOM_CHOICE( , ): there is nothing to choose from" },
        { "A = $RANDOM_INTEGER(2,1)",
          "!root, line 1: A: $RANDOM_INTEGER(2,1): the minimum is above the maximum" },
        { "A = $RANDOM_INTEGER(1,2,0)",
          "!root, line 1: A: $RANDOM_INTEGER(1,2,0): the step must be at least 1" },
        { "if $INT(x)\nA = 1\nendif", "root, line 1: $INT(x): 'x' is not an integer\n(none)" },
    };
    static const char *const formats[] = { "%n", "%s", "%d%d", "%*d", "%1$d", "%99999d", "%", "none", "%d%" };

    (void)state;
    CHECK_ALL(examples);
    for (size_t i = 0; i < LQ_COUNT(formats); i++) {
        char text[64], expected[256];

        snprintf(text, sizeof text, "A = $INT(1,%s)", formats[i]);
        snprintf(expected, sizeof expected,
                 "!root, line 1: A: %s: the format needs exactly one conversion, one of 'diouxXc'", text + 4);
        check(text, expected);
    }
}

static void test_random_values_cover_their_range(void **state)
{
    lq_macros macros = { 0 };
    lq_buf drawn = { 0 };
    lq_error err;

    (void)state;
    lq_macros_refuel(&macros);
    for (int i = 0; i < 200; i++)
        assert_int_equal(
            lq_macros_expand(&macros, LQ_STR("$RANDOM_INTEGER(1,8,3)$RANDOM_CHOICE(a, b,,c)"), &drawn, &err),
            0);
    assert_int_equal(strspn(lq_buf_cstr(&drawn), "147abc"), 400);
    for (const char *c = "147abc"; *c; c++)
        assert_non_null(strchr(drawn.data, *c));
    lq_buf_free(&drawn);
    lq_macros_free(&macros);
}

static void test_lines(void **state)
{
    static const example examples[] = {
        { "\xef\xbb\xbf"
          "A = 1 \\\r\n\t2 \t\r\n",
          "1 2" },
        { "\t A\t=\t1 ", "1" },
        { "A = 1 \\", "1 " },
        { "A = 1\\\n# gone \\\n2\\\n# ends it\nB = 3", "12" },
        { "A @=end\r\n x\r\n\r\n# y\r\n z\r\n@end", "x\nz" },
        { "if false\nA = 1\nelif !defined B\nA = 2\nelse\nA = 3\nendif", "2" },
        { "CONDOR_VERSION = 23.9.6\nif version < 23.10\nif version == 23.9\nA = old\nendif\nendif", "old" },
        { "warning : at $(MINUTE)\nA : 1",
          "root, line 1: at 60\nroot, line 2: ':' is obsolete; set A with '='\n1" },
        { "# old\rA = 1\r", "!the lines of root end in CR alone; save it with LF or CRLF" },
        { "A =\u00a0x", "root, line 1: the value starts with a non-breaking space\n\u00a0x" },
        { "A B = 1", "root, line 1: ignoring 'B' after the name A\n1" },
        { "if false\nelse if false\nA = 1\nendif", "root, line 2: ignoring 'if false' after 'else'\n1" },
        { "use FEATURE : Future(a, (b)), Later\nuse NEW : Kind\nA = 1", "1" },
        { "use SECURITY : Future Strong\nA = $(SEC_DEFAULT_ENCRYPTION)",
          "root, line 1: ignoring the unknown template SECURITY:Future\nrequired" },
        { "\nA = 1 \\\n2\nword", "!root, line 4: expected NAME = VALUE, not 'word'" },
        { "A-B = 1", "!root, line 1: 'A-B' is not a valid name" },
        { "\nA @=end\n1\n2", "!root, line 2: no line '@end' ends this block" },
        { "\nif true\nA = 1", "!root, line 2: 'if' has no 'endif'" },
        { "endif", "!root, line 1: 'endif' has no 'if'" },
        { "if 1\nelse\nelif 1", "!root, line 3: 'elif' comes after 'else'" },
        { "if version > 9",
          "!root, line 1: 'version > 9' is not a valid condition: a version is written as 24.0 or 24.0.1" },
        { "error 3 : at $(MINUTE)", "!root, line 1: error: at 60" },
        { "use ROLE : Submit(", "!root, line 1: the template's arguments lack a closing parenthesis" },
    };

    (void)state;
    CHECK_ALL(examples);
}

static void test_sources(void **state)
{
    static const example examples[] = {
        { "include : good\nA = $(A)!", "good!" },
        { "\ninclude : bad", "!bad, line 3: expected NAME = VALUE, not 'fault'" },
        { "include : -", "!root, line 1: cannot read ./-: No such file or directory" },
        { "include : .", "!root, line 1: cannot read .: Is a directory" },
        { "include command : ./none",
          "!root, line 1: the command './none' failed: No such file or directory" },
        { "include command : \"sh -c 'echo A=1; exit 3'\"",
          "root, line 1: the command '\"sh -c 'echo A=1; exit 3'\"' failed: it exited with status 3\n1" },
        { "include command into cache : false",
          "!root, line 1: the command 'false' failed: it exited with status 1" },
        { "include command into cache : echo A = first", "first" },
        { "include command into cache : echo A = second", "first" },
        { "include command into none/cache : true",
          "!root, line 1: cannot write none/cache: No such file or directory" },
        { "LOCAL_CONFIG_FILE = false |", "!the command 'false' failed: it exited with status 1" },
        { "LOCAL_CONFIG_FILE = good none",
          "!root, line 1: LOCAL_CONFIG_FILE: cannot read none (No such file or directory), and "
          "REQUIRE_LOCAL_CONFIG_FILE is true" },
        { "LOCAL_CONFIG_FILE = none good\nREQUIRE_LOCAL_CONFIG_FILE = F", "good" },
        { "LOCAL_CONFIG_DIR = .\nLOCAL_CONFIG_DIR_EXCLUDE_REGEXP = (",
          "!root, line 2: LOCAL_CONFIG_DIR_EXCLUDE_REGEXP: '(' is not a valid regular expression" },
    };

    (void)state;
    save("good", "A = good");
    save("bad", "\n\nfault");
    CHECK_ALL(examples);
}

static void test_cycles(void **state)
{
    static const example examples[] = {
        { "A = $(B)\nB = $(A)", "!root, line 1: A refers to itself through B" },
        { "\nA = $INT(A)", "!root, line 2: A refers to itself" },
        { "A = $(NONE:$(A))", "!root, line 1: A refers to itself" },
        { "A = $(LOG)\nLOCAL_DIR = $(LOG)", "!root, line 2: LOCAL_DIR refers to itself through LOG" },
        { "A = $(UID_DOMAIN)\nUID_DOMAIN = $(TRUST_DOMAIN)",
          "!root, line 2: UID_DOMAIN refers to itself through TRUST_DOMAIN" },
        { "A = $(B)$(B)$(C)\nB = $(C)\nC = 1", "111" },
        { "include : root",
          "!root, line 1: includes are nested more than 20 deep; does a file include itself?" },
        { "LOCAL_CONFIG_FILE = $RANDOM_INTEGER(1,999999999999999)\nREQUIRE_LOCAL_CONFIG_FILE = false",
          "!root, line 1: LOCAL_CONFIG_FILE: it leads to more than 1000 files" },
        { "include command : yes", "!root, line 1: the command 'yes' failed: cannot read its output: it is "
                                   "longer than the limit of 16777216 bytes" },
    };

    (void)state;
    CHECK_ALL(examples);
}

static void test_limits(void **state)
{
    /* In `piece`, # stands for its number and + for the next. */
    static const struct {
        const char *first, *piece;
        int count;
        const char *last, *expected;
    } examples[] = {
        { "A = $(B0)\n", "B# = $(B+)\n", 98, "B98 = deep", "deep" },
        { "A = $(B0)\n", "B# = $(B+)\n", 99, "B99 = deep",
          "!root, line 1: A: macros are nested more than 100 deep" },
        { "A = $(B0)\n", "B# = $(B+)$(B+)\n", 60, "B60 = 0123456789",
          "!root, line 1: A: the value grows past the limit of 1 MiB" },
        { "A = $(B0)\n", "B# = $(B+)$(B+)\n", 60, "",
          "!root, line 1: A: expanding takes too many steps; do macros double at every level?" },
        { "A = $INT(B0)\n", "B# = $INT(B+) - $INT(B+)\n", 60, "B60 = 1",
          "!root, line 1: A: expanding takes too many steps; do macros double at every level?" },
        { "A = x\n", "A = $(A)$(A)\n", 60, "", "!root, line 22: the value grows past the limit of 1 MiB" },
        { "A = ", "$(x:(", 200000, "",
          "!root, line 1: expanding takes too many steps; do macros double at every level?" },
        { "A = ", "0123456789", 110000, "", "!root, line 1: A is longer than the limit of 1 MiB" },
        { "", "A += 0123456789\n", 9000, "", "!root, line 3493: the definitions pass the limit of 64 MiB" },
        { "", "if true\n", 64, "", "!root, line 64: 'if' is nested more than 63 deep" },
        { "", "include : /dev/null\n", 10000, "",
          "!root, line 10000: the files pass the limit of 10000 readings or 64 MiB in all" },
    };

    (void)state;
    for (size_t i = 0; i < LQ_COUNT(examples); i++) {
        lq_buf text = { 0 };

        lq_buf_text(&text, examples[i].first);
        for (int n = 0; n < examples[i].count; n++) {
            for (const char *c = examples[i].piece; *c; c++) {
                if (*c == '#' || (*c == '+' && c[1] != '='))
                    lq_buf_int(&text, n + (*c == '+'));
                else
                    lq_buf_char(&text, *c);
            }
        }
        lq_buf_text(&text, examples[i].last);
        check(lq_buf_cstr(&text), examples[i].expected);
        lq_buf_free(&text);
    }
}

static void test_types(void **state)
{
    lq_error err;
    lq_config *config =
        load("N = 2 * $(HOUR)\nR = 2.9\nB = $(N) > 1\nOFF = FALSE\nWORD = yes\nEMPTY =", &err);
    int64_t number = 7;
    bool flag = true;

    (void)state;
    assert_int_equal(lq_config_int(config, "EMPTY", &number, &err), 0);
    assert_int_equal(lq_config_int(config, "WORD", &number, &err), -1);
    assert_string_equal(err.message, "root, line 5: WORD must be an integer, not 'yes'");
    assert_int_equal(number, 7);
    assert_true(lq_config_int(config, "n", &number, &err) == 0 && number == 7200);
    assert_true(lq_config_int(config, "R", &number, &err) == 0 && number == 2);
    assert_true(lq_config_bool(config, "NONE", &flag, &err) == 0 && flag);
    assert_true(lq_config_bool(config, "OFF", &flag, &err) == 0 && !flag);
    assert_true(lq_config_bool(config, "B", &flag, &err) == 0 && flag);
    assert_int_equal(lq_config_bool(config, "WORD", &flag, &err), -1);
    assert_string_equal(err.message, "root, line 5: WORD must be true or false, not 'yes'");
    lq_config_free(config);
}

static void test_environment(void **state)
{
    (void)state;
    setenv("_condor_a", " $(A) later", 1);
    check("A = file", "file later");
    setenv("CONDOR_CONFIG", "only_env", 1);
    check("A = file", " later");
    setenv("CONDOR_CONFIG", "echo A = command |", 1);
    check("", "command later");
    setenv("CONDOR_CONFIG", "none", 1);
    check("", "!cannot find 'none', which CONDOR_CONFIG names");
    setenv("CONDOR_CONFIG", "root", 1);
    unsetenv("_condor_a");
}

static int enter_folder(void **state)
{
    (void)state;
    if (!mkdtemp(folder) || chdir(folder) < 0)
        return -1;
    return setenv("CONDOR_CONFIG", "root", 1);
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    (void)info, (void)type, (void)walk;
    return remove(path);
}

static int remove_folder(void **state)
{
    (void)state;
    return nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_macros),
        cmocka_unit_test(test_functions),
        cmocka_unit_test(test_random_values_cover_their_range),
        cmocka_unit_test(test_lines),
        cmocka_unit_test(test_sources),
        cmocka_unit_test(test_cycles),
        cmocka_unit_test(test_limits),
        cmocka_unit_test(test_types),
        cmocka_unit_test(test_environment),
    };

    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
