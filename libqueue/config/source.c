#include "config/source.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/file.h"

enum { MAX_SOURCE = 16 << 20, MAX_WORDS = 256 };

bool lq_source_is_command(lq_str name)
{
    name = lq_str_trim(name);
    return name.len > 0 && name.ptr[name.len - 1] == '|';
}

int lq_source_read_file(lq_buf *text, const char *path, lq_error *err)
{
    /* Here a dash is a file's name, not standard input. */
    return lq_buf_read_text(text, strcmp(path, "-") == 0 ? "./-" : path, MAX_SOURCE, err);
}

/*
 * Append each word and a NUL. In a command that is wholly in double quotes, single quotes group words,
 * and a doubled quote stands for itself.
 */
static int split_words(lq_str command, lq_buf *words, lq_error *err)
{
    bool has_quoting = command.len > 1 && command.ptr[0] == '"' && command.ptr[command.len - 1] == '"';
    bool in_word = false, in_quotes = false;

    if (has_quoting)
        command = (lq_str){ command.ptr + 1, command.len - 2 };
    for (size_t i = 0; i < command.len; i++) {
        char c = command.ptr[i];
        bool doubled = i + 1 < command.len && command.ptr[i + 1] == c;

        if (!in_quotes && isspace((unsigned char)c)) {
            lq_buf_repeat(words, '\0', in_word);
            in_word = false;
            continue;
        }
        in_word = true;
        if (has_quoting && doubled && (c == '"' || (c == '\'' && in_quotes)))
            lq_buf_char(words, command.ptr[++i]);
        else if (has_quoting && c == '\'')
            in_quotes = !in_quotes;
        else
            lq_buf_char(words, c);
    }
    lq_buf_repeat(words, '\0', in_word);
    return in_quotes ? lq_fail(err, LQ_E_INPUT, "a quote is not closed") : lq_buf_check(words, err);
}

/* Standard input may hold the user's edits, so the command gets none. */
static int spawn(char *const *argv, int output, pid_t *pid, lq_error *err)
{
    posix_spawn_file_actions_t actions;
    int fault = posix_spawn_file_actions_init(&actions);

    if (fault != 0)
        return lq_fail_memory(err);
    if ((fault = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO)) == 0 &&
        (fault = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0)) == 0)
        fault = posix_spawnp(pid, argv[0], &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    return fault == 0 ? 0 : lq_fail(err, LQ_E_INPUT, "%s", strerror(fault));
}

static int collect(lq_buf *text, int input, pid_t pid, lq_error *err)
{
    lq_text_file output = { .name = "its output", .fd = input };
    int rc = lq_text_read_all(&output, text, MAX_SOURCE, err), status = 0;

    if (rc < 0)
        kill(pid, SIGKILL);
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    if (rc < 0)
        return -1;
    if (WIFSIGNALED(status))
        lq_error_set(err, LQ_E_INPUT, "it was ended by signal %d", WTERMSIG(status));
    else if (status != 0)
        lq_error_set(err, LQ_E_INPUT, "it exited with status %d", WEXITSTATUS(status));
    return status != 0;
}

static int run_words(lq_buf *text, lq_buf *words, lq_error *err)
{
    char *argv[MAX_WORDS + 1] = { 0 };
    size_t count = 0;
    int ends[2];
    pid_t pid;

    for (size_t at = 0; at < words->len; at += strlen(words->data + at) + 1) {
        if (count == MAX_WORDS)
            return lq_fail(err, LQ_E_INPUT, "it has more than %d words", MAX_WORDS);
        argv[count++] = words->data + at;
    }
    if (count == 0)
        return lq_fail(err, LQ_E_INPUT, "it names no program");
    if (pipe2(ends, O_CLOEXEC) < 0)
        return lq_fail(err, LQ_E_FAILED, "%s", strerror(errno));

    int rc = spawn(argv, ends[1], &pid, err);

    close(ends[1]);
    if (rc == 0)
        rc = collect(text, ends[0], pid, err);
    close(ends[0]);
    return rc;
}

int lq_source_run(lq_buf *text, lq_str command, lq_error *err)
{
    lq_buf words = { 0 };

    command = lq_str_trim(command);
    if (lq_source_is_command(command))
        command = lq_str_trim((lq_str){ command.ptr, command.len - 1 });

    int rc = split_words(command, &words, err) < 0 ? -1 : run_words(text, &words, err);

    lq_buf_free(&words);
    if (rc != 0)
        lq_error_add_prefix(err, "the command '%.*s' failed", LQ_STR_ARG(command));
    return rc;
}

int lq_source_save(lq_str text, const char *path, lq_error *err)
{
    char *draft;

    if (asprintf(&draft, "%s.XXXXXX", path) < 0)
        return lq_fail_memory(err);

    int fd = mkostemp(draft, O_CLOEXEC), rc = 0;

    if (fd < 0 || dprintf(fd, "%.*s", LQ_STR_ARG(text)) < 0 || fchmod(fd, 0644) < 0 ||
        rename(draft, path) < 0)
        rc = lq_fail(err, LQ_E_INPUT, "cannot write %s: %s", path, strerror(errno));
    if (fd >= 0)
        close(fd);
    if (fd >= 0 && rc < 0)
        unlink(draft);
    free(draft);
    return rc;
}
