/* What users write: configuration, submit files, -edits files and lines for the shell; and the journal. */
#include <stdlib.h>

#include "common/cli.h"
#include "common/words.h"
#include "fuzz/fuzz.h"
#include "queue/journal.h"
#include "queue/submit.h"
#include "support/ads.h"

enum { MOST_JOBS = 8, MOST_ROWS = 1000 };

/* Each word of the file is then looked up as a setting. */
void fuzz_config(lq_str input, lq_store *store)
{
    enum { MOST_SETTINGS = 16 };
    lq_error err = { 0 };
    const char *value;
    lq_str word;

    sandbox_write("input", input);
    REQUIRE(setenv("CONDOR_CONFIG", "input", 1) == 0);

    lq_config *config = lq_config_load_named("TOOL", "local", &err);

    if (!fuzz_accepted(config ? 0 : -1, &err))
        return;
    for (int i = 0; i < MOST_SETTINGS && lq_str_next_item(&input, "\n", &word); i++) {
        char *name = fuzz_text(store, lq_str_trim(word));

        name[strcspn(name, " \t=:@+")] = '\0';
        if (fuzz_accepted(lq_config_string(config, name, &value, &err), &err) && value) {
            fuzz_accepted(lq_config_int(config, name, &(int64_t){ 0 }, &err), &err);
            fuzz_accepted(lq_config_bool(config, name, &(bool){ 0 }, &err), &err);
        }
    }
    lq_config_free(config);
}

static lq_site site_for(lq_str input)
{
    static lq_config *config;
    lq_error err;

    if (!config) {
        sandbox_write("site", LQ_STR("USERNAME = ann\nARCH = X86_64\nOPSYS = LINUX\n"));
        REQUIRE(setenv("CONDOR_CONFIG", "site", 1) == 0 && (config = lq_config_load("SUBMIT", &err)));
    }
    return (lq_site){ config, input.len % 2 ? "$CondorVersion: 23.0.0 2023-09-29 $" : NULL };
}

typedef struct {
    lq_store *store;
    const lq_ad *cluster;
    int jobs;
} submitted;

/* Each line must parse, since a schedd's log could not be read back otherwise. */
static int take_job(void *context, const lq_new_job *job, lq_error *err)
{
    submitted *so_far = context;
    const lq_ad *ad = lq_new_job_ad(job, so_far->store, &so_far->cluster, err);
    lq_buf row = { 0 };

    REQUIRE(ad);
    for (size_t i = 0; i < lq_ad_count(ad); i++)
        REQUIRE(lq_attr_expr(lq_ad_attr_at(ad, i), err));
    for (int64_t i = 0; job->factory && i < job->factory->rows; i++)
        if (!fuzz_accepted(job->factory->add_row(job->factory->context, &row, err), err))
            break;
    lq_buf_free(&row);
    return ++so_far->jobs < MOST_JOBS ? 0 : lq_fail(err, LQ_E_CANCELLED, "enough");
}

static void take_warning(void *context, const char *warning)
{
    (void)context;
    REQUIRE(strlen(warning) > 0);
}

void fuzz_submit(lq_str input, lq_store *store)
{
    const lq_site site = site_for(input);
    const lq_submit_source source = { sandbox_write("input", input), .warner = { take_warning } };
    lq_error err = { 0 };
    lq_submission *submission = lq_submission_read(&site, &source, &err);

    if (!fuzz_accepted(submission ? 0 : -1, &err))
        return;

    /* Checking a factory visits each of its jobs, and a short file may ask for billions. */
    const lq_submit_run run = { .check_files = lq_submission_size(submission)->jobs <= MOST_ROWS,
                                .skip_data_files = input.len % 3 == 0,
                                .warn_unused = true,
                                .warner = source.warner,
                                .first_cluster = 1,
                                .job = take_job,
                                .context = &(submitted){ store } };

    fuzz_accepted(lq_submission_run(submission, &run, &err), &err);
    lq_submission_free(submission);
}

/* Through to the job as it would be, with its Requirements derived again. */
void fuzz_edits(lq_str input, lq_store *store)
{
    static const char job[] =
        "ClusterId = 1\nProcId = 0\nJobUniverse = 5\nJobStatus = 1\nIwd = \"/home/ann\"\nRequestCpus = 1\n"
        "RequestMemory = 1024\nRequestDisk = 100\nRequestGPUs = 1\nShouldTransferFiles = \"YES\"\n"
        "Requirements = (Site == 1) && (TARGET.Arch == \"X86_64\") && (TARGET.OpSys == \"LINUX\") && "
        "(TARGET.Disk >= RequestDisk) && (TARGET.Memory >= RequestMemory) && (TARGET.GPUs >= RequestGPUs) && "
        "(TARGET.HasFileTransfer)\n";
    const lq_site site = site_for(input);
    lq_edit edit = { .store = store, .site = &site, .force = input.len % 3 == 0 };
    lq_error err = { 0 };

    if (fuzz_accepted(lq_edit_read(&edit, sandbox_write("input", input), LQ_FORM_AUTO, &err), &err))
        fuzz_accepted(lq_edit_result(&edit, ad_of(store, job), &err) ? 0 : -1, &err);
    lq_edit_free(&edit);
}

void fuzz_journal(lq_str input, lq_store *store)
{
    lq_error err = { 0 };
    lq_records records = { 0 };
    lq_edit edit = { .store = store };
    lq_undo undo = { 0 };

    sandbox_write("htq/edit-5.jsonl", input);

    lq_journal *journal = lq_journal_open(&err);

    REQUIRE(journal && lq_journal_list(journal, 1, &records, &err) == 0 && records.count == 1);
    lq_record_is_at(records.items, &(lq_venue){ "ap.pool.test", "/spool" });
    /* An undo takes memory for each job, and a short record may name millions. */
    if (records.items->jobs <= MOST_ROWS)
        fuzz_accepted(lq_journal_undo(journal, records.items, &edit, &undo, &err), &err);
    lq_undo_free(&undo);
    lq_edit_free(&edit);
    free(records.items);
    lq_journal_free(journal);
}

/* Any text, quoted as in a suggested command, must come back as one word. */
void fuzz_words(lq_str input, lq_store *store)
{
    const char *word = fuzz_text(store, input);
    struct words words = { 0 };
    lq_buf quoted = { 0 };
    lq_error err;

    while (input.len > 0)
        REQUIRE(words_split(&words, &input, &err) == 0 && !words.items[words.count]);
    cli_quote(&quoted, lq_str_of(word));
    input = lq_buf_view(&quoted);
    REQUIRE(words_split(&words, &input, &err) == 0 && input.len == 0 && !words.open && !words.special);
    REQUIRE(words.count == 1 && strcmp(words.items[0], word) == 0);
    lq_buf_free(&quoted);
    words_free(&words);
}
