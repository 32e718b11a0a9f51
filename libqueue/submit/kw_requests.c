/* Requests for resources, and how they grow when a job is evicted for using more. */
#include <stdlib.h>

#include "job/request.h"
#include "submit/build.h"

#define NEXT_LINE "\x1e" /* in the body of a transform */

typedef struct {
    const char *keyword, *attr, *setting;
    lq_form form;
    const char *old_default; /* before 25.2 */
    const char *retry, *increase, *most;
    int vacate_subcode;
} resource;

static const resource cpus = { "request_cpus", "RequestCpus", "JOB_DEFAULT_REQUESTCPUS", LQ_FORM_REQUEST };
static const resource gpus = { "request_gpus", "RequestGPUs", "JOB_DEFAULT_REQUESTGPUS", LQ_FORM_REQUEST };
static const resource disk = { "request_disk", "RequestDisk",        "JOB_DEFAULT_REQUESTDISK", LQ_FORM_KIB,
                               "DiskUsage",    "retry_request_disk", .vacate_subcode = 104 };
static const resource memory = {
    "request_memory",
    "RequestMemory",
    "JOB_DEFAULT_REQUESTMEMORY",
    LQ_FORM_MIB,
    .old_default = "ifthenelse(MemoryUsage =!= undefined,MemoryUsage,(ImageSize + 1023) / 1024)",
    .retry = "retry_request_memory",
    .increase = "retry_request_memory_increase",
    .most = "retry_request_memory_max",
    .vacate_subcode = 102
};

static lq_str printed(lq_builder *b, const lq_expr *expr)
{
    if (expr)
        lq_expr_print(&b->work, expr, LQ_SYNTAX_OLD);
    return lq_build_take(b, &b->work);
}

/* Rising sizes, of which the last may be a formula. */
static lq_strs read_sizes(lq_builder *b, const resource *r, lq_given given, bool *ends_in_formula)
{
    lq_strs sizes = { 0 };
    int64_t size, last = 0;

    *ends_in_formula = false;
    while (lq_str_trim(given.text).len > 0) {
        lq_str rest = given.text, item;
        bool more = lq_str_cut(&rest, ',', &item);

        if (!lq_request_size(b, &given, item, r->form, &size)) {
            lq_strs_add(b, &sizes, printed(b, lq_given_expr(b, &given)));
            *ends_in_formula = true;
            break;
        }
        if (size <= last && sizes.count > 0)
            lq_refuse(b, &given, "each size must be larger than the one before");
        lq_strs_add(b, &sizes, lq_build_format(b, "%lld", (long long)(last = size)));
        given.text = more ? rest : LQ_STR("");
    }
    return sizes;
}

/* The formula for the next request. */
static lq_given read_increase(lq_builder *b, const resource *r, lq_given given)
{
    const lq_name *request = lq_name_of(lq_str_of(r->attr));
    const lq_expr *expr;
    lq_names refs = { 0 };
    int64_t size = 0;

    if (lq_request_size(b, &given, given.text, r->form, &size))
        given.text = lq_build_format(b, "%s + %lld", r->attr, (long long)size);
    else if (lq_build_have(b, request) && (expr = lq_given_expr(b, &given)) &&
             lq_build_ok(b, lq_expr_refs(expr, LQ_REF_BARE | LQ_REF_MY, &refs, &b->error)))
        size = lq_names_has(&refs, request);
    if (size <= 0)
        lq_refuse(b, &given, "it must be a size above 0, or a formula that refers to %s", r->attr);
    free(refs.items);
    return given;
}

static lq_str increase_body(lq_builder *b, const resource *r, const lq_given *increase, const lq_strs *most)
{
    lq_given next = read_increase(b, r, *increase);
    const lq_expr *expr = lq_given_expr(b, &next);
    lq_value value = { LQ_UNDEFINED };
    lq_derivation notes;
    lq_view view;

    if (most->count > 0) {
        lq_set_formula(b, lq_build_format(b, "Max%s", r->attr).ptr, most->items[0]);
        lq_set_expr(b, lq_build_format(b, "Next%s", r->attr).ptr, expr);
        return lq_build_format(b, "EVALSET %s MIN({Next%s, Max%s})", r->attr, r->attr, r->attr);
    }
    if (expr && lq_job_view_open(b, &view, &notes)) {
        value = lq_view_eval(&view, expr);
        lq_job_view_close(b, &view);
    }
    if (value.type == LQ_REAL && value.real > 0 && value.real < 1e18)
        value = (lq_value){ LQ_INT, .integer = (int64_t)value.real };
    if (value.type != LQ_INT)
        lq_refuse(b, increase, "without %s, it must have a value when the job is submitted", r->most);
    return lq_build_format(b, "SET %s %lld", r->attr, value.type == LQ_INT ? (long long)value.integer : 0);
}

static lq_str list_body(lq_builder *b, const char *attr, const lq_strs *sizes)
{
    const char *list = lq_build_format(b, "Retry%s", attr).ptr;

    lq_set_formula(b, list, lq_build_format(b, "{ %s }", lq_strs_join(b, sizes, ",").ptr));
    return lq_build_format(
        b, "EVALSET %s %s[%sIndex?:0]" NEXT_LINE "EVALSET %sIndex MIN({size(%s)-1, (%sIndex?:0)+1})", attr,
        list, list, list, list, list);
}

static void set_retries(lq_builder *b, const resource *r, const lq_given *given, const lq_given *increase)
{
    bool formula;
    lq_strs sizes = read_sizes(b, r, *given, &formula);
    lq_str body;

    if (sizes.count > 1)
        body = list_body(b, r->attr, &sizes);
    else if (increase && increase->text.ptr)
        body = increase_body(b, r, increase, &sizes);
    else if (sizes.count == 1)
        body = lq_build_format(b, "%s %s %s", formula ? "EVALSET" : "SET", r->attr, sizes.items[0].ptr);
    else
        return;

    lq_str when = lq_given_setting(b, lq_build_format(b, "ON_EVICT_CHECK_%s_REQUIREMENTS", r->attr).ptr).text;
    lq_strs checks = lq_strs_split(b, lq_job_string(b, "TransformOnEvict"), "," LQ_SPACES);

    if (!when.ptr)
        when = lq_build_format(
            b, "(VacateReasonCode==21 || VacateReasonCode == 34) && VacateReasonSubCode == %d",
            r->vacate_subcode);
    lq_set_string(b, lq_build_format(b, "TransformBody_%s", r->attr).ptr,
                  lq_build_format(b, "REQUIREMENTS %s" NEXT_LINE "%s", when.ptr, body.ptr));
    if (!lq_strs_has(&checks, lq_str_of(r->attr), true))
        lq_strs_add(b, &checks, lq_str_of(r->attr));
    lq_set_string(b, "TransformOnEvict", lq_strs_join(b, &checks, " "));
}

static void set_retry_keywords(lq_builder *b, const resource *r)
{
    lq_given sizes = lq_given_for(b, r->retry);

    if (sizes.text.ptr) {
        set_retries(b, r, &sizes, NULL);
    } else if (r->increase) {
        lq_given most = lq_given_for(b, r->most), increase = lq_given_for(b, r->increase);

        set_retries(b, r, &most, &increase);
    }
}

static lq_given default_request(lq_builder *b, const resource *r)
{
    if (lq_job_get(b, r->attr) || lq_is_word(lq_grid_type(b), "batch"))
        return (lq_given){ 0 };

    lq_given given = lq_given_setting(b, r->setting);

    if (r->old_default && b->release < LQ_RELEASE(25, 2) && lq_config_is_default(b->site.config, r->setting))
        given.text = lq_str_of(r->old_default);
    return given;
}

static void set_request(lq_builder *b, const resource *r)
{
    lq_given given = lq_given_for(b, r->keyword);
    lq_str first;
    int64_t size;

    if (given.text.ptr)
        lq_check_amount(b, &given);
    else
        given = default_request(b, r);
    if (!given.text.ptr)
        return;

    lq_given later = given;
    bool retries = r->retry && lq_keyword_find(lq_str_of(r->retry), false)->since <= b->release;
    bool listed = lq_str_cut(&later.text, ',', &first);

    if (!retries || !lq_request_size(b, &given, first, r->form, &size)) {
        lq_set_given(b, r->attr, r->form, &given);
        return;
    }
    lq_set_int(b, r->attr, size);
    if (listed && later.text.len > 0)
        set_retries(b, r, &later, NULL);
    else
        set_retry_keywords(b, r);
}

void lq_step_cpus(lq_builder *b)
{
    set_request(b, &cpus);
}

void lq_step_gpus(lq_builder *b)
{
    set_request(b, &gpus);
}

void lq_step_disk(lq_builder *b)
{
    set_request(b, &disk);
}

void lq_step_memory(lq_builder *b)
{
    set_request(b, &memory);
}

void lq_step_resource(lq_builder *b)
{
    lq_given given = lq_given_line(b, (lq_definition *)b->step->subject);

    lq_request_spelling(&b->work, given.line->key);

    lq_str attr = lq_build_take(b, &b->work), tag;

    if (!lq_request_tag(attr, &tag))
        lq_refuse(
            b, &given,
            "a resource's name has only letters, digits and underscores, starts with a letter, and is not "
            "a reserved word such as true");
    lq_check_request(b, &given, attr);
    /* Requirements must watch for it even while it is empty. */
    lq_slot_of(b, attr);
    /* HTCondor makes no resources of these slips. */
    if (!lq_list_has(LQ_STR("request_cpu request_gpu request_gpu_memory request_gpus_memory"),
                     given.line->key))
        lq_set_given(b, attr.ptr, LQ_FORM_EXPR, &given);
}

/* The user's own transforms, each in a line transform_body_NAME. */
void lq_step_eviction(lq_builder *b)
{
    lq_given given = lq_given_for(b, "on_evict_checks");
    lq_strs names = lq_strs_split(b, given.text, "," LQ_SPACES), found = { 0 };

    for (size_t i = 0; i < names.count; i++) {
        lq_str attr = lq_build_format(b, "TransformBody_%.*s", LQ_STR_ARG(names.items[i]));
        lq_definition *body = lq_description_find(
            b->description, lq_build_format(b, "transform_body_%.*s", LQ_STR_ARG(names.items[i])));

        if (!body && !(body = lq_description_find(b->description, attr))) {
            lq_warn(b, &given, "there is no transform_body_%.*s", LQ_STR_ARG(names.items[i]));
            continue;
        }
        if (!b->failed)
            lq_build_ok(b, lq_description_expand_defined(b->description, body, &b->work, &b->error));
        b->step->repeatable = false;

        lq_strs lines = lq_strs_split(b, lq_build_take(b, &b->work), "\n"), kept = { 0 };

        for (size_t k = 0; k < lines.count; k++)
            if (lines.items[k].ptr[0] != '#')
                lq_strs_add(b, &kept, lines.items[k]);
        lq_set_string(b, attr.ptr, lq_strs_join(b, &kept, NEXT_LINE));
        lq_strs_add(b, &found, names.items[i]);
    }
    if (given.text.ptr)
        lq_set_string(b, "TransformOnEvict", lq_strs_join(b, &found, " "));
}
