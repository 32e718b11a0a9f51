/* The journal's folder. */
#include "edit/journal.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "queue/state.h"

enum { KEPT_EDITS = 2000, KEPT_SECONDS = 90 * 24 * 3600, NAME_SIZE = 40, MOST_DIGITS = 15 };

lq_journal *lq_journal_open(lq_error *err)
{
    lq_journal *journal = calloc(1, sizeof *journal);

    if (!journal) {
        lq_fail_memory(err);
        return NULL;
    }
    journal->fd = -1;
    if ((journal->store = lq_store_new(err)) && lq_state_folder(&journal->folder, err) == 0) {
        if ((journal->fd = open(lq_buf_cstr(&journal->folder), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) >= 0)
            return journal;
        lq_fail(err, LQ_E_FAILED, "cannot open %s: %s", journal->folder.data, strerror(errno));
    }
    lq_journal_free(journal);
    return NULL;
}

void lq_journal_free(lq_journal *journal)
{
    if (!journal)
        return;
    if (journal->fd >= 0)
        close(journal->fd);
    lq_store_free(journal->store);
    lq_buf_free(&journal->folder);
    free(journal->numbers.items);
    free(journal);
}

static const char *file_name(char name[NAME_SIZE], int64_t number)
{
    snprintf(name, NAME_SIZE, "edit-%" PRId64 ".jsonl", number);
    return name;
}

int lq_journal_file(const lq_journal *journal, int64_t number, int flags)
{
    char name[NAME_SIZE];

    return openat(journal->fd, file_name(name, number), flags | O_CLOEXEC | O_NOFOLLOW, 0600);
}

int lq_journal_fail(const lq_journal *journal, int64_t number, const char *verb, lq_error *err)
{
    char name[NAME_SIZE];
    const char *cause = strerror(errno);

    return lq_fail(err, LQ_E_FAILED, "cannot %s %s/%s: %s", verb, journal->folder.data,
                   file_name(name, number), cause);
}

/* 0 for a file that is not an edit's. */
static int64_t number_of(const char *name)
{
    size_t digits = strncmp(name, "edit-", 5) == 0 && name[5] != '0' ? strspn(name + 5, "0123456789") : 0;

    return digits > 0 && digits <= MOST_DIGITS && strcmp(name + 5 + digits, ".jsonl") == 0
               ? strtoll(name + 5, NULL, 10)
               : 0;
}

static int newest_first(const void *a, const void *b)
{
    return (*(const int64_t *)a < *(const int64_t *)b) - (*(const int64_t *)a > *(const int64_t *)b);
}

int lq_journal_scan(lq_journal *journal, lq_error *err)
{
    lq_edit_numbers *numbers = &journal->numbers;
    DIR *folder = opendir(journal->folder.data);
    bool ok = true;

    numbers->count = 0;
    if (!folder)
        return lq_fail(err, LQ_E_FAILED, "cannot read %s: %s", journal->folder.data, strerror(errno));
    for (const struct dirent *file; ok && (file = readdir(folder));) {
        int64_t number = number_of(file->d_name);

        ok = number == 0 || LQ_PUSH(numbers, number);
    }
    closedir(folder);
    numbers->count = ok ? numbers->count : 0;
    if (numbers->count > 1)
        qsort(numbers->items, numbers->count, sizeof *numbers->items, newest_first);
    return ok ? 0 : lq_fail_memory(err);
}

/* The new file is there by now, so no number is ever used twice. */
static void prune(const lq_journal *journal, const lq_edit_numbers *numbers)
{
    char name[NAME_SIZE];
    struct stat status;

    for (size_t i = numbers->count; i > 0; i--) {
        file_name(name, numbers->items[i - 1]);
        if (i < KEPT_EDITS &&
            (fstatat(journal->fd, name, &status, 0) < 0 || time(NULL) - status.st_mtime < KEPT_SECONDS))
            return;
        unlinkat(journal->fd, name, 0);
    }
}

int lq_journal_next(lq_journal *journal, int64_t *number, lq_error *err)
{
    lq_edit_numbers *numbers = &journal->numbers;
    int fd = -1;

    /* The caller has just looked at the last edit, and a full folder is slow to read again. */
    if (numbers->count > 0 || lq_journal_scan(journal, err) == 0) {
        *number = numbers->count > 0 ? numbers->items[0] : 0;
        do
            fd = lq_journal_file(journal, ++*number, O_WRONLY | O_APPEND | O_CREAT | O_EXCL);
        while (fd < 0 && errno == EEXIST);
        if (fd < 0)
            lq_journal_fail(journal, *number, "create", err);
    }
    if (fd >= 0) {
        /* It tells readers that the edit is under way. Nothing else rests on it, as NFS may have no locks. */
        flock(fd, LOCK_EX | LOCK_NB);
        prune(journal, numbers);
    }
    numbers->count = 0;
    return fd;
}
