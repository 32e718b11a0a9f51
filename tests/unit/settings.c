#include "support/unit.h"

#include <stdlib.h>

#include "queue/keywords.h"
#include "support/ads.h"

#define JOB "Iwd = \"/work\"\nJobUniverse = 5\nOwner = \"ada\"\n"
#define RETRIES "NumJobCompletions > JobMaxRetries || ExitCode =?= 0"

/* The changes as `Name=value; -Name; `, or the message. The job shows only what it was asked for. */
static void describe(lq_store *store, const char *keyword, const char *value, const char *lines, lq_buf *out)
{
    lq_setting setting = { lq_str_of(keyword), lq_str_of(value) };
    lq_settings settings = { &setting, 1, 1 };
    lq_names reads = { 0 }, writes = { 0 }, unset = { 0 };
    lq_attrs known = { 0 }, set = { 0 };
    const lq_ad *whole = ad_of(store, lines);
    lq_error err;
    lq_site site = { .config = lq_config_load("SUBMIT", &err) };
    int rc = lq_settings_inputs(&settings, &reads, &writes, &err);

    assert_non_null(site.config);
    for (size_t i = 0; i < reads.count; i++)
        if (lq_ad_get(whole, reads.items[i]))
            assert_true(LQ_PUSH(&known, lq_ad_get(whole, reads.items[i])));
    if (rc < 0 || lq_settings_apply(&settings, &site, lq_ad_new(store, known.items, known.count, &err), store,
                                    &set, &unset, &err) < 0)
        lq_buf_text(out, err.message);
    for (size_t i = 0; i < set.count; i++)
        lq_buf_printf(out, "%s=%s; ", lq_attr_name(set.items[i])->text, lq_attr_text(set.items[i]).ptr);
    for (size_t i = 0; i < unset.count; i++)
        if (lq_ad_get(whole, unset.items[i]))
            lq_buf_printf(out, "-%s; ", unset.items[i]->text);
    free(reads.items);
    free(writes.items);
    free(unset.items);
    free(known.items);
    free(set.items);
    lq_config_free(site.config);
}

static void settings_change_what_the_line_would_have(void **state)
{
    static const char *const cases[][4] = {
        { "batch_name", "\"x y\"", JOB, "JobBatchName=\"x y\"; " },
        { "batch_name", "", JOB "JobBatchName = \"x\"", "-JobBatchName; " },
        { "PRIO", "5", JOB, "JobPrio=5; " },
        { "log", "a.log", JOB, "UserLog=\"/work/a.log\"; " },
        { "request_memory", "4 GiB", JOB, "RequestMemory=4096; " },
        { "request_gpus", "undefined", JOB "RequestGPUs = 1", "-RequestGPUs; " },
        { "request_tokens", "2", JOB, "Requesttokens=2; " },
        { "gpus_minimum_runtime", "12.1", JOB, "GPUsMinRuntime=12010; " },
        { "notification", "error", JOB, "JobNotification=3; " },
        { "arguments", "\"a 'b c'\"", JOB "Args = \"old\"", "Arguments=\"a b' 'c\"; -Args; " },
        { "arguments", "$$(Name)", JOB "Arguments = \"\"", "Args=\"$$(Name)\"; -Arguments; " },
        { "environment", "\"b=1 a=2\"", JOB "Env = \"c=3\"", "Environment=\"a=2 b=1\"; -Env; " },
        { "output", "out", JOB "Out = \"/dev/null\"\nTransferOut = false",
          "Out=\"out\"; StreamOut=false; -TransferOut; " },
        { "output", "new", JOB "Out = \"old\"\nTransferOut = false", "Out=\"new\"; TransferOut=false; " },
        { "stream_error", "true", JOB "Err = \"err\"\nStreamErr = false", "Err=\"err\"; StreamErr=true; " },
        { "accounting_group", "g", JOB,
          "AcctGroup=\"g\"; AcctGroupUser=\"ada\"; AccountingGroup=\"g.ada\"; " },
        { "accounting_group_user", "bo", JOB "AcctGroup = \"g\"",
          "AcctGroup=\"g\"; AcctGroupUser=\"bo\"; AccountingGroup=\"g.bo\"; " },
        { "max_retries", "3", JOB "OnExitRemove = true", "JobMaxRetries=3; OnExitRemove=" RETRIES "; " },
        { "max_retries", "3", JOB "JobMaxRetries = 1\nOnExitRemove = " RETRIES " || A",
          "JobMaxRetries=3; OnExitRemove=" RETRIES " || A; " },
        { "on_exit_remove", "B", JOB "JobMaxRetries = 1\nOnExitRemove = " RETRIES,
          "JobMaxRetries=1; OnExitRemove=" RETRIES " || B; " },
        { "transfer_input_files", "a , b", JOB, "TransferInput=\"a,b\"; " },
    };

    for (size_t i = 0; i < LQ_COUNT(cases); i++) {
        lq_buf text = { 0 };

        describe(*state, cases[i][0], cases[i][1], cases[i][2], &text);
        assert_string_equal(lq_buf_cstr(&text), cases[i][3]);
        lq_buf_free(&text);
    }
}

static void settings_that_would_mislead_are_refused(void **state)
{
    static const char *const cases[][4] = {
        { "universe", "local", JOB, "cannot be changed by itself" },
        { "cron_hour", "1", JOB, "cannot be changed by itself" },
        { "colour", "red", JOB, "not a submit keyword" },
        { "priority", "", JOB, "needs a value" },
        { "priority", "high", JOB, "not a whole number" },
        { "output", "out.$(Process)", JOB, "have no values" },
        { "transfer_input_files", "https://example.org/a", JOB, "does not ask for https" },
        { "transfer_input_files", "a", JOB "ContainerImageSource = \"cedar\"", "image" },
        { "transfer_output_files", "a", JOB "ShouldTransferFiles = \"NO\"", "cannot be sent" },
    };

    for (size_t i = 0; i < LQ_COUNT(cases); i++) {
        lq_buf text = { 0 };

        describe(*state, cases[i][0], cases[i][1], cases[i][2], &text);
        if (!strstr(lq_buf_cstr(&text), cases[i][3]))
            fail_msg("%s: %s", cases[i][0], lq_buf_cstr(&text));
        lq_buf_free(&text);
    }
}

static void keywords_decide_no_state_or_measure(void **state)
{
    lq_str decided = LQ_STR("Args arguments RequestTokens Out WantSIF NumEvents"), name;
    lq_str others = LQ_STR("ProcId JobStatus Owner DiskUsage NumJobStarts DAGManJobId User LastMatchTime");

    (void)state;
    while (lq_str_next_item(&decided, " ", &name))
        assert_true(lq_keyword_decides(lq_name_of(name)));
    while (lq_str_next_item(&others, " ", &name))
        assert_false(lq_keyword_decides(lq_name_of(name)));
    assert_true(lq_keyword_sets(lq_name_of(LQ_STR("JobPrio"))));
    assert_false(lq_keyword_sets(lq_name_of(LQ_STR("NumEvents"))));
    assert_false(lq_keyword_exists(LQ_STR("JobPrio")));
    for (size_t i = 0; lq_keyword_at(i); i++)
        assert_true(lq_keyword_exists(lq_str_of(lq_keyword_at(i))));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(settings_change_what_the_line_would_have),
        cmocka_unit_test(settings_that_would_mislead_are_refused),
        cmocka_unit_test(keywords_decide_no_state_or_measure),
    };

    setenv("CONDOR_CONFIG", "ONLY_ENV", 1);
    return cmocka_run_group_tests(tests, open_store, close_store);
}
