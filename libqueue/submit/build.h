/*
 * What the steps of a builder work with. A step reads keywords, settings and attributes through these
 * functions alone, which is how the builder knows when a later job can do without running it again.
 *
 * Failure is sticky: after the first, every value is absent and nothing is set, so steps need not check.
 */
#ifndef SUBMIT_BUILD_H
#define SUBMIT_BUILD_H

#include "job/generate.h"
#include "submit/builder.h"
#include "submit/kw_table.h"

#define LQ_NULL_FILE "/dev/null"
#define LQ_NODE_MARK "#pArAlLeLnOdE#" /* where each node of a parallel job puts its number */
#define LQ_SPACES " \t\r\n"

/* One value of an attribute. Where the serials agree, so do the values. */
typedef struct {
    const lq_name *name;
    lq_str text;
    lq_value literal; /* of type LQ_ERROR for a formula */
    uint64_t serial;
    const lq_attr *attr; /* the same in the builder's store, if `store_serial` is that store's */
    uint64_t store_serial;
} lq_cell;

/* An attribute that some step has asked about. Those that start with a dot only pass facts between steps. */
typedef struct {
    const lq_name *name;
    lq_cell *first; /* the cluster's value, which the slot owns; or NULL */
    lq_cell *now;
    uint64_t seen_in; /* the last run of a step that read or wrote it */
} lq_slot;

typedef struct {
    lq_slot *slot;
    lq_cell *cell;   /* that was written; NULL for a read */
    uint64_t serial; /* that was read; 0 if there was no value */
    bool roughly;    /* any whole number above 1 would have done as well as another */
} lq_access;

typedef void lq_step_run(lq_builder *b);

typedef struct {
    lq_step_run *run;
    const void *subject; /* for a step that is planned once for each keyword or line */
    bool repeatable;     /* it would do the same again, if it read the same attributes */
    struct {
        lq_access *items;
        size_t count, cap;
    } log;
    lq_arena cells;
} lq_step;

/* The value of a line for this job. */
typedef struct {
    lq_str text;               /* NUL-terminated; ptr is NULL if there is no line, or it is empty */
    const lq_definition *line; /* NULL for a setting of the site */
    const char *setting;
} lq_given;

typedef struct {
    lq_str *items;
    size_t count, cap;
} lq_strs;

struct lq_builder {
    lq_site site;
    lq_description *description;
    lq_builder_options options;
    int release;
    int64_t time;
    char *folder; /* the current one */

    lq_job_id id;
    bool has_cluster;
    lq_universe universe;
    bool docker, container;
    const char *unsupported;

    struct lq_keyword_state {
        lq_definition *line;
        bool in_first; /* the cluster's first job had a value */
    } * keywords;      /* by place in lq_keywords */
    struct {
        lq_definition **items;
        size_t count, cap;
    } lines; /* sorted by key */
    struct {
        lq_step *items;
        size_t count, cap;
    } steps;
    bool planned;
    lq_step *step;

    lq_table slot_index;
    struct {
        lq_slot **items;
        size_t count, cap;
    } slots; /* sorted by name */
    uint64_t serial, run;
    lq_store *store;
    uint64_t store_serial;
    size_t store_uses;

    struct lq_file_facts *files;
    lq_table warned;
    lq_arena lasting, scratch; /* for the builder's life, and for one job */
    lq_buf work, value;        /* `work` is a step's to use, and to leave empty */
    lq_lines_of_job result;
    bool failed;
    lq_error error;
};

/* Find the line of each keyword. */
void lq_builder_index(lq_builder *b);

/* builder_input.c: lines, settings and messages */

/* False, and the builder fails for lack of memory, unless `ok`. */
static inline bool lq_build_have(lq_builder *b, bool ok)
{
    if (!ok && !b->failed)
        lq_fail_memory(&b->error);
    b->failed |= !ok;
    return ok;
}

/* False, and the builder fails, if a call that was given &b->error did. */
static inline bool lq_build_ok(lq_builder *b, int rc)
{
    b->failed |= rc < 0;
    return rc >= 0;
}

/* Copies that last until the next job. The second empties the buffer. */
lq_str lq_build_copy(lq_builder *b, lq_str text);
lq_str lq_build_take(lq_builder *b, lq_buf *text);
lq_str lq_build_format(lq_builder *b, const char *format, ...) LQ_PRINTF(2, 3);

lq_given lq_given_line(lq_builder *b, lq_definition *line);
lq_given lq_given_key(lq_builder *b, lq_str key);
lq_given lq_given_keyword(lq_builder *b, const lq_keyword *keyword);
/* By the keyword's name in the table. */
lq_given lq_given_for(lq_builder *b, const char *name);
lq_given lq_given_setting(lq_builder *b, const char *name);
bool lq_site_allows(lq_builder *b, const char *setting, bool otherwise);

bool lq_given_bool(lq_builder *b, const lq_given *given, bool otherwise);
int64_t lq_given_int(lq_builder *b, const lq_given *given, int64_t otherwise);
bool lq_keyword_is_true(lq_builder *b, const char *name);
/* The tree lasts until the next job. NULL if it is absent or refused. */
const lq_expr *lq_given_expr(lq_builder *b, const lq_given *given);
lq_str lq_unquoted(lq_str text);

/* Messages start with the place and the key of `about`, which may be NULL. */
void lq_refuse(lq_builder *b, const lq_given *about, const char *format, ...) LQ_PRINTF(3, 4);
/* Once for each line and format. */
void lq_warn(lq_builder *b, const lq_given *about, const char *format, ...) LQ_PRINTF(3, 4);
/* For messages about a keyword whose value is not at hand. */
lq_given lq_about(lq_builder *b, const char *name);

/* Lists that last until the next job. Items are trimmed, and empty ones left out. */
void lq_strs_add(lq_builder *b, lq_strs *list, lq_str item);
lq_strs lq_strs_split(lq_builder *b, lq_str text, const char *separators);
bool lq_strs_has(const lq_strs *list, lq_str item, bool any_case);
/* Without regard to case. */
void lq_strs_sort(lq_strs *list);
lq_str lq_strs_join(lq_builder *b, const lq_strs *list, const char *separator);

/* builder_ad.c: the job's attributes */

void lq_set_value(lq_builder *b, const char *name, lq_value literal);
void lq_set_string(lq_builder *b, const char *name, lq_str text);
void lq_set_int(lq_builder *b, const char *name, int64_t number);
void lq_set_bool(lq_builder *b, const char *name, bool value);
void lq_set_expr(lq_builder *b, const char *name, const lq_expr *expr);
/* The text must be as HTCondor prints it. */
void lq_set_formula(lq_builder *b, const char *name, lq_str text);

const lq_cell *lq_job_get(lq_builder *b, const char *name);
/* Note a read for which one whole number above 1 is as good as another. */
void lq_job_watch(lq_builder *b, lq_str name);
bool lq_job_bool(lq_builder *b, const char *name, bool otherwise);
int64_t lq_job_int(lq_builder *b, const char *name, int64_t otherwise);
/* NUL-terminated; ptr is NULL unless the value is a string. */
lq_str lq_job_string(lq_builder *b, const char *name);
/* The job so far, for the rules of job/. Closing it notes what they read. */
bool lq_job_view_open(lq_builder *b, lq_view *view, lq_derivation *notes);
void lq_job_view_close(lq_builder *b, lq_view *view);

lq_slot *lq_slot_of(lq_builder *b, lq_str name);
void lq_step_take(lq_builder *b, lq_step *step);
/* Make this job's values the cluster's. */
void lq_job_keep(lq_builder *b);
void lq_slots_free(lq_builder *b);

/* kw_files.c */

/* Relative to the job's initial directory. */
lq_str lq_job_path(lq_builder *b, lq_str name);
lq_str lq_path_in(lq_builder *b, lq_str folder, lq_str name);
lq_str lq_base_name(lq_str path);
/* The last word of its scheme; ptr is NULL if it is no URL. */
lq_str lq_url_scheme(lq_str text);
/* Of a file or a whole folder; 0 for a URL or what is not there. */
int64_t lq_file_kib(lq_builder *b, lq_str name);
void lq_add_folder_entries(lq_builder *b, lq_strs *names, lq_str folder);
void lq_check_folder(lq_builder *b, const lq_given *about, lq_str path);
void lq_check_program(lq_builder *b, const lq_given *about, lq_str path);
void lq_check_input(lq_builder *b, const lq_given *about, lq_str name);
void lq_check_output(lq_builder *b, const lq_given *about, lq_str name);
void lq_files_free(lq_builder *b);

/* kw_forms.c */

void lq_set_given(lq_builder *b, const char *attr, lq_form form, const lq_given *given);
/* False if the keyword has no value. */
bool lq_set_keyword(lq_builder *b, const char *name);
/* Those that SUBMIT_ATTRS names, with or without a plus. */
void lq_set_site_attributes(lq_builder *b, bool forced);
/* False unless the text is a number, with or without a unit. The form is LQ_FORM_MIB or LQ_FORM_KIB. */
bool lq_size_of(lq_builder *b, lq_str text, lq_form form, int64_t *size);
/* The same, and a size without a unit is warned of or refused. */
bool lq_request_size(lq_builder *b, const lq_given *about, lq_str text, lq_form form, int64_t *size);

/* kw_checks.c */

/* Refuse, or warn of, a request that is most likely a slip for a standard one. */
/* Warn of a standard request that is negative, or a word that names nothing. */
void lq_check_amount(lq_builder *b, const lq_given *given);
void lq_check_request(lq_builder *b, const lq_given *about, lq_str attr);
void lq_check_forced(lq_builder *b, const lq_given *about, lq_str attr);

/* The steps, by file. builder.c has their order. */
lq_step_run lq_step_keyword, lq_step_extended, lq_step_forced, lq_step_site_forced;
lq_step_run lq_step_origin, lq_step_universe, lq_step_folder, lq_step_executable, lq_step_parallel,
    lq_step_status, lq_step_image_size, lq_step_defaults, lq_step_number, lq_step_jobset;
lq_step_run lq_step_arguments, lq_step_java_arguments, lq_step_tool_arguments, lq_step_environment;
lq_step_run lq_step_images, lq_step_services;
lq_step_run lq_step_input, lq_step_output, lq_step_error, lq_step_transfer_mode, lq_step_inputs,
    lq_step_shared_inputs, lq_step_outputs, lq_step_spool;
lq_step_run lq_step_rank, lq_step_policy, lq_step_retries, lq_step_deferral, lq_step_limits,
    lq_step_accounting;
lq_step_run lq_step_eviction, lq_step_cpus, lq_step_gpus, lq_step_memory, lq_step_disk, lq_step_resource;
lq_step_run lq_step_grid;
lq_step_run lq_step_proxy, lq_step_scitokens, lq_step_oauth;
lq_step_run lq_step_gpu_filter, lq_step_head, lq_step_schemes, lq_step_requirements;
lq_step_run lq_step_mistakes;

/* Unless the job has the attribute. */
void lq_set_default(lq_builder *b, const char *name, lq_value literal);
/* A size that replaces the measured one. False if the keyword has no value. */
bool lq_set_measure(lq_builder *b, const char *keyword, const char *attr);
/* The first setting for vanilla jobs, if it is set; otherwise the second. */
lq_given lq_given_for_universe(lq_builder *b, const char *vanilla, const char *general);
bool lq_job_is_deferred(lq_builder *b);
/* Those of its URLs for which the slot needs a plugin. */
lq_strs lq_job_schemes(lq_builder *b);
/* The first word of GridResource; empty outside the grid universe. */
lq_str lq_grid_type(lq_builder *b);
bool lq_is_cloud_job(lq_builder *b);
/* Add a container's image to the inputs, if it is to be sent as one. False if it is not sent at all. */
bool lq_add_image(lq_builder *b, lq_strs *inputs);

#endif
