/* The standard streams, and the files that travel with a job. */
#include <stdlib.h>
#include <unistd.h>

#include "submit/build.h"

typedef struct {
    const char *keyword, *attr, *transfer_keyword, *transfer_attr, *stream_keyword, *stream_attr;
    void (*check)(lq_builder *b, const lq_given *about, lq_str name);
} stream;

static void set_stream(lq_builder *b, const stream *s)
{
    lq_given file = lq_given_for(b, s->keyword), transfer = lq_given_for(b, s->transfer_keyword),
             live = lq_given_for(b, s->stream_keyword);
    bool transferred = lq_job_bool(b, s->transfer_attr, true);
    bool transfers = lq_given_bool(b, &transfer, transferred);
    bool streams = lq_given_bool(b, &live, lq_job_bool(b, s->stream_attr, false));

    if (file.text.ptr || !lq_job_get(b, s->attr)) {
        lq_str name = file.text.ptr ? file.text : LQ_STR(LQ_NULL_FILE);

        if (lq_str_equal(name, LQ_STR(LQ_NULL_FILE)))
            transfers = false;
        else if (transfers)
            s->check(b, &file, name);
        else if (b->id.proc > 0 && !transfer.text.ptr)
            lq_warn(b, &file, "job %d.0 had none, so this file is not transferred unless you set %s = true",
                    b->id.cluster, s->transfer_keyword);
        lq_set_string(b, s->attr, name);
    }
    if (transfers)
        lq_set_bool(b, s->stream_attr, streams);
    if (!transfers || !transferred)
        lq_set_bool(b, s->transfer_attr, transfers);
}

void lq_step_input(lq_builder *b)
{
    set_stream(b, &(stream){ "input", "In", "transfer_input", "TransferIn", "stream_input", "StreamIn",
                             lq_check_input });
}

void lq_step_output(lq_builder *b)
{
    set_stream(b, &(stream){ "output", "Out", "transfer_output", "TransferOut", "stream_output", "StreamOut",
                             lq_check_output });
}

void lq_step_error(lq_builder *b)
{
    set_stream(b, &(stream){ "error", "Err", "transfer_error", "TransferErr", "stream_error", "StreamErr",
                             lq_check_output });
}

/* The keyword's choice, or else the cluster's. Empty if neither has one. */
static lq_str choice(lq_builder *b, const lq_given *given, const char *attr, const char *(*parse)(lq_str),
                     const char *usual)
{
    lq_str text = given->text.ptr ? given->text : lq_job_string(b, attr);
    const char *name = parse(text);

    if (text.ptr && !name)
        lq_refuse(b, given, "'%s' is not one of %s", text.ptr, usual);
    return lq_str_of(name ? name : "");
}

static lq_str default_mode(lq_builder *b, bool on_eviction)
{
    const char *mode = lq_transfer_mode_of(lq_given_setting(b, "SUBMIT_DEFAULT_SHOULD_TRANSFER_FILES").text);

    if (mode && strcmp(mode, "IF_NEEDED") != 0)
        return lq_str_of(mode);
    return on_eviction ? LQ_STR("YES") : LQ_STR("IF_NEEDED");
}

void lq_step_transfer_mode(lq_builder *b)
{
    lq_given should = lq_given_for(b, "should_transfer_files"),
             when = lq_given_for(b, "when_to_transfer_output");
    lq_str how = choice(b, &should, "ShouldTransferFiles", lq_transfer_mode_of, "YES, NO and IF_NEEDED");
    lq_str at = choice(b, &when, "WhenToTransferOutput", lq_transfer_time_of,
                       "ON_EXIT, ON_EXIT_OR_EVICT and ON_SUCCESS");
    bool on_eviction = lq_is_word(at, "ON_EXIT_OR_EVICT");

    if (how.len == 0)
        how = default_mode(b, on_eviction);

    bool never = lq_is_word(how, "NO"), always = lq_is_word(how, "YES");

    if (at.len > 0 && (never != lq_is_word(at, "NONE") || (on_eviction && !always)))
        lq_refuse(b, when.line ? &when : &should,
                  "should_transfer_files = %s cannot go with when_to_transfer_output = %s", how.ptr, at.ptr);
    lq_set_string(b, "ShouldTransferFiles", how);
    if (!never)
        lq_set_string(b, "WhenToTransferOutput", at.len > 0 ? at : LQ_STR("ON_EXIT"));
    if (!always && !lq_job_get(b, "FileSystemDomain")) {
        lq_given domain = lq_given_setting(b, "FILESYSTEM_DOMAIN");

        lq_set_given(b, "FileSystemDomain", LQ_FORM_TEXT, &domain);
    }
    if (never && b->universe != LQ_UNIVERSE_GRID && b->universe != LQ_UNIVERSE_JAVA &&
        lq_keyword_is_true(b, "transfer_executable"))
        lq_refuse(b, &should, "NO cannot go with transfer_executable = true");
}

static bool transfers_files(lq_builder *b)
{
    return !lq_is_word(lq_job_string(b, "ShouldTransferFiles"), "NO");
}

static lq_strs file_list(lq_builder *b, const lq_given *given)
{
    lq_str text = given->text;

    if (text.ptr && (b->release >= LQ_RELEASE(24, 8) || lq_str_equal(text, LQ_STR("\"\""))))
        text = lq_unquoted(text);
    else if (text.ptr && text.ptr[0] == '"')
        lq_warn(b, given, "this version of HTCondor takes the quotes as part of the names");
    return lq_strs_split(b, text, ",");
}

static lq_strs input_list(lq_builder *b, const lq_given *given)
{
    lq_strs files = file_list(b, given);

    for (size_t i = 0; b->options.check_files && i < files.count; i++)
        lq_check_input(b, given, files.items[i]);
    return files;
}

static void add_input_once(lq_builder *b, lq_strs *files, lq_str name)
{
    if (name.ptr && !lq_strs_has(files, name, false))
        lq_strs_add(b, files, name);
}

/* What the job's kind needs besides. It counts towards the size even if the job lists no inputs. */
static void add_implied_inputs(lq_builder *b, lq_strs *files)
{
    if (lq_job_get(b, "ToolDaemonCmd")) {
        add_input_once(b, files, lq_job_string(b, "ToolDaemonCmd"));
        add_input_once(b, files, lq_job_string(b, "ToolDaemonInput"));
    }
    if (b->universe != LQ_UNIVERSE_JAVA)
        return;

    lq_str program = lq_job_string(b, "Cmd");
    lq_strs jars = lq_strs_split(b, lq_job_string(b, "JarFiles"), ",");

    if (!lq_str_equal(program, LQ_STR("java")))
        add_input_once(b, files, program);
    for (size_t i = 0; i < jars.count; i++)
        lq_strs_add(b, files, jars.items[i]);
    lq_set_string(b, "Cmd", LQ_STR("java"));
    lq_set_bool(b, "TransferExecutable", false);
}

static void set_sizes(lq_builder *b, const lq_strs *files)
{
    if (lq_set_measure(b, "disk_usage", "DiskUsage"))
        return;

    int64_t kib = lq_job_int(b, "ExecutableSize", 0);

    if (lq_job_bool(b, "TransferIn", true))
        kib += lq_file_kib(b, lq_job_string(b, "In"));
    for (size_t i = 0; i < files->count; i++)
        kib += lq_file_kib(b, files->items[i]);
    lq_set_int(b, "DiskUsage", kib);
    lq_set_int(b, "TransferInputSizeMB", (kib + (b->release >= LQ_RELEASE(25, 2) ? 1023 : 0)) / 1024);
}

void lq_step_inputs(lq_builder *b)
{
    lq_given given = lq_given_for(b, "transfer_input_files");
    lq_strs files = input_list(b, &given);
    bool listed = files.count > 0, image = b->container && lq_add_image(b, &files);

    if (transfers_files(b)) {
        add_implied_inputs(b, &files);
    } else if (listed || image) {
        given = listed ? given : lq_about(b, "container_image");
        lq_refuse(b, &given, "files cannot be sent with should_transfer_files = NO");
    }
    if (listed || image)
        lq_set_string(b, "TransferInput", lq_strs_join(b, &files, ","));
    set_sizes(b, &files);
}

void lq_step_shared_inputs(lq_builder *b)
{
    lq_given common = lq_given_for(b, "transfer_common_input");
    lq_given public = transfers_files(b) ? lq_given_for(b, "public_input_files") : (lq_given){ 0 };
    lq_strs files = input_list(b, &common);

    if (common.text.ptr)
        lq_set_string(b, "CommonInputFiles", lq_strs_join(b, &files, ","));
    files = input_list(b, &public);
    if (files.count > 0)
        lq_set_string(b, "PublicInputFiles", lq_strs_join(b, &files, ","));
    if (lq_job_bool(b, "DockerSendCredentials", false)) {
        const char *home = getenv("HOME");
        lq_str path = lq_build_format(b, "%s/.docker/config.json", home ? home : "");
        lq_given about = lq_about(b, "docker_send_credentials");

        if (access(path.ptr, F_OK) < 0)
            lq_refuse(b, &about, "there is no %s", path.ptr);
    }
}

void lq_step_outputs(lq_builder *b)
{
    lq_given given = lq_given_for(b, "transfer_output_files"),
             remaps = lq_given_for(b, "transfer_output_remaps");
    lq_strs files = file_list(b, &given);

    if (given.text.ptr && !transfers_files(b))
        lq_refuse(b, &given, "files cannot be sent back with should_transfer_files = NO");
    if (given.text.ptr)
        lq_set_string(b, "TransferOutput", lq_strs_join(b, &files, ","));
    if (!remaps.text.ptr)
        return;

    lq_str inside = lq_unquoted(remaps.text);

    if (inside.len == remaps.text.len && b->release < LQ_RELEASE(24, 5))
        lq_refuse(b, &remaps, "this version of HTCondor needs the value in double quotes");
    if (inside.len > 0)
        lq_set_string(b, "TransferOutputRemaps", inside);
}

/* In the spool a stream has a fixed name, and a remap gives it back its own. */
static void spool_stream(lq_builder *b, const char *attr, const char *stream_attr, const char *name,
                         lq_strs *remaps)
{
    lq_str path = lq_job_string(b, attr);

    if (!path.ptr || !strchr(path.ptr, '/') || lq_str_equal(path, LQ_STR(LQ_NULL_FILE)) ||
        lq_job_bool(b, stream_attr, false))
        return;
    lq_buf_printf(&b->work, "%s=", name);
    for (size_t i = 0; i < path.len; i++) {
        lq_buf_text(&b->work, strchr(";=\\", path.ptr[i]) ? "\\" : "");
        lq_buf_char(&b->work, path.ptr[i]);
    }
    lq_strs_add(b, remaps, lq_build_take(b, &b->work));
    lq_set_string(b, attr, lq_str_of(name));
}

/* A name that ends in a slash stands for what is in that folder. */
static void spool_inputs(lq_builder *b)
{
    lq_strs names = lq_strs_split(b, lq_job_string(b, "TransferInput"), ","), files = { 0 };

    for (size_t i = 0; i < names.count; i++) {
        lq_str name = names.items[i];

        if (lq_base_name(name).len > 0 || lq_url_scheme(name).ptr)
            lq_strs_add(b, &files, name);
        else
            lq_add_folder_entries(b, &files, name);
    }
    if (names.count > 0)
        lq_set_string(b, "TransferInput", lq_strs_join(b, &files, ","));
}

void lq_step_spool(lq_builder *b)
{
    if (!b->options.spool)
        return;

    bool together = lq_str_equal(lq_job_string(b, "Out"), lq_job_string(b, "Err"));
    lq_str own = lq_given_for(b, "transfer_output_remaps").text;
    lq_strs remaps = { 0 };

    spool_stream(b, "Out", "StreamOut", "_condor_stdout", &remaps);
    spool_stream(b, "Err", "StreamErr", together ? "_condor_stdout" : "_condor_stderr", &remaps);
    if (own.ptr)
        lq_strs_add(b, &remaps, lq_unquoted(own));
    if (remaps.count > 0)
        lq_set_string(b, "TransferOutputRemaps", lq_strs_join(b, &remaps, ";"));
    spool_inputs(b);
    /* It stays for ten days, for its output to be fetched. */
    if (!lq_job_get(b, "LeaveJobInQueue"))
        lq_set_formula(b, "LeaveJobInQueue",
                       b->release >= LQ_RELEASE(25, 8)
                           ? LQ_STR("JobStatus == 4 && (time() - (CompletionDate ?: time())) < 864000 && "
                                    "(StageOutFinish ?: 0) < EnteredCurrentStatus")
                           : LQ_STR("JobStatus == 4 && (CompletionDate =?= undefined || CompletionDate == 0 "
                                    "|| ((time() - CompletionDate) < 864000))"));
}
