/*
 * A factory's digest: the lines that the schedd needs to make each job from the cluster's ad. Everything that
 * is known now is expanded, since the schedd has neither our environment nor our files.
 */
#include <inttypes.h>

#include "submit/builder.h"
#include "submit/submission.h"

typedef struct {
    lq_buf *out;
    lq_description *description;
    const lq_job_lines *cluster;
    lq_str folder;
    lq_buf value;
    lq_buf pending; /* all values that the schedd will expand further */
} writer;

/* The cluster's ad has the last word on these. */
static bool is_left_out(lq_str key)
{
    return lq_list_has(LQ_STR("getenv get_env requirements on_evict_checks TransformOnEvict FACTORY.Iwd "
                              "FACTORY.Requirements"),
                       key) ||
           lq_str_has_caseprefix(key, LQ_STR("transform_body_")) ||
           lq_str_has_caseprefix(key, LQ_STR("TransformBody_"));
}

/* The schedd has another working folder. */
static bool is_relative_path(const writer *w, lq_str key, lq_str value, bool varies)
{
    bool is_folder = lq_list_has(LQ_STR("initialdir initial_dir Iwd job_iwd"), key);

    if (!is_folder && (varies || !lq_list_has(LQ_STR("executable Cmd"), key) ||
                       lq_job_lines_find(w->cluster, "GridResource")))
        return false;
    return value.len > 0 && value.ptr[0] != '/' && !strstr(value.ptr, "$$(") && !strstr(value.ptr, "://") &&
           !(varies && value.ptr[0] == '$');
}

/* An empty reference keeps a line from being read as a comment, a block's end or continued. */
static void add_guarded(lq_buf *out, lq_str line)
{
    static const char nothing[] = "$(FACTORY.Nothing)";
    lq_str inner = lq_str_trim(line);

    if (inner.len > 0 && inner.ptr[0] == '@')
        lq_buf_text(out, nothing);
    lq_buf_str(out, line);
    if (inner.len > 0 && inner.ptr[inner.len - 1] == '\\')
        lq_buf_text(out, nothing);
    lq_buf_char(out, '\n');
}

static void add_line(lq_buf *out, lq_str key, lq_str folder, lq_str value)
{
    bool is_block = memchr(value.ptr, '\n', value.len) != NULL;
    lq_str line;

    lq_buf_str(out, key);
    lq_buf_text(out, is_block ? " @=end\n" : "=");
    lq_buf_str(out, folder);
    lq_buf_repeat(out, '/', folder.len > 0);
    while (lq_str_cut(&value, '\n', &line))
        add_guarded(out, line);
    add_guarded(out, line);
    lq_buf_text(out, is_block ? "@end\n" : "");
}

/* Put its value in w->value. 1 if some of it is left for the schedd to expand, else 0 or -1. */
static int expand(writer *w, const lq_definition *definition, lq_error *err)
{
    lq_macros *macros = lq_description_macros(w->description);

    w->value.len = 0;
    lq_macros_refuel(macros);

    int rc = lq_macros_expand_partly(macros, lq_description_raw(definition), LQ_DREW_LIVE | LQ_DREW_CHANCE,
                                     &w->value, err);

    return rc < 0 ? lq_place_fail(definition->place, err) : rc;
}

static int gather(writer *w, const lq_definition *definition, lq_error *err)
{
    int varies = expand(w, definition, err);

    if (varies > 0)
        lq_buf_printf(&w->pending, "%s\n", lq_buf_cstr(&w->value));
    if (varies > 0 && lq_is_word(definition->key, "requirements"))
        lq_macros_warn(lq_description_macros(w->description), definition->place,
                       "a factory gives all jobs the requirements of the first");
    return varies < 0 ? -1 : lq_buf_check(&w->pending, err);
}

/* As in $CHOICE(Step, KEY) or $(Item:$(KEY)). */
static bool is_named(lq_str pending, lq_str key)
{
    lq_str inside, word;

    while (lq_str_cut(&pending, '(', &inside)) {
        inside = lq_str_upto(pending, strcspn(pending.ptr, "()\n"));
        while (lq_str_next_item(&inside, ",: \t", &word))
            if (lq_str_casecmp(word, key) == 0)
                return true;
    }
    return false;
}

static int add_definition(writer *w, const lq_definition *definition, lq_error *err)
{
    int varies = expand(w, definition, err);
    lq_str key = definition->key, value = lq_buf_view(&w->value);
    bool is_prunable = lq_key_is_prunable(key) || lq_str_has_caseprefix(key, LQ_STR("MY."));

    if (varies < 0)
        return -1;
    if (!is_left_out(key) && (varies || !is_prunable || is_named(lq_buf_view(&w->pending), key)))
        add_line(w->out, key, is_relative_path(w, key, value, varies) ? w->folder : LQ_STR(""), value);
    return 0;
}

static void add_queue_statement(lq_buf *out, const lq_batch *batch)
{
    lq_buf_printf(out, "\nQueue %" PRId64 " ", batch->copies);
    if (batch->source == LQ_ITEMS_NONE)
        return;
    for (size_t i = 0; i < batch->variables.count; i++)
        lq_buf_printf(out, "%s%.*s", i > 0 ? "," : "", LQ_STR_ARG(batch->variables.items[i]));
    lq_buf_text(out, " from ");
    if (batch->start > 0 || batch->end < batch->rows.count || batch->step > 1)
        lq_buf_printf(out, "[%" PRId64 ":%" PRId64 ":%" PRId64 "] ", batch->start, batch->end, batch->step);
}

int lq_digest_write(lq_buf *out, lq_description *description, const lq_batch *batch,
                    const lq_job_lines *cluster, lq_error *err)
{
    const lq_definition *definition;
    lq_macro *folder;
    int rc = lq_macros_find(lq_description_macros(description), LQ_STR("FACTORY.Iwd"), &folder, err);
    writer w = { out, description, cluster, folder->value };
    const char *topping = lq_job_lines_find(cluster, "WantContainer") ? "container"
                          : lq_job_lines_find(cluster, "WantDocker")  ? "docker"
                                                                      : NULL;

    if (topping)
        lq_buf_printf(out, "Universe=%s\n", topping);
    lq_buf_text(out, "FACTORY.Requirements=MY.Requirements\n");
    add_line(out, LQ_STR("FACTORY.Iwd"), LQ_STR(""), w.folder);
    for (size_t i = 0; rc == 0 && (definition = lq_description_at(description, i)); i++)
        rc = definition->is_item ? 0 : gather(&w, definition, err);
    for (size_t i = 0; rc == 0 && (definition = lq_description_at(description, i)); i++)
        if (!definition->is_item && !(topping && lq_is_word(definition->key, "universe")))
            rc = add_definition(&w, definition, err);
    add_queue_statement(out, batch);
    lq_buf_free(&w.value);
    lq_buf_free(&w.pending);
    return rc < 0 ? -1 : lq_buf_check(out, err);
}

int lq_digest_add_row(void *context, lq_buf *out, lq_error *err)
{
    lq_batch *batch = context;
    lq_str row, fields[LQ_MAX_VARIABLES];

    if (lq_rows_next(&batch->rows, &row, err) < 0)
        return -1;
    lq_batch_split(batch, row, fields, batch->variables.count);
    for (size_t i = 0; i < batch->variables.count; i++) {
        lq_buf_str(out, fields[i]);
        lq_buf_char(out, i + 1 < batch->variables.count ? LQ_UNIT_SEPARATOR : '\n');
    }
    return lq_buf_check(out, err);
}
