/* Keywords applied to a job that is already queued. */
#include <stdlib.h>

#include "job/request.h"
#include "submit/build.h"

static void set_inputs(lq_builder *b);
static void set_outputs(lq_builder *b);
static void set_retries(lq_builder *b);

/* Keywords that a step reads together. Any other must have a form that says it all. */
static const struct group {
    const char *keywords;
    lq_step_run *run;
    const char *writes;
    const char *reads;
    bool recalls; /* those of its keywords that are not given keep the job's values, in `reads` one for one */
} groups[] = {
    { "arguments", lq_step_arguments, "Args Arguments", "JobUniverse" },
    { "java_vm_args", lq_step_java_arguments, "JavaVMArgs JavaVMArguments", "" },
    { "environment env", lq_step_environment, "Env EnvDelim Environment", "" },
    { "rank", lq_step_rank, "Rank", "JobUniverse" },
    { "input stream_input transfer_input", lq_step_input, "In StreamIn TransferIn", "In StreamIn TransferIn",
      true },
    { "output stream_output transfer_output", lq_step_output, "Out StreamOut TransferOut",
      "Out StreamOut TransferOut", true },
    { "error stream_error transfer_error", lq_step_error, "Err StreamErr TransferErr",
      "Err StreamErr TransferErr", true },
    { "accounting_group accounting_group_user", lq_step_accounting, "AcctGroup AcctGroupUser AccountingGroup",
      "AcctGroup AcctGroupUser Owner", true },
    { "max_retries on_exit_remove", set_retries, "JobMaxRetries OnExitRemove", "JobMaxRetries OnExitRemove",
      true },
    { "transfer_input_files", set_inputs, "TransferInput",
      "JobUniverse ShouldTransferFiles WantTransferPluginMethods TransferPlugins ContainerImageSource "
      "ToolDaemonCmd" },
    { "transfer_output_files", set_outputs, "TransferOutput",
      "ShouldTransferFiles WantTransferPluginMethods TransferPlugins" },
    { "transfer_output_remaps", set_outputs, "TransferOutputRemaps",
      "ShouldTransferFiles WantTransferPluginMethods TransferPlugins" },
};

static void refuse_new_schemes(lq_builder *b, const char *keyword)
{
    lq_given about = lq_about(b, keyword);
    lq_strs tested = lq_strs_split(b, lq_job_string(b, "WantTransferPluginMethods"), ","),
            needed = lq_job_schemes(b);

    for (size_t i = 0; i < needed.count; i++)
        if (!lq_strs_has(&tested, needed.items[i], true))
            lq_refuse(b, &about, "the job's Requirements does not ask for %.*s URLs; submit it again",
                      LQ_STR_ARG(needed.items[i]));
}

static void set_inputs(lq_builder *b)
{
    lq_given about = lq_about(b, "transfer_input_files");
    lq_str source = lq_job_string(b, "ContainerImageSource");

    if (b->universe == LQ_UNIVERSE_JAVA || lq_job_get(b, "ToolDaemonCmd") ||
        (source.ptr && !lq_list_has(LQ_STR("local docker oras"), source)))
        lq_refuse(b, &about,
                  "submit added this job's image or program to the list; edit TransferInput instead");
    lq_step_inputs(b);
    refuse_new_schemes(b, "transfer_input_files");
}

static void set_outputs(lq_builder *b)
{
    lq_step_outputs(b);
    refuse_new_schemes(b, "transfer_output_remaps");
}

/* A job that retries already has the clause for that in the OnExitRemove that was recalled. */
static void set_retries(lq_builder *b)
{
    lq_given remove = lq_given_for(b, "on_exit_remove");

    if (remove.text.ptr && strstr(remove.text.ptr, "JobMaxRetries")) {
        if (!lq_given_for(b, "max_retries").text.ptr)
            lq_refuse(b, &remove, "it refers to JobMaxRetries, so max_retries needs a value");
        lq_set_given(b, "OnExitRemove", LQ_FORM_EXPR, &remove);
    }
    lq_step_retries(b);
}

/* What a setting comes to: a group, or one attribute of some form. */
typedef struct {
    const struct group *group;
    const lq_keyword *keyword; /* NULL for a custom resource */
    const lq_name *attr;
    lq_form form;
} target;

static int target_of(lq_str word, target *t, lq_error *err)
{
    const lq_keyword *keyword = lq_keyword_find(word, false);
    lq_buf attr = { 0 };

    *t = (target){ .keyword = keyword, .form = keyword ? keyword->form : LQ_FORM_EXPR };
    for (size_t i = 0; keyword && i < LQ_COUNT(groups); i++)
        if (lq_list_has(lq_str_of(groups[i].keywords), lq_str_of(keyword->name)))
            t->group = &groups[i];
    if (t->group)
        return 0;
    if (!lq_keyword_exists(word))
        return lq_fail(err, LQ_E_INPUT, "%.*s is not a submit keyword", LQ_STR_ARG(word));
    if (keyword && (keyword->form == LQ_FORM_OWN || (keyword->flags & LQ_KW_FIXED)))
        return lq_fail(
            err, LQ_E_INPUT,
            "%s cannot be changed by itself, since submit builds other attributes or clauses from it",
            keyword->name);
    lq_request_spelling(&attr, keyword ? lq_str_of(keyword->attr) : word);
    t->attr = attr.failed ? NULL : lq_name_of(lq_buf_view(&attr));
    lq_buf_free(&attr);
    return t->attr ? 0 : lq_fail_memory(err);
}

int lq_settings_inputs(const lq_settings *settings, lq_names *reads, lq_names *writes, lq_error *err)
{
    target t;

    for (size_t i = 0; i < settings->count; i++) {
        if (target_of(settings->items[i].keyword, &t, err) < 0)
            return -1;

        bool is_path = t.form == LQ_FORM_PATH || t.form == LQ_FORM_INPUT || t.form == LQ_FORM_LOG;

        if (lq_names_add_list(reads,
                              t.group   ? t.group->reads
                              : is_path ? "Iwd"
                                        : "",
                              err) < 0 ||
            lq_names_add_list(writes, t.group ? t.group->writes : t.attr->text, err) < 0)
            return -1;
    }
    return 0;
}

static void define(lq_builder *b, lq_str key, lq_str value)
{
    if (!b->failed)
        lq_build_ok(b, lq_description_set(b->description, key, value, (lq_place){ 0 }, &b->error));
}

static bool is_given(const lq_settings *settings, lq_str name)
{
    for (size_t i = 0; i < settings->count; i++)
        if (lq_keyword_find(settings->items[i].keyword, false) == lq_keyword_find(name, false))
            return true;
    return false;
}

/* The lines that the job must have had. */
static void recall(lq_builder *b, const lq_settings *settings, const struct group *group, const lq_ad *job)
{
    lq_strs keys = lq_strs_split(b, lq_str_of(group->keywords), " "),
            attrs = lq_strs_split(b, lq_str_of(group->reads), " ");

    for (size_t i = 0; i < keys.count && i < attrs.count; i++) {
        const lq_attr *attr = lq_ad_find(job, lq_build_copy(b, attrs.items[i]).ptr);
        lq_str value;

        if (!attr && lq_is_word(keys.items[i], "accounting_group_user"))
            attr = lq_ad_find(job, "Owner");
        if (!attr)
            continue;
        if (!lq_attr_string(attr, &value))
            value = lq_attr_text(attr);
        /* A stream that had no file is marked as not transferred, which nobody asked for. */
        if (lq_str_equal(value, LQ_STR(LQ_NULL_FILE)))
            return;
        if (!is_given(settings, keys.items[i]) && !lq_is_word(value, "undefined") &&
            !(lq_is_word(attrs.items[i], "OnExitRemove") && lq_is_word(value, "true")))
            define(b, keys.items[i], value);
    }
}

static void check_setting(lq_builder *b, const lq_setting *setting, const target *t)
{
    lq_given given = lq_given_key(b, setting->keyword);

    if (t->keyword && t->keyword->since > b->release)
        lq_refuse(b, &given, "it needs HTCondor %d.%d", LQ_RELEASE_ARG(t->keyword->since));
    if (!given.text.ptr && t->keyword && (t->keyword->flags & LQ_KW_NEEDED))
        lq_refuse(b, &given, "it needs a value");
    if (given.text.len != setting->value.len || (given.text.ptr && !lq_str_equal(given.text, setting->value)))
        lq_refuse(b, &given, "macros such as $(Process) have no values once a job is queued");
}

static void apply(lq_builder *b, const lq_settings *settings, const lq_ad *job)
{
    target t;

    for (size_t i = 0;
         i < settings->count && lq_build_ok(b, target_of(settings->items[i].keyword, &t, &b->error)); i++) {
        define(b, settings->items[i].keyword, settings->items[i].value);
        check_setting(b, &settings->items[i], &t);
        if (t.group && t.group->recalls)
            recall(b, settings, t.group, job);
    }
    lq_builder_index(b);
    b->universe = (lq_universe)lq_job_int(b, "JobUniverse", LQ_UNIVERSE_VANILLA);
    for (size_t i = 0; i < settings->count && !b->failed; i++) {
        lq_given given = lq_given_key(b, settings->items[i].keyword);

        if (!lq_build_ok(b, target_of(settings->items[i].keyword, &t, &b->error)))
            return;
        if (t.group)
            t.group->run(b);
        else if (t.keyword)
            lq_set_keyword(b, t.keyword->name);
        else
            lq_set_given(b, t.attr->text, t.form, &given);
    }
}

static void load(lq_builder *b, const lq_ad *job, const lq_names *reads, const lq_names *writes)
{
    for (size_t i = 0; i < reads->count; i++) {
        const lq_attr *attr = lq_ad_get(job, reads->items[i]);

        if (attr && !lq_names_has(writes, reads->items[i]))
            lq_set_expr(b, reads->items[i]->text, lq_attr_expr(attr, NULL));
    }
}

static void collect(lq_builder *b, const lq_names *writes, lq_store *store, lq_attrs *set, lq_names *unset)
{
    for (size_t i = 0; i < writes->count && !b->failed; i++) {
        const lq_cell *cell = lq_job_get(b, writes->items[i]->text);
        const lq_attr *attr =
            cell ? lq_attr_from_text(store, lq_name_str(cell->name), cell->text, &b->error) : NULL;

        lq_build_have(b, cell ? attr && LQ_PUSH(set, attr) : LQ_PUSH(unset, writes->items[i]));
    }
}

int lq_settings_apply(const lq_settings *settings, const lq_site *site, const lq_ad *job, lq_store *store,
                      lq_attrs *set, lq_names *unset, lq_error *err)
{
    lq_description *description = lq_description_new(site, err);
    lq_builder *b = description ? lq_builder_new(site, description, &(lq_builder_options){ 0 }, err) : NULL;
    lq_names reads = { 0 }, writes = { 0 };
    lq_step step = { 0 };
    int rc = b ? lq_settings_inputs(settings, &reads, &writes, err) : -1;

    if (rc == 0) {
        b->step = &step;
        load(b, job, &reads, &writes);
        apply(b, settings, job);
        collect(b, &writes, store, set, unset);
        if (b->failed)
            *err = b->error;
        rc = b->failed ? -1 : 0;
    }
    free(reads.items);
    free(writes.items);
    lq_builder_free(b);
    lq_description_free(description);
    return rc;
}
