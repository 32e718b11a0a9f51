/* -history and -undo. */
#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#include "qedit/work.h"

static const char *const states[] = {
    [LQ_EDIT_MADE] = "made",         [LQ_EDIT_PARTLY_MADE] = "partly made",
    [LQ_EDIT_NOT_MADE] = "not made", [LQ_EDIT_UNSETTLED] = "unsettled",
    [LQ_EDIT_UNKNOWN] = "unknown",   [LQ_EDIT_UNREADABLE] = "unreadable",
};

/* The schedd is asked only about edits that were cut off. */
static int read_journal(struct work *work, lq_records *records, lq_error *err)
{
    lq_error fault;

    if (!(work->journal = lq_journal_open(err)) || lq_journal_list(work->journal, SIZE_MAX, records, err) < 0)
        return -1;
    for (lq_record *record = records->items; record < records->items + records->count; record++) {
        if (record->state != LQ_EDIT_UNSETTLED)
            continue;
        if ((!work->schedd && qedit_connect(work, &fault) < 0) ||
            (lq_record_is_at(record, &work->venue) &&
             lq_journal_settle(work->journal, record, work->schedd, &fault) < 0)) {
            cli_note(work->cli, "cannot look into edit %" PRId64 ": %s", record->number, fault.message);
            break;
        }
    }
    lq_records_link(records);
    return 0;
}

static void print_row(lq_buf *out, const lq_record *record)
{
    char when[sizeof "2000-01-01 00:00" + 8] = "", state[48];
    time_t time = record->time;
    struct tm local;

    if (time > 0 && localtime_r(&time, &local) && strftime(when, sizeof when, "%Y-%m-%d %H:%M", &local) == 0)
        when[0] = '\0';
    snprintf(state, sizeof state, "undone by %" PRId64, record->undone_by);
    lq_buf_printf(out, "%4" PRId64 "  %-16s %7" PRIu64 "  %-14s ", record->number, when, record->jobs,
                  record->undone_by > 0 ? state : states[record->state]);
    for (lq_str rest = lq_str_of(record->command), line; lq_str_next_line(&rest, &line);)
        lq_buf_printf(out, "%.*s%s", LQ_STR_ARG(line), rest.len > 0 ? " " : "");
    if (record->undoes > 0)
        lq_buf_printf(out, "  # undoes %" PRId64, record->undoes);
    lq_buf_char(out, '\n');
}

static void print_link(lq_buf *out, const char *member, int64_t number)
{
    lq_buf_printf(out, ", \"%s\": ", member);
    if (number > 0)
        lq_buf_int(out, number);
    else
        lq_buf_text(out, "null");
}

static void print_json(lq_buf *out, const lq_record *record)
{
    lq_buf_printf(
        out, "\n  {\"edit\": %" PRId64 ", \"time\": %" PRId64 ", \"count\": %" PRIu64 ", \"state\": \"%s\"",
        record->number, record->time, record->jobs, states[record->state]);
    print_link(out, "undoes", record->undoes);
    print_link(out, "undone_by", record->undone_by);
    lq_buf_text(out, ", \"schedd\": ");
    lq_buf_json(out, lq_str_of(record->venue.schedd));
    lq_buf_text(out, ", \"command\": ");
    lq_buf_json(out, lq_str_of(record->command));
    lq_buf_char(out, '}');
}

int qedit_history(struct work *work, lq_error *err)
{
    bool json = work->request->json;
    lq_records records = { 0 };
    lq_buf out = { 0 };
    int rc = read_journal(work, &records, err);

    lq_buf_text(&out, json                ? "["
                      : records.count > 0 ? "EDIT  WHEN                JOBS  STATE          COMMAND\n"
                                          : "");
    for (size_t i = records.count; i-- > 0;) {
        (json ? print_json : print_row)(&out, &records.items[i]);
        lq_buf_text(&out, !json ? "" : i > 0 ? "," : "\n");
    }
    lq_buf_text(&out, json ? "]\n" : "");
    if (rc == 0)
        rc = cli_write(work->cli, &out, err);
    lq_buf_free(&out);
    free(records.items);
    return rc;
}

/* Without a number, each undo goes one edit further back. One that cannot be judged stops it. */
static const lq_record *choose(const struct work *work, const lq_records *records)
{
    int64_t number = work->request->undo_number;

    for (const lq_record *record = records->items; record < records->items + records->count; record++) {
        if (number > 0 ? record->number == number
                       : record->state == LQ_EDIT_UNREADABLE ||
                             (record->state != LQ_EDIT_NOT_MADE && record->undoes == 0 &&
                              record->undone_by == 0 && lq_record_is_at(record, &work->venue)))
            return record;
    }
    return NULL;
}

static int check_choice(const struct work *work, const lq_record *record, lq_error *err)
{
    if (!record && work->request->undo_number > 0)
        return lq_fail(err, LQ_E_INPUT, "the journal has no edit %" PRId64 "; -history lists them",
                       work->request->undo_number);
    if (!record)
        return lq_fail(err, LQ_E_NO_MATCH, "the journal has no edit left to undo on %s", work->venue.schedd);
    if (record->state == LQ_EDIT_UNREADABLE)
        return lq_fail(err, LQ_E_FAILED, "%s", record->command);
    if (record->state == LQ_EDIT_NOT_MADE)
        return lq_fail(err, LQ_E_NO_MATCH, "edit %" PRId64 " was not made", record->number);
    if (!lq_record_is_at(record, &work->venue))
        return lq_fail(err, LQ_E_INPUT,
                       "edit %" PRId64 " was made on another schedd, %s%s%s; name it with -name and -pool",
                       record->number, record->venue.schedd, record->venue.spool ? " with its spool in " : "",
                       record->venue.spool ? record->venue.spool : "");
    if (record->state == LQ_EDIT_UNSETTLED || record->state == LQ_EDIT_UNKNOWN)
        return lq_fail(err, LQ_E_FAILED, "edit %" PRId64 " %s; name another to undo", record->number,
                       record->state == LQ_EDIT_UNKNOWN
                           ? "was cut off, and its jobs no longer show if it was made"
                           : "is still under way, or could not be looked into");
    if (record->undone_by > 0 && !work->request->edit.force)
        return lq_fail(err, LQ_E_CONFLICT, "edit %" PRId64 " is undone already, by edit %" PRId64,
                       record->number, record->undone_by);
    return 0;
}

int qedit_prepare_undo(struct work *work, lq_error *err)
{
    lq_records records = { 0 };
    int rc = read_journal(work, &records, err);
    const lq_record *record = choose(work, &records);

    if (rc == 0 && (rc = check_choice(work, record, err)) == 0 && record) {
        work->undoes = record->number;
        rc = lq_journal_undo(work->journal, record, &work->request->edit, &work->undo, err);
        work->target = work->undo.target;
    }
    if (rc == 0 && record && work->cli->terminal)
        cli_note(work->cli, "undoing edit %" PRId64 ": %s", record->number, record->command);
    free(records.items);
    return rc;
}
