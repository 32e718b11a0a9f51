#include "queue/state.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

/* Under sudo the environment may name another user's home, where nothing of ours belongs. */
static const char *make_folders(char *path)
{
    struct stat status;
    char *slash = strrchr(path, '/');

    if (stat(path, &status) == 0)
        return status.st_uid == geteuid() || status.st_uid == 0 ? NULL : "it is in another user's folder";
    if (errno != ENOENT)
        return strerror(errno);

    const char *fault = NULL;

    if (slash && slash > path) {
        *slash = '\0';
        fault = make_folders(path);
        *slash = '/';
    }
    return fault ? fault : mkdir(path, 0700) == 0 || errno == EEXIST ? NULL : strerror(errno);
}

/* In a `shared` place, others could have put a link or files there. */
static const char *check_private(const char *path, bool shared)
{
    struct stat status;
    struct statfs system;

    if ((shared ? lstat : stat)(path, &status) < 0 || statfs(path, &system) < 0)
        return strerror(errno);
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid())
        return "it is not a folder of yours";
    /* There a file's mode protects nothing, and a cron job has no token. */
    if (system.f_type == AFS_SUPER_MAGIC || system.f_type == AFS_FS_MAGIC)
        return "it is on AFS";
    if (status.st_mode & 077 && (shared || chmod(path, status.st_mode & 0700) < 0))
        return "it is open to other users";
    return faccessat(AT_FDCWD, path, R_OK | W_OK | X_OK, AT_EACCESS) == 0 ? NULL : strerror(errno);
}

/* Leaves the path in `path` if the folder will do, and else says why not in `faults`. */
static bool try_folder(lq_buf *path, const char *base, const char *below, bool shared, lq_buf *faults)
{
    size_t start = path->len;

    if (!base || base[0] != '/')
        return false;
    lq_buf_printf(path, "%s/%s", base, below);
    if (!*lq_buf_cstr(path) || path->failed)
        return false;

    const char *fault = make_folders(path->data + start);

    if (!fault && !(fault = check_private(path->data + start, shared)))
        return true;
    lq_buf_printf(faults, "\n  %s: %s", path->data + start, fault);
    path->len = start;
    return false;
}

static bool try_home(lq_buf *path, const char *home, lq_buf *faults)
{
    return home && access(home, F_OK) == 0 && try_folder(path, home, ".local/state/htq", false, faults);
}

int lq_state_folder(lq_buf *path, lq_error *err)
{
    const struct passwd *user = NULL;
    const char *home = getenv("HOME");
    lq_buf faults = { 0 }, name = { 0 };

    lq_buf_printf(&name, "htq-%u", (unsigned)geteuid());

    bool found = try_folder(path, getenv("XDG_STATE_HOME"), "htq", false, &faults) ||
                 try_home(path, home, &faults) ||
                 ((user = getpwuid(geteuid())) && !(home && strcmp(home, user->pw_dir) == 0) &&
                  try_home(path, user->pw_dir, &faults)) ||
                 (!name.failed && try_folder(path, "/var/tmp", lq_buf_cstr(&name), true, &faults));
    int rc =
        found ? 0
              : lq_fail(err, LQ_E_FAILED, "there is no private folder to write to:%s", lq_buf_cstr(&faults));

    lq_buf_free(&faults);
    lq_buf_free(&name);
    return rc;
}
