/* Each fuzz target on its seeds and on the inputs that once broke it; and the sandbox around them. */
#include "fuzz/fuzz.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "queue/config.h"
#include "support/unit.h"
#include "util/folder.h"

enum { LONGEST_INPUT = 4096 };

static char *inputs;

/* A copy of the exact size, so that a read past its end is caught. */
static void replay_file(const fuzz_target *target, const char *path)
{
    char bytes[LONGEST_INPUT + 1];
    int fd = open(path, O_RDONLY, 0);
    ssize_t len = read(fd, bytes, sizeof bytes);

    close(fd);
    REQUIRE(len > 0 && len <= LONGEST_INPUT);

    char *copy = malloc((size_t)len);

    REQUIRE(copy);
    fuzz_run(target, (lq_str){ memcpy(copy, bytes, (size_t)len), (size_t)len });
    free(copy);
}

static void each_input_is_survived(void **state)
{
    (void)state;
    for (const fuzz_target *target = fuzz_targets; target->name; target++) {
        lq_buf folder = { 0 };
        lq_arena arena = { 0 };
        lq_texts paths = { 0 };
        lq_error err;

        lq_buf_printf(&folder, "%s/%s", inputs, target->name);
        assert_int_equal(lq_folder_list(lq_buf_cstr(&folder), NULL, &arena, &paths, &err), 0);
        assert_true(paths.count > 0);
        for (size_t i = 0; i < paths.count; i++)
            replay_file(target, paths.items[i]);
        free(paths.items);
        lq_arena_free(&arena);
        lq_buf_free(&folder);
    }
}

static void the_sandbox_refuses_commands_and_other_files(void **state)
{
    static const struct {
        const char *text;
        bool loads;
    } files[] = { { "include : item\n", true },
                  { "include : folder/../item\n", false },
                  { "include command : ./program\n", false } };

    (void)state;
    sandbox_confine(true);
    assert_int_equal(access(inputs, F_OK), -1);
    assert_int_equal(setenv("CONDOR_CONFIG", "input", 1), 0);
    for (size_t i = 0; i < LQ_COUNT(files); i++) {
        lq_error err;

        sandbox_write("input", lq_str_of(files[i].text));
        sandbox_confine(true);

        lq_config *config = lq_config_load("TOOL", &err);

        sandbox_confine(false);
        assert_true(files[i].loads ? config != NULL : !config && strstr(err.message, "Permission denied"));
        lq_config_free(config);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(each_input_is_survived),
                                        cmocka_unit_test(the_sandbox_refuses_commands_and_other_files) };

    REQUIRE((inputs = realpath("tests/fuzz/inputs", NULL)));
    cmocka_set_message_output(CM_OUTPUT_TAP);
    sandbox_open();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
