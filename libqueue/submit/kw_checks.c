/* Lines that HTCondor accepts in silence, though they cannot mean what they say. */
#include <ctype.h>

#include "job/request.h"
#include "submit/build.h"

enum { SHORTEST_LEASE = 20, LONGEST_KEY = 64 };

void lq_check_request(lq_builder *b, const lq_given *about, lq_str attr)
{
    const char *meant = lq_request_near_miss(attr);

    if (!meant)
        return;
    if (!lq_str_has_caseprefix(about->line->key, LQ_STR("MY.")))
        meant = lq_keyword_find(lq_str_of(meant), true)->name;
    if (b->options.allow_slips)
        lq_warn(b, about, "this is not a standard request; did you mean %s?", meant);
    else
        lq_refuse(b, about, "this is not a standard request; did you mean %s? (-force keeps it as it is)",
                  meant);
}

void lq_check_amount(lq_builder *b, const lq_given *given)
{
    static const char known[] =
        "undefined true false ProcId ImageSize MemoryUsage DiskUsage ResidentSetSize Cpus Disk GPUs Memory "
        "TotalCpus TotalDisk TotalGPUs TotalMemory RequestCpus RequestDisk RequestGPUs RequestMemory";
    lq_str text = given->text;

    if (text.len > 1 && text.ptr[0] == '-' && isdigit((unsigned char)text.ptr[1]))
        lq_warn(b, given, "%.*s is negative", LQ_STR_ARG(text));
    else if (lq_name_is_plain(text) && !lq_list_has(lq_str_of(known), text) &&
             !lq_description_find(b->description, lq_build_format(b, "MY.%.*s", LQ_STR_ARG(text))))
        lq_warn(b, given, "%.*s is neither a number nor an attribute of the job, so no slot will match",
                LQ_STR_ARG(text));
}

void lq_check_forced(lq_builder *b, const lq_given *about, lq_str attr)
{
    const lq_keyword *keyword = lq_keyword_find(attr, false);

    /* Plain words such as +Description are sites' own attributes as often as not. */
    if (keyword ? memchr(attr.ptr, '_', attr.len) && !lq_is_word(attr, keyword->attr ? keyword->attr : "")
                : lq_keyword_exists(attr))
        lq_warn(b, about,
                "with a plus this only adds an attribute that HTCondor does not read; write %.*s = ...",
                LQ_STR_ARG(attr));
    lq_check_request(b, about, attr);
}

void lq_step_mistakes(lq_builder *b)
{
    lq_str address = lq_job_string(b, "NotifyUser");
    const lq_cell *lease = lq_job_get(b, "JobLeaseDuration");
    lq_str destination = lq_job_string(b, "OutputDestination");

    if (lq_is_word(address, "never") || lq_is_word(address, "false")) {
        lq_given about = lq_about(b, "notify_user");

        lq_warn(b, &about, "this sends mail to the user '%s'; for no mail, write notification = never",
                address.ptr);
    }
    /* condor_submit raises only the first job's. */
    if (!b->has_cluster && lease && lease->literal.type == LQ_INT && lease->literal.integer > 0 &&
        lease->literal.integer < SHORTEST_LEASE) {
        lq_given about = lq_about(b, "job_lease_duration");

        lq_warn(b, &about, "raised to %d seconds, the shortest lease", SHORTEST_LEASE);
        lq_set_int(b, "JobLeaseDuration", SHORTEST_LEASE);
    }
    if (destination.ptr) {
        lq_given about = lq_about(b, "output_destination");

        if (lq_job_get(b, "OutputDirectory"))
            lq_refuse(b, &about, "it cannot be used with output_directory");
        if (!lq_url_scheme(destination).ptr)
            lq_warn(b, &about, "'%s' is not a URL", destination.ptr);
    }
}

/* What people write for a keyword that is spelt quite differently. */
static const struct {
    const char *words, *meant;
} synonyms[] = {
    { "num_retries retries retry max_retry num_retry", "max_retries" },
    { "argument args_list", "arguments" },
    { "memory mem", "request_memory" },
    { "cpus cores ncpus num_cpus", "request_cpus" },
    { "gpus ngpus num_gpus", "request_gpus" },
    { "disk", "request_disk" },
    { "input_files transfer_files TransferInput", "transfer_input_files" },
    { "output_files TransferOutput", "transfer_output_files" },
    { "job_name jobname", "batch_name" },
    { "email mail_user notify_email", "notify_user" },
    { "logfile log_file", "log" },
    { "workdir working_dir", "initialdir" },
};

static lq_str without_underscores(lq_str word, char *room)
{
    size_t len = 0;

    for (size_t i = 0; i < word.len && len < LONGEST_KEY; i++)
        if (word.ptr[i] != '_')
            room[len++] = word.ptr[i];
    return (lq_str){ room, len };
}

const char *lq_keyword_meant(lq_str key)
{
    char typed_room[LONGEST_KEY], known_room[LONGEST_KEY];
    lq_str typed = without_underscores(key, typed_room);

    for (size_t i = 0; i < LQ_COUNT(synonyms); i++)
        if (lq_list_has(lq_str_of(synonyms[i].words), key))
            return synonyms[i].meant;
    for (size_t slips = 0; slips <= 3 && slips <= typed.len / 4; slips++) {
        for (size_t i = 0; lq_keyword_at(i); i++) {
            const lq_keyword *keyword = &lq_keywords[i];

            if (lq_within_slips(typed, without_underscores(lq_str_of(keyword->name), known_room), slips) ||
                (keyword->attr && slips <= 1 && lq_within_slips(typed, lq_str_of(keyword->attr), slips)))
                return keyword->name;
        }
    }
    return NULL;
}

static const char *why_unused(const lq_builder *b, const lq_keyword *keyword, const lq_definition *line)
{
    static const char *const reasons[] = {
        [LQ_FOR_ALL] = "it comes after the last queue statement",
        [LQ_FOR_STEP] = "it has no effect on a job like this one",
        [LQ_FOR_GRID] = "it is for the grid universe",
        [LQ_FOR_GPUS] = "the job has no request_gpus",
        [LQ_FOR_TOOL] = "the job has no tool_daemon_cmd",
        [LQ_FOR_VM] = "it is for the vm universe",
        [LQ_FOR_NONE] = "it has no effect on a batch job",
    };
    const lq_definition *chosen = b->keywords[keyword - lq_keywords].line;

    if (keyword->audience == LQ_FOR_VM)
        return reasons[LQ_FOR_VM];
    if (chosen == line)
        return reasons[keyword->audience];
    return chosen ? "the file has this keyword in another spelling too" : reasons[LQ_FOR_ALL];
}

static void warn_of_unused(lq_builder *b, const lq_definition *line)
{
    const lq_keyword *keyword = lq_keyword_find(line->key, true);
    const char *meant = keyword ? NULL : lq_keyword_meant(line->key);
    lq_given about = { .line = line };

    if (line->is_item && !keyword)
        lq_warn(b, &about, "nothing uses this variable of the queue statement");
    else if (keyword && keyword->since <= b->release)
        lq_warn(b, &about, "ignored: %s", why_unused(b, keyword, line));
    else if (meant)
        lq_warn(b, &about, "this is not a keyword, and nothing uses it; did you mean %s?", meant);
    else if (!keyword)
        lq_warn(b, &about, "this is not a keyword, and nothing uses it");
}

void lq_builder_finish(lq_builder *b)
{
    /* DAGMan defines these for every node. */
    lq_str unasked = LQ_STR("DAG_STATUS FAILED_COUNT JOB RETRY skip_filechecks");
    const lq_definition *line;

    if (!b->has_cluster || !lq_site_allows(b, "WARN_ON_UNUSED_SUBMIT_FILE_MACROS", true))
        return;
    for (size_t i = 0; (line = lq_description_at(b->description, i)); i++)
        if (!line->used && !memchr(line->key.ptr, '.', line->key.len) && !lq_list_has(unasked, line->key))
            warn_of_unused(b, line);
}
