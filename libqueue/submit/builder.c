/* Which steps make a job, and in what order. */
#include <errno.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "job/request.h"
#include "submit/build.h"

static const char newest[] = "$CondorVersion: 25.14.1 2026-10-16 BuildID: htq $";

enum { MOST_REQUESTS = 1000 };

typedef enum { ONCE, EACH_KEYWORD, EACH_RESOURCE, EACH_EXTENDED, EACH_FORCED } repetition;

/* A later step sees, and may replace, what an earlier one set. */
static const struct stage {
    lq_step_run *run;
    repetition repeat;
    lq_audience audience;
} stages[] = {
    { lq_step_origin },
    { lq_step_universe },
    { lq_step_folder },
    { lq_step_keyword, EACH_KEYWORD, LQ_FOR_GRID },
    { lq_step_images },
    { lq_step_executable },
    { lq_step_arguments },
    { lq_step_grid },
    { lq_step_java_arguments },
    { lq_step_parallel },
    { lq_step_environment },
    { lq_step_status },
    { lq_step_input },
    { lq_step_output },
    { lq_step_error },
    { lq_step_proxy },
    { lq_step_scitokens },
    { lq_step_oauth },
    { lq_step_rank },
    { lq_step_policy },
    { lq_step_retries },
    { lq_step_eviction },
    { lq_step_services },
    { lq_step_resource, EACH_RESOURCE },
    { lq_step_cpus },
    { lq_step_gpus },
    { lq_step_keyword, EACH_KEYWORD, LQ_FOR_GPUS },
    { lq_step_disk },
    { lq_step_memory },
    { lq_step_limits },
    { lq_step_accounting },
    { lq_step_keyword, EACH_KEYWORD, LQ_FOR_ALL },
    { lq_step_keyword, EACH_KEYWORD, LQ_FOR_TOOL },
    { lq_step_tool_arguments },
    { lq_step_extended, EACH_EXTENDED },
    { lq_step_deferral },
    { lq_step_image_size },
    { lq_step_transfer_mode },
    { lq_step_inputs },
    { lq_step_shared_inputs },
    { lq_step_outputs },
    { lq_step_spool },
    { lq_step_defaults },
    { lq_step_mistakes },
    { lq_step_site_forced },
    { lq_step_forced, EACH_FORCED },
    { lq_step_number },
    { lq_step_jobset },
    { lq_step_gpu_filter },
    { lq_step_head },
    { lq_step_schemes },
    { lq_step_requirements },
};

lq_builder *lq_builder_new(const lq_site *site, lq_description *description,
                           const lq_builder_options *options, lq_error *err)
{
    lq_builder *b = calloc(1, sizeof *b);

    if (!b || !(b->keywords = calloc(lq_keyword_count, sizeof *b->keywords))) {
        free(b);
        lq_fail_memory(err);
        return NULL;
    }
    b->site = *site;
    b->site.version = site->version ? site->version : newest;
    b->release = lq_release_of(b->site.version);
    b->description = description;
    b->options = *options;
    b->time = time(NULL);
    return b;
}

static void drop_steps(lq_builder *b)
{
    for (size_t i = 0; i < b->steps.count; i++) {
        free(b->steps.items[i].log.items);
        lq_arena_free(&b->steps.items[i].cells);
    }
    b->steps.count = 0;
}

void lq_builder_free(lq_builder *b)
{
    if (!b)
        return;
    drop_steps(b);
    lq_slots_free(b);
    lq_files_free(b);
    lq_table_free(&b->warned);
    lq_arena_free(&b->lasting);
    lq_arena_free(&b->scratch);
    lq_buf_free(&b->work);
    lq_buf_free(&b->value);
    free(b->steps.items);
    free(b->lines.items);
    free(b->result.items);
    free(b->keywords);
    free(b->folder);
    free(b);
}

void lq_builder_refresh(lq_builder *b)
{
    b->planned = false;
}

static int by_key(const void *a, const void *b)
{
    return lq_str_casecmp((*(lq_definition *const *)a)->key, (*(lq_definition *const *)b)->key);
}

/* Lower is better, where a file has one keyword in several spellings. */
static int preference(const lq_keyword *keyword, lq_str key)
{
    return lq_is_word(key, keyword->name) ? 0 : keyword->attr && lq_is_word(key, keyword->attr) ? 1 : 2;
}

void lq_builder_index(lq_builder *b)
{
    lq_definition *line;
    size_t requests = 0;

    b->lines.count = 0;
    for (size_t i = 0; (line = lq_description_at(b->description, i)); i++) {
        const lq_keyword *keyword = lq_keyword_find(line->key, true);

        lq_build_have(b, LQ_PUSH(&b->lines, line));
        if ((lq_str_has_caseprefix(line->key, LQ_STR("request")) ||
             lq_str_has_caseprefix(line->key, LQ_STR("MY.Request"))) &&
            ++requests > MOST_REQUESTS)
            lq_refuse(b, &(lq_given){ .line = line }, "the job has more than %d requests", MOST_REQUESTS);
        if (!keyword)
            continue;

        lq_definition **known = &b->keywords[keyword - lq_keywords].line;

        if (keyword->since > b->release)
            lq_warn(b, &(lq_given){ .line = line },
                    "ignored: it needs HTCondor %d.%d, and the schedd is %d.%d",
                    LQ_RELEASE_ARG(keyword->since), LQ_RELEASE_ARG(b->release));
        else if (!*known || preference(keyword, line->key) < preference(keyword, (*known)->key))
            *known = line;
    }
    if (b->lines.count > 1)
        qsort(b->lines.items, b->lines.count, sizeof *b->lines.items, by_key);
}

static void add_step(lq_builder *b, const struct stage *stage, const void *subject)
{
    lq_build_have(b, LQ_PUSH(&b->steps, ((lq_step){ .run = stage->run, .subject = subject })));
}

static bool is_subject(repetition repeat, lq_str key)
{
    lq_str tag;

    if (repeat == EACH_FORCED)
        return lq_str_has_caseprefix(key, LQ_STR("MY."));
    return lq_request_keyword_tag(key, &tag) && !lq_keyword_find(key, false);
}

static void plan_stage(lq_builder *b, const struct stage *stage)
{
    switch (stage->repeat) {
    case ONCE:
        add_step(b, stage, NULL);
        break;
    case EACH_KEYWORD:
        for (size_t i = 0; i < lq_keyword_count; i++)
            if (b->keywords[i].line && lq_keywords[i].audience == stage->audience)
                add_step(b, stage, &lq_keywords[i]);
        break;
    case EACH_EXTENDED:
        for (size_t i = 0; b->site.extended && i < lq_ad_count(b->site.extended); i++)
            if (lq_description_find(b->description, lq_name_str(lq_ad_name_at(b->site.extended, i))))
                add_step(b, stage, lq_ad_attr_at(b->site.extended, i));
        break;
    default:
        for (size_t i = 0; i < b->lines.count; i++)
            if (is_subject(stage->repeat, b->lines.items[i]->key))
                add_step(b, stage, b->lines.items[i]);
    }
}

static void plan(lq_builder *b)
{
    if (!b->folder && !(b->folder = getcwd(NULL, 0)))
        lq_refuse(b, NULL, "cannot tell the current folder: %s", strerror(errno));
    drop_steps(b);
    lq_builder_index(b);
    for (size_t i = 0; i < LQ_COUNT(stages); i++)
        plan_stage(b, &stages[i]);
    b->planned = true;
}

static void list_attributes(lq_builder *b)
{
    const lq_slot *status = lq_slot_of(b, LQ_STR("JobStatus")); /* which the schedd keeps for each job */

    b->result.count = 0;
    for (size_t i = 0; i < b->slots.count; i++) {
        const lq_slot *slot = b->slots.items[i];
        const lq_cell *cell = slot->now;

        if (cell && (cell != slot->first || b->id.proc == 0 || slot == status) && cell->name->text[0] != '.')
            lq_build_have(b, LQ_PUSH(&b->result, ((lq_line){ cell->name, cell->text })));
    }
}

const lq_lines_of_job *lq_builder_job(lq_builder *b, lq_job_id id, lq_error *err)
{
    b->id = id;
    lq_arena_reset(&b->scratch);
    for (size_t i = 0; i < b->slots.count; i++)
        b->slots.items[i]->now = b->slots.items[i]->first;
    if (!b->planned)
        plan(b);
    for (size_t i = 0; !b->failed && i < b->steps.count; i++)
        lq_step_take(b, &b->steps.items[i]);
    if (id.proc == 0 && !b->failed)
        lq_job_keep(b);
    list_attributes(b);
    if (b->failed)
        *err = b->error;
    return b->failed ? NULL : &b->result;
}

const char *lq_builder_unsupported(const lq_builder *b)
{
    return b->unsupported;
}
