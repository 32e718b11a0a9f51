/* What job/generate.c needs to know to write Requirements, and the attributes that go with its clauses. */
#include <stdlib.h>

#include "job/gpus.h"
#include "submit/build.h"

/* Facts that pass between these steps, so that Requirements is not redone for each new file name. */
#define HEAD ".Head"
#define SCHEMES ".Schemes"

enum { SCHEDD_INTERVAL = 300 };

void lq_step_gpu_filter(lq_builder *b)
{
    lq_given about = lq_about(b, "require_gpus");
    lq_derivation notes;
    lq_view view;

    if (!lq_job_get(b, "RequestGPUs") || !lq_job_view_open(b, &view, &notes))
        return;
    if (lq_build_ok(b, lq_gpu_filter_generate(&view, &b->work, &b->error)) && b->work.len > 0)
        about.text = lq_build_take(b, &b->work);
    for (size_t i = 0; i < notes.notes.count; i++)
        lq_warn(b, &about, "%s", notes.notes.items[i]);
    lq_job_view_close(b, &view);
    if (about.text.ptr)
        lq_set_formula(b, "RequireGPUs", about.text);
}

static bool is_hand_written(lq_builder *b)
{
    return lq_given_key(b, LQ_STR("MY.Requirements")).text.ptr != NULL;
}

static void add_to_head(lq_builder *b, const lq_given *given)
{
    const lq_name *whole = lq_name_of(LQ_STR("Requirements"));
    lq_given wrapped = *given;
    lq_names refs = { 0 };

    if (!given->text.ptr || !lq_build_have(b, whole))
        return;
    /* The parentheses come first, so that `a) && (b` is accepted, as it is by condor_submit. */
    wrapped.text = lq_build_format(b, "(%s)", given->text.ptr);

    const lq_expr *expr = lq_given_expr(b, &wrapped);

    if (expr && lq_build_ok(b, lq_expr_refs(expr, LQ_REF_ANY, &refs, &b->error))) {
        if (lq_names_has(&refs, whole) && b->release >= LQ_RELEASE(25, 7))
            lq_refuse(b, given, "it refers to itself; write $(requirements) for its earlier value");
        lq_buf_text(&b->work, b->work.len > 0 ? " && " : "");
        lq_expr_print(&b->work, expr, LQ_SYNTAX_OLD);
    }
    free(refs.items);
}

void lq_step_head(lq_builder *b)
{
    lq_given own = lq_given_for(b, "requirements");
    lq_given site = lq_given_for_universe(b, "APPEND_REQ_VANILLA", "APPEND_REQUIREMENTS");

    if (is_hand_written(b)) {
        if (own.text.ptr)
            lq_warn(b, &own, "ignored, since +Requirements replaces it");
        return;
    }
    add_to_head(b, &own);
    add_to_head(b, &site);
    lq_set_string(b, HEAD, lq_build_take(b, &b->work));
}

static void add_scheme(lq_builder *b, lq_strs *schemes, const lq_strs *provided, lq_str name)
{
    lq_str scheme = lq_url_scheme(name);

    if (scheme.ptr && !lq_strs_has(provided, scheme, true) && !lq_strs_has(schemes, scheme, true))
        lq_strs_add(b, schemes, scheme);
}

/* Plugins are listed as `SCHEME,SCHEME = FILE; ...`. */
static lq_strs provided_schemes(lq_builder *b)
{
    lq_strs plugins = lq_strs_split(b, lq_job_string(b, "TransferPlugins"), ";"), lists = { 0 };
    lq_str list;

    for (size_t i = 0; i < plugins.count; i++)
        if (lq_str_cut(&plugins.items[i], '=', &list))
            lq_strs_add(b, &lists, list);
    return lq_strs_split(b, lq_strs_join(b, &lists, ","), "," LQ_SPACES);
}

lq_strs lq_job_schemes(lq_builder *b)
{
    lq_strs provided = provided_schemes(b), schemes = { 0 };
    lq_strs inputs = lq_strs_split(b, lq_job_string(b, "TransferInput"), ",");
    lq_strs remaps = lq_strs_split(b, lq_job_string(b, "TransferOutputRemaps"), ";");
    lq_str name;

    for (size_t i = 0; i < inputs.count; i++)
        add_scheme(b, &schemes, &provided, inputs.items[i]);
    if (schemes.count > 0 && lq_given_setting(b, "PROTECTED_URL_TRANSFER_MAPFILE").text.ptr)
        b->unsupported = "the site's queues for protected URLs";
    add_scheme(b, &schemes, &provided, lq_job_string(b, "OutputDestination"));
    for (size_t i = 0; i < remaps.count; i++)
        if (lq_str_cut(&remaps.items[i], '=', &name))
            add_scheme(b, &schemes, &provided, lq_str_trim(remaps.items[i]));
    lq_strs_sort(&schemes);
    return schemes;
}

void lq_step_schemes(lq_builder *b)
{
    lq_strs schemes = lq_job_schemes(b);

    lq_set_string(b, SCHEMES, lq_strs_join(b, &schemes, ","));
}

/* 11.2 becomes 11002. False if the job asks for no version. */
static bool set_cuda_version(lq_builder *b)
{
    lq_str text = lq_job_string(b, "CUDAVersion");
    lq_given about = lq_about(b, "cuda_version");
    char *end;

    if (!text.ptr)
        return false;

    long major = strtol(text.ptr, &end, 10);
    bool dotted = end[0] == '.' && end[1] != '\0';
    long minor = dotted ? strtol(end + 1, &end, 10) : 0;

    if (end == text.ptr || *end || major < 0 || major > INT32_MAX / 1000 || minor < 0)
        lq_refuse(b, &about, "'%s' is not a version such as 12 or 12.1", text.ptr);
    else
        lq_set_int(b, "CUDAVersion", major >= 1000 && !dotted ? major : major * 1000 + minor % 100);
    return true;
}

static void set_schedd_interval(lq_builder *b)
{
    lq_given interval = lq_given_setting(b, "SCHEDD_INTERVAL");

    if (!lq_job_get(b, "ScheddInterval"))
        lq_set_given(b, "ScheddInterval", LQ_FORM_EXPR, &interval);
    lq_set_default(b, "ScheddInterval", (lq_value){ LQ_INT, .integer = SCHEDD_INTERVAL });
}

static void set_schemes(lq_builder *b, lq_str schemes)
{
    lq_given about = lq_about(b, "transfer_input_files");

    if ((lq_list_has(schemes, LQ_STR("s3")) || lq_list_has(schemes, LQ_STR("gs"))) &&
        lq_site_allows(b, "SIGN_S3_URLS", true) &&
        (!lq_job_get(b, "EC2AccessKeyId") || !lq_job_get(b, "EC2SecretAccessKey")))
        lq_refuse(b, &about, "s3 and gs URLs need aws_access_key_id_file and aws_secret_access_key_file");
    lq_set_string(b, "WantTransferPluginMethods", schemes);
}

static lq_str generate(lq_builder *b, lq_str head)
{
    lq_recipe recipe = { .head = head,
                         .release = b->release,
                         .arch = lq_given_setting(b, "ARCH").text,
                         .opsys = lq_given_setting(b, "OPSYS").text,
                         .schemes = lq_job_string(b, SCHEMES),
                         .docker = b->docker,
                         .container = b->container,
                         .deferred = lq_job_is_deferred(b),
                         .cuda = set_cuda_version(b),
                         .custom_resources =
                             lq_site_allows(b, "SUBMIT_GENERATE_CUSTOM_RESOURCE_REQUIREMENTS", true) };
    bool needs_plugins = false;
    lq_derivation notes;
    lq_view view;

    if (recipe.deferred)
        set_schedd_interval(b);
    /* Even a request that this job lacks: a later one may have it. */
    for (size_t i = 0; i < b->slots.count; i++)
        if (lq_str_has_caseprefix(lq_name_str(b->slots.items[i]->name), LQ_STR("Request")))
            lq_job_watch(b, lq_name_str(b->slots.items[i]->name));
    if (lq_job_view_open(b, &view, &notes)) {
        lq_build_ok(b, lq_requirements_generate(&view, &recipe, &b->work, &needs_plugins, &b->error));
        lq_job_view_close(b, &view);
    }
    if (needs_plugins)
        set_schemes(b, recipe.schemes);
    return lq_build_take(b, &b->work);
}

void lq_step_requirements(lq_builder *b)
{
    lq_str head = lq_job_string(b, HEAD);

    if (is_hand_written(b) || !head.ptr)
        return;
    if (b->universe != LQ_UNIVERSE_GRID ||
        (lq_is_word(lq_grid_type(b), "condor") && b->release >= LQ_RELEASE(23, 4) &&
         lq_site_allows(b, "SUBMIT_GENERATE_CONDOR_C_REQUIREMENTS", true)))
        head = generate(b, head);
    lq_set_formula(b, "Requirements", head.len > 0 ? head : LQ_STR("true"));
}
