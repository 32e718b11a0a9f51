/* -dag: each node under the DAGMan job that submitted it. */
#include <stdlib.h>

#include "q/request.h"

enum { NAME_COLUMN = 2 };

typedef struct node {
    const lq_ad *ad;
    lq_job_id id;
    bool in_dag;
    size_t depth;
    struct node *parent, *child, *sibling;
} node;

/* For lq_order_sort. */
typedef struct {
    const lq_ad *ad;
    node *node;
} place;

int32_t q_dag_of(const lq_ad *job, lq_arena *scratch)
{
    lq_value value = lq_field(job, "DAGManJobId", scratch);
    int64_t cluster = value.type == LQ_INT ? value.integer : 0;
    char *end;

    if (value.type == LQ_STRING) {
        cluster = strtoll(value.string.ptr, &end, 10);
        cluster = *end == '.' || !*end ? cluster : 0;
    }
    return cluster > 0 && cluster <= INT32_MAX ? (int32_t)cluster : 0;
}

static int by_id(const void *id, const void *item)
{
    return lq_job_id_compare(*(const lq_job_id *)id, ((const node *)item)->id);
}

/* A parent is looked for among earlier jobs only, so there can be no cycle. */
static void find_parents(const lq_ads *jobs, node *nodes, place *places, lq_arena *scratch)
{
    for (size_t i = 0; i < jobs->count; i++) {
        node *job = &nodes[i];
        lq_job_id dag = { q_dag_of(jobs->items[i], scratch), 0 };
        node *parent = dag.cluster > 0 ? bsearch(&dag, nodes, i, sizeof *nodes, by_id) : NULL;

        *job = (node){ .ad = jobs->items[i],
                       .in_dag = dag.cluster > 0,
                       .depth = parent ? parent->depth + 1 : 0 };
        if (!lq_ad_job_id(job->ad, &job->id))
            job->id = (lq_job_id){ INT32_MAX, INT32_MAX };
        /* As in stock, the later jobs of a node's cluster follow the whole DAG. */
        if (i == 0 || nodes[i - 1].id.cluster != job->id.cluster)
            job->parent = parent;
        places[i] = (place){ job->ad, job };
        lq_arena_reset(scratch);
    }
}

/* The first of the jobs that have no parent. */
static const node *link_nodes(const place *places, size_t count)
{
    node *roots = NULL;

    while (count-- > 0) {
        node *job = places[count].node, **list = job->parent ? &job->parent->child : &roots;

        job->sibling = *list;
        *list = job;
    }
    return roots;
}

static const node *next_node(const node *job)
{
    if (job->child)
        return job->child;
    while (job && !job->sibling)
        job = job->parent;
    return job ? job->sibling : NULL;
}

static lq_column *name_column(const lq_columns *rows)
{
    lq_column *column = rows->count > NAME_COLUMN ? &rows->items[NAME_COLUMN] : NULL;

    return column == lq_columns_find(rows, "DAG_OWNER") || column == lq_columns_find(rows, "OWNER") ? column
                                                                                                    : NULL;
}

/* How long a name may be, with its indent. */
static size_t make_room(struct q_request *request, const lq_ads *jobs, const node *nodes, lq_column *name)
{
    enum { USUAL_ROOM = 14, ROOM_ON_SCREEN = 17 };
    lq_columns *rows = &request->output.format.rows;
    size_t longest = 0;

    for (size_t i = 0; name && i < jobs->count; i++) {
        lq_column_fill(rows, name, nodes[i].ad);

        size_t len = name->text.len + (!nodes[i].in_dag ? 0 : nodes[i].depth > 1 ? nodes[i].depth + 2 : 3);

        longest = len > longest ? len : longest;
    }
    if (q_widen(request, jobs, longest) && name)
        return name->width;
    return request->built_in && rows->limit > 0 ? ROOM_ON_SCREEN : USUAL_ROOM;
}

static void indent(lq_columns *rows, lq_column *name, size_t depth, size_t room)
{
    lq_buf text = { 0 };

    lq_buf_repeat(&text, ' ', depth < room ? depth : room);
    lq_buf_text(&text, "|-");
    lq_buf_add(&text, name->text.data, name->text.len);
    text.len = text.len < room ? text.len : room;
    lq_column_set(rows, name, (lq_value){ .type = LQ_STRING, .string = lq_buf_view(&text) });
    name->text.failed |= text.failed;
    lq_buf_free(&text);
}

static int print_nodes(struct q_request *request, struct cli *cli, const lq_ads *jobs, node *nodes,
                       place *places, lq_error *err)
{
    struct q_output *output = &request->output;
    lq_columns *rows = &output->format.rows;
    lq_column *name = name_column(rows);

    find_parents(jobs, nodes, places, &rows->scratch);

    size_t room = make_room(request, jobs, nodes, name);

    if (lq_order_sort(&output->format.order, places, jobs->count, sizeof *places, err) < 0)
        return -1;
    q_output_head(output, jobs);
    for (const node *job = link_nodes(places, jobs->count); job && rows->count > 0; job = next_node(job)) {
        lq_columns_fill(rows, job->ad);
        if (name && name->valid && job->in_dag)
            indent(rows, name, job->depth, room);
        lq_columns_print(rows, &output->text);
        if (q_output_flush(output, cli, err) < 0)
            return -1;
    }
    return 0;
}

int q_print_tree(struct q_request *request, struct cli *cli, const lq_ads *jobs, lq_error *err)
{
    node *nodes = calloc(jobs->count + 1, sizeof *nodes);
    place *places = calloc(jobs->count + 1, sizeof *places);
    int rc = nodes && places ? print_nodes(request, cli, jobs, nodes, places, err) : lq_fail_memory(err);

    free(nodes);
    free(places);
    return rc;
}
