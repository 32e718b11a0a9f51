/* Which attributes a submit file alone does not determine. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "queue/submit.h"
#include "support/unit.h"

static int by_name(const void *a, const void *b)
{
    return strcmp((*(const lq_name *const *)a)->text, (*(const lq_name *const *)b)->text);
}

/* The unsure names, sorted; and the end of the first cause, if that is not NULL. */
static void check(const char *lines, const char *names, const char *cause)
{
    char path[] = "/tmp/htq-unsure.XXXXXX";
    int fd = mkstemp(path);
    lq_error err = { 0 };
    lq_site site = { lq_config_load("SUBMIT", &err) };
    lq_store *store = lq_store_new(&err);
    lq_ads jobs = { 0 };
    lq_texts warnings = { 0 };
    lq_unsure unsure = { 0 };
    lq_buf found = { 0 };

    assert_true(dprintf(fd, "executable = /bin/true\n%s\n", lines) > 0);

    int rc = lq_submit_ads(&site, path, 5, store, &jobs, &warnings, &unsure, &err);

    close(fd);
    unlink(path);
    assert_string_equal(rc < 0 ? err.message : "", "");
    if (unsure.names.count > 1)
        qsort(unsure.names.items, unsure.names.count, sizeof *unsure.names.items, by_name);
    for (size_t i = 0; i < unsure.names.count; i++)
        lq_buf_printf(&found, "%s%s", i > 0 ? " " : "", unsure.names.items[i]->text);
    assert_string_equal(lq_buf_cstr(&found), names);
    if (cause)
        assert_string_equal(unsure.causes.count > 0 ? unsure.causes.items[0] + strlen(path) : "", cause);
    lq_buf_free(&found);
    free(unsure.names.items);
    free(unsure.causes.items);
    free(warnings.items);
    free(jobs.items);
    lq_store_free(store);
    lq_config_free(site.config);
}

static void test_what_the_file_determines(void **state)
{
    (void)state;
    check("n = 2\nempty =\nrequest_cpus = $INT(n)\nspare = $ENV(HOME)\ngetenv = false\nif defined "
          "n\npriority = 1\n"
          "endif\narguments = $(x:1) $(empty) $(Cluster) $(Process) $(Item) $$(Memory)\nqueue in a b",
          "", "");
}

static void test_undefined_macros(void **state)
{
    (void)state;
    check("request_gpus = $(n)", "RequestGPUs",
          ", line 2: request_gpus depends on a macro that the file does not define");
    check("words = -d $(dataset)\narguments = $(words)\npriority = 1", "Args Arguments", NULL);
    check("request_tokens = $(n)\n+Name = \"$Fn(file)\"", "Name Requesttokens", NULL);
    check("requirements = true $(more)", "Requirements", NULL);
    check("max_retries = $(n)", "JobMaxRetries OnExitHold OnExitRemove", NULL);
    check("initialdir = /$(folder)\nlog = job.log", "Iwd UserLog", NULL);
    check("a_0 = 1\n+Late = \"$(a_$(Step))\"\nqueue 2", "Late", NULL);
}

static void test_environment_chance_and_date(void **state)
{
    (void)state;
    check("getenv = true", "Environment", ", line 2: getenv depends on the environment");
    check("+Home = \"$ENV(HOME)\"", "Home", NULL);
    check("priority = $RANDOM_INTEGER(1,1)", "JobPrio", ", line 2: priority depends on chance");
    check("batch_name = run$(Year)", "JobBatchName", ", line 2: batch_name depends on the date");
}

static void test_patterns_and_commands(void **state)
{
    (void)state;
    check("+Input = \"$(Item)\"\n+Row = $(Row)\nqueue matching /bin/tru?", "Input", NULL);
    check("queue priority from echo 3 |", "JobPrio", NULL);
    check("include : echo n = 3 |\nrequest_cpus = $(n)\npriority = 1", "RequestCpus", NULL);
}

static void test_both_branches_of_a_doubtful_condition(void **state)
{
    (void)state;
    check("if defined gpu\nrequest_gpus = 1\nelse\n+Plain = true\nendif\npriority = 1", "Plain RequestGPUs",
          ", line 3: request_gpus depends on a macro that the file does not define");
    check("if defined gpu\nwant = false\nendif\nrequirements = $(want:true)", "Requirements", NULL);
    check("want = true\nif $ENV(NOT_SET:false)\nwant = false\nendif\nrequirements = $(want)", "Requirements",
          NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_what_the_file_determines),
        cmocka_unit_test(test_undefined_macros),
        cmocka_unit_test(test_environment_chance_and_date),
        cmocka_unit_test(test_patterns_and_commands),
        cmocka_unit_test(test_both_branches_of_a_doubtful_condition),
    };

    setenv("CONDOR_CONFIG", "ONLY_ENV", 1);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
