/* Reading edits' files, and settling those that were cut off. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "edit/journal.h"

enum { LONGEST_FILE = 1 << 30 };

typedef struct {
    lq_journal *journal;
    lq_store *store;
    lq_story *story;
    cJSON *pending; /* the line of a plan that has no outcome yet */
    bool any_made, finished, unknown;
} reader;

static const cJSON *member(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static int64_t whole_number(const cJSON *json)
{
    double number = cJSON_GetNumberValue(json);

    return number >= 0 && number < 0x1p53 ? (int64_t)number : 0;
}

static const char *keep_text(lq_journal *journal, const char *text)
{
    return text ? lq_arena_text(lq_store_arena(journal->store), lq_str_of(text)) : NULL;
}

static int read_header(reader *r, const cJSON *line, lq_error *err)
{
    lq_record *record = &r->story->record;
    int64_t version = whole_number(member(line, "version"));

    if (version > LQ_JOURNAL_VERSION)
        return lq_fail(err, LQ_E_FAILED, "a later release of htq wrote it, in format %" PRId64, version);
    record->time = whole_number(member(line, "time"));
    record->undoes = whole_number(member(line, "undoes"));
    record->command = keep_text(r->journal, cJSON_GetStringValue(member(line, "command")));
    record->venue.schedd = keep_text(r->journal, cJSON_GetStringValue(member(line, "schedd")));
    record->venue.spool = keep_text(r->journal, cJSON_GetStringValue(member(line, "spool")));
    return version > 0 && record->command && record->venue.schedd
               ? 0
               : lq_fail(err, LQ_E_FAILED, "it has no header");
}

static int read_outcome(reader *r, const cJSON *line, const char *word, lq_error *err)
{
    const cJSON *plan = member(line, "plan") ? member(line, "plan") : member(r->pending, "plan");
    bool made = strcmp(word, lq_outcome_word(LQ_EDIT_MADE)) == 0;
    int rc = 0;

    /* Without locks, a reader may have settled it just before its writer did; the first word stands. */
    if (!r->pending)
        return 0;
    if (made && r->store)
        rc = lq_ledger_from_json(plan, r->store, &r->story->made, err);
    r->story->record.jobs += made ? (uint64_t)whole_number(member(plan, "count")) : 0;
    r->any_made |= made;
    r->finished = made && !member(r->pending, "more");
    r->unknown = !made && strcmp(word, lq_outcome_word(LQ_EDIT_NOT_MADE)) != 0;
    cJSON_Delete(r->pending);
    r->pending = NULL;
    return rc;
}

static int read_line(reader *r, lq_str text, bool first, lq_error *err)
{
    cJSON *line = cJSON_ParseWithLength(text.ptr, text.len);
    const char *outcome = cJSON_GetStringValue(member(line, "outcome"));

    if (!first && !outcome && !r->pending && member(line, "plan")) {
        r->pending = line;
        return 0;
    }

    int rc = first     ? read_header(r, line, err)
             : outcome ? read_outcome(r, line, outcome, err)
                       : lq_fail(err, LQ_E_FAILED, "a line is damaged");

    cJSON_Delete(line);
    return rc;
}

static int read_text(reader *r, lq_str text, lq_error *err)
{
    const char *last = memrchr(text.ptr, '\n', text.len);
    lq_story *story = r->story;
    int rc = 0;

    story->whole = text.len = last ? (size_t)(last + 1 - text.ptr) : 0;
    for (lq_str rest = text, line; rc == 0 && lq_str_next_line(&rest, &line);)
        rc = read_line(r, line, line.ptr == text.ptr, err);
    if (rc == 0 && r->pending && r->store)
        rc = lq_ledger_from_json(member(r->pending, "plan"), r->store, &story->open, err);
    story->record.state = r->pending    ? LQ_EDIT_UNSETTLED
                          : r->finished ? LQ_EDIT_MADE
                          : r->any_made ? LQ_EDIT_PARTLY_MADE
                          : r->unknown  ? LQ_EDIT_UNKNOWN
                                        : LQ_EDIT_NOT_MADE;
    cJSON_Delete(r->pending);
    return rc;
}

/* Not as a text file: a crash may leave zeros after the last whole line. */
static int read_file(const lq_journal *journal, int64_t number, lq_buf *text, lq_error *err)
{
    enum { PIECE = 1 << 16 };
    int fd = lq_journal_file(journal, number, O_RDONLY);
    ssize_t got = fd < 0 ? -1 : 1;

    while (got > 0 && text->len < LONGEST_FILE && lq_buf_reserve(text, PIECE))
        if ((got = read(fd, text->data + text->len, PIECE)) > 0)
            text->len += (size_t)got;
    errno = got > 0 ? EFBIG : errno;

    int rc = got == 0 ? 0 : lq_journal_fail(journal, number, "read", err);

    if (fd >= 0)
        close(fd);
    return rc;
}

int lq_story_read(lq_journal *journal, int64_t number, lq_store *store, lq_story *story, lq_error *err)
{
    lq_buf text = { 0 };
    int rc = read_file(journal, number, &text, err);

    story->record = (lq_record){ .number = number, .command = "", .venue.schedd = "" };
    if (rc == 0 && read_text(&(reader){ journal, store, story }, lq_buf_view(&text), err) < 0)
        rc = lq_fail_prefix(err, "cannot read edit %" PRId64 " in %s", number, journal->folder.data);
    lq_buf_free(&text);
    return rc;
}

void lq_story_free(lq_story *story)
{
    lq_ledger_free(&story->made);
    lq_ledger_free(&story->open);
}

static bool is_in_force(const lq_record *record)
{
    return record->state <= LQ_EDIT_PARTLY_MADE && record->undone_by == 0;
}

void lq_records_link(lq_records *records)
{
    lq_record *end = records->items + records->count;

    for (lq_record *record = records->items; record < end; record++)
        record->undone_by = 0;
    for (lq_record *undo = records->items; undo < end; undo++)
        for (lq_record *edit = undo + 1;
             undo->undoes > 0 && is_in_force(undo) && edit < end && edit->number >= undo->undoes; edit++)
            if (edit->number == undo->undoes && undo->state == LQ_EDIT_MADE)
                edit->undone_by = undo->number;
}

int lq_journal_list(lq_journal *journal, size_t most, lq_records *records, lq_error *err)
{
    const lq_edit_numbers *numbers = &journal->numbers;
    int rc = lq_journal_scan(journal, err);

    for (size_t i = 0; rc == 0 && i < numbers->count && i < most; i++) {
        lq_story story = { 0 };
        lq_error fault;

        if (lq_story_read(journal, numbers->items[i], NULL, &story, &fault) < 0)
            story.record = (lq_record){ .number = numbers->items[i],
                                        .command = keep_text(journal, fault.message),
                                        .venue.schedd = "",
                                        .state = LQ_EDIT_UNREADABLE };
        rc = story.record.command && LQ_PUSH(records, story.record) ? 0 : lq_fail_memory(err);
    }
    lq_records_link(records);
    return rc;
}

static int settle(lq_journal *journal, int fd, lq_record *record, lq_schedd *schedd, lq_store *store,
                  lq_error *err)
{
    lq_story story = { 0 };
    lq_edit_state state;
    int rc = lq_story_read(journal, record->number, store, &story, err);

    if (rc == 0 && story.record.state == LQ_EDIT_UNSETTLED) {
        if (lq_ledger_judge(&story.open, schedd, store, &state, err) < 0)
            rc = -1;
        else if (ftruncate(fd, (off_t)story.whole) < 0 || lq_outcome_append(fd, state, NULL) < 0)
            rc = lq_journal_fail(journal, record->number, "write", err);
        else
            rc = lq_story_read(journal, record->number, NULL, &story, err);
    }
    if (rc == 0)
        *record = story.record;
    lq_story_free(&story);
    return rc;
}

int lq_journal_settle(lq_journal *journal, lq_record *record, lq_schedd *schedd, lq_error *err)
{
    if (record->state != LQ_EDIT_UNSETTLED)
        return 0;

    int fd = lq_journal_file(journal, record->number, O_WRONLY | O_APPEND), rc = 0;

    if (fd < 0)
        return lq_journal_fail(journal, record->number, "open", err);
    if (flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) {
        lq_store *store = lq_store_new(err);

        rc = store ? settle(journal, fd, record, schedd, store, err) : -1;
        lq_store_free(store);
    }
    close(fd);
    return rc;
}
