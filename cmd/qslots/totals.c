/* How many slots of each platform are in each state. */
#include <stdlib.h>

#include "qslots/qslots.h"

static const struct {
    const char *name, *heading;
    const char *state; /* stock counts idle backfill slots apart only in views that we lack */
} columns[] = {
    { "Total", " Total", "" },           { "Owner", "Owner", "Owner" },
    { "Claimed", "Claimed", "Claimed" }, { "Unclaimed", "Unclaimed", "Unclaimed" },
    { "Matched", "Matched", "Matched" }, { "Preempting", "Preempting", "Preempting" },
    { "Drain", " Drain", "Drained" },    { "Backfill", "Backfill", "Backfill" },
    { "BkIdle", "BkIdle", NULL },
};

typedef struct {
    const char *platform;
    size_t column; /* 0 if the state is none that is counted */
} tally;

static tally tally_of(const lq_ad *slot, lq_buf *text, lq_arena *arena)
{
    lq_str arch, system, state = LQ_STR("");
    tally one = { 0 };

    if (!lq_field_string(slot, "Arch", arena, &arch) || !lq_field_string(slot, "OpSys", arena, &system))
        return one;
    text->len = 0;
    lq_buf_str(text, arch);
    lq_buf_char(text, '/');
    lq_buf_str(text, system);
    one.platform = lq_arena_text(arena, lq_buf_view(text));
    lq_field_string(slot, "State", arena, &state);
    for (size_t k = 1; k < LQ_COUNT(columns); k++)
        if (columns[k].state && strcmp(columns[k].state, state.ptr) == 0)
            one.column = k;
    return one;
}

static int by_platform(const void *a, const void *b)
{
    return strcmp(((const tally *)a)->platform, ((const tally *)b)->platform);
}

static int add_total(const char *platform, const tally *first, size_t count, lq_store *store, lq_ads *totals,
                     lq_error *err)
{
    struct qslots_record record = { store };
    int64_t counts[LQ_COUNT(columns)] = { 0 };

    for (const tally *one = first; one < first + count; one++)
        if (one->column > 0) {
            counts[0]++;
            counts[one->column]++;
        }
    qslots_put_string(&record, "Platform", lq_str_of(platform));
    for (size_t k = 0; k < LQ_COUNT(columns); k++)
        qslots_put(&record, columns[k].name, (lq_value){ .type = LQ_INT, .integer = counts[k] });
    return qslots_keep(&record, totals, err);
}

int qslots_count(const lq_ads *slots, lq_store *store, lq_ads *totals, size_t *omitted, lq_error *err)
{
    tally *tallies = calloc(slots->count + 1, sizeof *tallies);
    lq_arena arena = { 0 };
    lq_buf text = { 0 };
    size_t count = 0;

    if (!tallies)
        return lq_fail_memory(err);
    for (size_t i = 0; i < slots->count; i++) {
        tallies[count] = tally_of(slots->items[i], &text, &arena);
        *omitted += tallies[count].column == 0;
        count += tallies[count].platform != NULL;
    }
    qsort(tallies, count, sizeof *tallies, by_platform);

    int rc = arena.failed || text.failed ? lq_fail_memory(err) : 0;

    for (size_t start = 0, end = 0; rc == 0 && start < count; start = end) {
        while (end < count && by_platform(&tallies[start], &tallies[end]) == 0)
            end++;
        rc = add_total(tallies[start].platform, tallies + start, end - start, store, totals, err);
    }
    if (rc == 0)
        rc = add_total("Total", tallies, count, store, totals, err);
    free(tallies);
    lq_arena_free(&arena);
    lq_buf_free(&text);
    return rc;
}

static void print_table(lq_columns *rows, lq_buf *out, const lq_ads *totals)
{
    for (size_t i = 0; i < totals->count; i++)
        lq_columns_fit(rows, totals->items[i]);
    lq_buf_char(out, '\n');
    lq_columns_head(rows, out);
    for (size_t i = 0; i < totals->count; i++) {
        if (i == 0 || i + 1 == totals->count)
            lq_buf_char(out, '\n');
        lq_columns_row(rows, out, totals->items[i]);
    }
}

int qslots_print_totals(struct q_output *output, const struct cli *cli, const lq_ads *totals, size_t omitted,
                        lq_error *err)
{
    lq_print_format format = { .rows.visible = cli->terminal };
    lq_buf text = { 0 };

    lq_buf_printf(&text, "Platform AS ' ' %s\n",
                  qslots_is_wide(output) ? "WIDTH 5 WIDTH AUTO" : "WIDTH 14 TRUNCATE");
    for (size_t k = 0; k < LQ_COUNT(columns); k++)
        lq_buf_printf(&text, "%s AS '%s' WIDTH %zu PRINTF %%d %s\n", columns[k].name, columns[k].heading,
                      strlen(columns[k].heading), k == 0 ? "NOPREFIX" : "");

    int rc = lq_buf_check(&text, err);

    if (rc == 0 && (rc = lq_print_format_parse(&format, lq_buf_view(&text), "the totals", false, err)) == 0) {
        print_table(&format.rows, &output->text, totals);
        if (omitted > 0)
            lq_buf_printf(&output->text, "\n%*s(Omitted %zu malformed ads in computed attribute totals)\n\n",
                          (int)format.rows.items[0].width, "", omitted);
    }
    lq_print_format_free(&format);
    lq_buf_free(&text);
    return rc;
}
