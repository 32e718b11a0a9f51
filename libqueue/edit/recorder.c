/* Writing an edit's file: a header, then a plan and an outcome for each transaction. */
#include <errno.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "edit/journal.h"

struct lq_recorder {
    lq_journal *journal;
    lq_record header;
    int fd;
    bool broken; /* a line may be half written */
};

lq_recorder *lq_recorder_new(lq_journal *journal, const lq_record *header, lq_error *err)
{
    lq_recorder *recorder = malloc(sizeof *recorder);

    if (!recorder) {
        lq_fail_memory(err);
        return NULL;
    }
    *recorder = (lq_recorder){ .journal = journal, .header = *header, .fd = -1 };
    recorder->header.number = 0;
    return recorder;
}

int64_t lq_recorder_number(const lq_recorder *recorder)
{
    return recorder->fd < 0 ? 0 : recorder->header.number;
}

void lq_recorder_free(lq_recorder *recorder)
{
    if (recorder && recorder->fd >= 0)
        close(recorder->fd);
    free(recorder);
}

/* Frees the object. Sets errno on failure; `whole` says that there was memory for all of it. */
static int append(int fd, cJSON *object, bool whole)
{
    char *text = whole ? cJSON_PrintUnformatted(object) : NULL;
    size_t size = text ? strlen(text) + 1 : 0, done = 0;

    cJSON_Delete(object);
    errno = ENOMEM;
    if (!text)
        return -1;
    text[size - 1] = '\n';
    for (ssize_t more = 0; done < size && (more >= 0 || errno == EINTR); done += more > 0 ? (size_t)more : 0)
        more = write(fd, text + done, size - done);
    cJSON_free(text);
    return done == size ? 0 : -1;
}

static bool add_ledger(cJSON *line, const lq_ledger *ledger)
{
    cJSON *plan = lq_ledger_to_json(ledger);

    if (cJSON_AddItemToObject(line, "plan", plan))
        return true;
    cJSON_Delete(plan);
    return false;
}

static int append_header(int fd, const lq_record *header)
{
    cJSON *line = cJSON_CreateObject();
    bool whole = cJSON_AddNumberToObject(line, "version", LQ_JOURNAL_VERSION) &&
                 cJSON_AddNumberToObject(line, "time", (double)time(NULL)) &&
                 cJSON_AddStringToObject(line, "command", header->command) &&
                 cJSON_AddStringToObject(line, "schedd", header->venue.schedd) &&
                 (!header->venue.spool || cJSON_AddStringToObject(line, "spool", header->venue.spool)) &&
                 (header->undoes == 0 || cJSON_AddNumberToObject(line, "undoes", (double)header->undoes));

    return append(fd, line, whole);
}

static int append_plan(int fd, const lq_ledger *ledger, bool more)
{
    cJSON *line = cJSON_CreateObject();

    return append(fd, line, add_ledger(line, ledger) && (!more || cJSON_AddTrueToObject(line, "more")));
}

int lq_recorder_plan(lq_recorder *recorder, const lq_ledger *ledger, bool more, lq_error *err)
{
    lq_journal *journal = recorder->journal;
    bool is_new = recorder->fd < 0;

    errno = EIO;
    if (is_new && (recorder->fd = lq_journal_next(journal, &recorder->header.number, err)) < 0)
        return -1;
    /* On ext4, XFS, Btrfs and NFS this also makes a new file's name last. */
    if (!recorder->broken && (!is_new || append_header(recorder->fd, &recorder->header) == 0) &&
        append_plan(recorder->fd, ledger, more) == 0 && fsync(recorder->fd) == 0)
        return 0;
    recorder->broken = true;
    return lq_journal_fail(journal, recorder->header.number, "write", err);
}

const char *lq_outcome_word(lq_edit_state state)
{
    static const char *const words[LQ_EDIT_UNREADABLE + 1] = {
        [LQ_EDIT_MADE] = "made", [LQ_EDIT_NOT_MADE] = "not made", [LQ_EDIT_UNKNOWN] = "unknown"
    };

    return words[state];
}

int lq_outcome_append(int fd, lq_edit_state state, const lq_ledger *revised)
{
    cJSON *line = cJSON_CreateObject();

    return append(fd, line,
                  cJSON_AddStringToObject(line, "outcome", lq_outcome_word(state)) &&
                      (!revised || add_ledger(line, revised)));
}

void lq_recorder_outcome(lq_recorder *recorder, lq_edit_state state, const lq_ledger *revised)
{
    recorder->broken |= lq_outcome_append(recorder->fd, state, revised) < 0;
}
