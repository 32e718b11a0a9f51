/* The files that a job names: their paths, their sizes, and whether they will do. Nothing is ever written. */
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "submit/build.h"

enum { REMEMBERED = 1024, DEEPEST = 200, FIRST_LINE = 256 };

/* Files that many jobs share are looked at once. A newer file takes the place of one with the same hash. */
typedef struct lq_file_facts {
    lq_buf path;
    int error; /* of stat */
    bool is_folder, measured;
    int64_t bytes;
    int usable; /* the modes of access() that are known to work */
} facts;

lq_str lq_path_in(lq_builder *b, lq_str folder, lq_str name)
{
    lq_buf *path = &b->value;
    size_t kept = 0;

    if (name.len == 0 || name.ptr[0] != '/') {
        lq_buf_str(path, folder);
        lq_buf_char(path, '/');
    }
    lq_buf_str(path, name);
    for (size_t i = 0; i < path->len; i++) {
        char c = path->data[i];

        if (kept == 0 || (c != '/' && c != '\\') ||
            (path->data[kept - 1] != '/' && path->data[kept - 1] != '\\'))
            path->data[kept++] = c;
    }
    path->len = kept;
    return lq_build_take(b, path);
}

lq_str lq_job_path(lq_builder *b, lq_str name)
{
    return lq_path_in(b, lq_job_string(b, "Iwd"), name);
}

lq_str lq_base_name(lq_str path)
{
    const char *slash = memrchr(path.ptr, '/', path.len);

    return slash ? lq_str_from(path, (size_t)(slash - path.ptr) + 1) : path;
}

lq_str lq_url_scheme(lq_str text)
{
    size_t start = 0, end = 0;

    if (text.len == 0 || !isalpha((unsigned char)text.ptr[0]))
        return (lq_str){ 0 };
    for (; end < text.len; end++) {
        char c = text.ptr[end];

        if (c == '+' || c == '-' || c == '.')
            start = end + 1;
        else if (!isalnum((unsigned char)c))
            break;
    }
    if (text.len - end <= 3 || memcmp(text.ptr + end, "://", 3) != 0)
        return (lq_str){ 0 };
    return (lq_str){ text.ptr + start, end - start };
}

/* The path is NUL-terminated. NULL when memory runs out. */
static facts *facts_of(lq_builder *b, lq_str path)
{
    struct stat status;

    if (!b->files)
        b->files = calloc(REMEMBERED, sizeof *b->files);
    if (!lq_build_have(b, b->files))
        return NULL;

    facts *file = &b->files[lq_hash(path.ptr, path.len) % REMEMBERED];

    if (file->path.len > 0 && lq_str_equal(lq_buf_view(&file->path), path))
        return file;
    *file = (facts){ .path = file->path };
    if (stat(path.ptr, &status) == 0) {
        file->is_folder = S_ISDIR(status.st_mode);
        file->bytes = status.st_size;
    } else {
        file->error = errno;
    }
    file->path.len = 0;
    lq_buf_str(&file->path, path);
    return lq_build_have(b, !file->path.failed) ? file : NULL;
}

static const struct dirent *next_entry(DIR *folder)
{
    const struct dirent *entry;

    while ((entry = readdir(folder)) && (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0))
        ;
    return entry;
}

/* Links inside it do not count. */
static int64_t folder_bytes(int parent, const char *name, int depth)
{
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    int64_t bytes = 0;
    struct stat status;

    if (!folder) {
        if (fd >= 0)
            close(fd);
        return 0;
    }
    for (const struct dirent *entry; (entry = next_entry(folder));) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0 ||
            fstatat(fd, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) < 0)
            continue;
        if (S_ISDIR(status.st_mode))
            bytes += depth < DEEPEST ? folder_bytes(fd, entry->d_name, depth + 1) : 0;
        else if (!S_ISLNK(status.st_mode))
            bytes += status.st_size;
    }
    closedir(folder);
    return bytes;
}

int64_t lq_file_kib(lq_builder *b, lq_str name)
{
    facts *file = name.len == 0 || lq_url_scheme(name).ptr ? NULL : facts_of(b, lq_job_path(b, name));

    if (!file)
        return 0;
    if (file->is_folder && !file->measured)
        file->bytes = folder_bytes(AT_FDCWD, lq_buf_cstr(&file->path), 0);
    file->measured = true;
    return (file->bytes + 1023) / 1024;
}

void lq_add_folder_entries(lq_builder *b, lq_strs *names, lq_str folder)
{
    DIR *entries = opendir(lq_job_path(b, folder).ptr);
    lq_given about = lq_about(b, "transfer_input_files");

    if (!entries) {
        lq_refuse(b, &about, "cannot list %.*s: %s", LQ_STR_ARG(folder), strerror(errno));
        return;
    }
    for (const struct dirent *entry; (entry = next_entry(entries));)
        lq_strs_add(b, names, lq_build_format(b, "%.*s%s", LQ_STR_ARG(folder), entry->d_name));
    closedir(entries);
}

/* 0, or why not. */
static int access_error(lq_builder *b, lq_str path, int mode)
{
    facts *file = facts_of(b, path);

    if (!file || file->error)
        return file ? file->error : 0;
    if ((mode & X_OK) && !file->is_folder)
        return ENOTDIR;
    if ((file->usable & mode) != mode && access(path.ptr, mode) < 0)
        return errno;
    file->usable |= mode;
    return 0;
}

void lq_check_folder(lq_builder *b, const lq_given *about, lq_str path)
{
    int error = access_error(b, path, X_OK);

    if (error)
        lq_refuse(b, about, "cannot use the folder %s: %s", path.ptr, strerror(error));
}

typedef enum { IGNORE, WARN, REFUSE } severity;

static severity job_severity(lq_builder *b)
{
    lq_given skip = lq_given_for(b, "skip_filechecks");

    if (lq_is_word(skip.text, "warn"))
        return b->options.check_files ? WARN : IGNORE;
    return lq_given_bool(b, &skip, false) || !b->options.check_files ? IGNORE : REFUSE;
}

static void complain(lq_builder *b, severity level, const lq_given *about, lq_str path, const char *fault)
{
    if (level == REFUSE)
        lq_refuse(b, about, "%s: %s", path.ptr, fault);
    else if (level == WARN)
        lq_warn(b, about, "%s: %s", path.ptr, fault);
}

static bool starts_with_crlf_line(const char *path)
{
    char start[FIRST_LINE];
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    ssize_t len = fd < 0 ? 0 : read(fd, start, sizeof start);
    const char *end = len > 2 && memcmp(start, "#!", 2) == 0 ? memchr(start, '\n', (size_t)len) : NULL;

    if (fd >= 0)
        close(fd);
    return end && end[-1] == '\r';
}

void lq_check_program(lq_builder *b, const lq_given *about, lq_str path)
{
    severity level = job_severity(b) == WARN ? WARN : REFUSE;
    const facts *file = b->options.check_files && !strstr(path.ptr, "$$") ? facts_of(b, path) : NULL;

    if (!file)
        return;
    if (file->error || file->bytes == 0)
        complain(b, level, about, path, file->error ? strerror(file->error) : "the file is empty");
    else if (starts_with_crlf_line(path.ptr))
        complain(b, b->options.allow_crlf ? WARN : level, about, path,
                 "a script with CRLF (Windows) line endings cannot run; convert it with dos2unix");
}

/* Sites mostly turn these checks off, since a file may appear before the job starts. We still warn. */
static severity data_severity(lq_builder *b, lq_str name)
{
    severity level = job_severity(b);

    if (level == IGNORE || b->options.skip_file_checks || lq_url_scheme(name).ptr ||
        memmem(name.ptr, name.len, "$$(", 3) ||
        memmem(name.ptr, name.len, LQ_NODE_MARK, strlen(LQ_NODE_MARK)))
        return IGNORE;
    return lq_site_allows(b, "SUBMIT_SKIP_FILECHECKS", true) ? WARN : level;
}

void lq_check_input(lq_builder *b, const lq_given *about, lq_str name)
{
    severity level = data_severity(b, name);

    if (level == IGNORE)
        return;

    lq_str path = lq_job_path(b, name);
    int error = access_error(b, path, R_OK);

    if (error)
        complain(b, level, about, path, strerror(error));
}

void lq_check_output(lq_builder *b, const lq_given *about, lq_str name)
{
    severity level = data_severity(b, name);

    if (level == IGNORE)
        return;

    lq_str path = lq_job_path(b, name);
    /* A job's own file is not worth a look unless it can be refused. */
    int error = level == REFUSE ? access_error(b, path, W_OK) : ENOENT;

    if (error == ENOENT)
        error = access_error(b, lq_build_copy(b, lq_str_upto(path, path.len - lq_base_name(path).len)), W_OK);
    if (error && (level == REFUSE || access(path.ptr, W_OK) < 0))
        complain(b, level, about, path, lq_build_format(b, "cannot be written: %s", strerror(error)).ptr);
}

void lq_files_free(lq_builder *b)
{
    for (size_t i = 0; b->files && i < REMEMBERED; i++)
        lq_buf_free(&b->files[i].path);
    free(b->files);
}
