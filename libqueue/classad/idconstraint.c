/*
 * A set of job ids as a constraint: a table of clusters, each with a decision tree on the proc. For each job,
 * the schedd visits every node of a constraint before it evaluates it, except those inside a nested ad. So
 * all but the smallest are put into one.
 */
#include <stdlib.h>

#include "queue/jobid.h"

enum { FEW = 4 };

/* Consecutive clusters that hold the same procs, as the nodes of a DAG do. */
typedef struct {
    int32_t first, last;
    const lq_id_range *procs;
    size_t count;
} block;

typedef struct {
    block *items;
    size_t count, cap;
} block_list;

static void print_between(lq_buf *out, const char *name, int32_t first, int32_t last)
{
    if (first == last)
        lq_buf_printf(out, "%s==%d", name, first);
    else
        lq_buf_printf(out, "%s>=%d&&%s<=%d", name, first, name, last);
}

static void print_procs(lq_buf *out, const lq_id_range *ranges, size_t count)
{
    size_t half = count / 2;

    /* A cluster ad has no ProcId. */
    const char *proc = ranges->first == LQ_CLUSTER_AD ? "(ProcId?:-1)" : "ProcId";

    if (count == 1) {
        print_between(out, proc, ranges->first, ranges->last);
        return;
    }
    lq_buf_printf(out, "(%s<%d?", proc, ranges[half].first);
    print_procs(out, ranges, half);
    lq_buf_char(out, ':');
    print_procs(out, ranges + half, count - half);
    lq_buf_char(out, ')');
}

static void print_alternatives(lq_buf *out, const block_list *blocks, bool nested)
{
    lq_buf_text(out, nested ? "[x=" : "(");
    for (const block *b = blocks->items; b < blocks->items + blocks->count; b++) {
        lq_buf_text(out, b > blocks->items ? "||" : "");
        print_between(out, "ClusterId", b->first, b->last);
        if (!lq_range_is_whole(*b->procs)) {
            lq_buf_text(out, "&&");
            print_procs(out, b->procs, b->count);
        }
    }
    lq_buf_text(out, nested ? "].x" : ")");
}

static void print_table(lq_buf *out, const block_list *blocks)
{
    char separator = '[';

    for (const block *b = blocks->items; b < blocks->items + blocks->count; b++) {
        for (int64_t cluster = b->first; cluster <= b->last; cluster++, separator = ';') {
            lq_buf_printf(out, "%cc%d=", separator, (int32_t)cluster);
            if (lq_range_is_whole(*b->procs))
                lq_buf_text(out, "true");
            else
                print_procs(out, b->procs, b->count);
        }
    }
    lq_buf_text(out, "][strcat(\"c\",ClusterId)]");
}

static bool continues(const block *before, const block *next)
{
    if (next->first - 1 != before->last || next->count != before->count)
        return false;
    for (size_t i = 0; i < next->count; i++)
        if (next->procs[i].first != before->procs[i].first || next->procs[i].last != before->procs[i].last)
            return false;
    return true;
}

static void print_tree(lq_buf *out, block_list blocks)
{
    size_t half = blocks.count / 2;

    if (blocks.count <= FEW) {
        print_alternatives(out, &blocks, false);
        return;
    }
    lq_buf_printf(out, "(ClusterId<%d?", blocks.items[half].first);
    print_tree(out, (block_list){ blocks.items, half });
    lq_buf_char(out, ':');
    print_tree(out, (block_list){ blocks.items + half, blocks.count - half });
    lq_buf_char(out, ')');
}

static void print_constraint(lq_buf *out, const lq_ids *ids, bool flat)
{
    block_list blocks = { 0 };

    for (size_t i = 0; i < ids->count && !out->failed;) {
        block next = { ids->items[i].cluster, ids->items[i].cluster, &ids->items[i], 0 };

        for (; i < ids->count && ids->items[i].cluster == next.first; i++)
            next.count++;
        if (blocks.count > 0 && continues(&blocks.items[blocks.count - 1], &next))
            blocks.items[blocks.count - 1].last = next.last;
        else if (!LQ_PUSH(&blocks, next))
            out->failed = true;
    }
    if (flat && blocks.count > 0)
        print_tree(out, blocks);
    else if (blocks.count > FEW)
        print_table(out, &blocks);
    else if (blocks.count > 0)
        print_alternatives(out, &blocks, ids->count > FEW);
    else
        lq_buf_text(out, "false");
    free(blocks.items);
}

void lq_ids_constraint(lq_buf *out, const lq_ids *ids)
{
    print_constraint(out, ids, false);
}

void lq_ids_flat_constraint(lq_buf *out, const lq_ids *ids)
{
    print_constraint(out, ids, true);
}
