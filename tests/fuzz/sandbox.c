/*
 * Configuration and submit files can name any file and any command. The Makefile has the linker send each
 * call that is listed below to its wrapper, so the product needs no switch for tests.
 * The library does not use fopen, with which libFuzzer saves an input that has failed.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <ifaddrs.h>
#include <limits.h>
#include <netdb.h>
#include <pwd.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fuzz/fuzz.h"

static char home[PATH_MAX];
static bool confined; /* libFuzzer's own calls are wrapped too, between inputs */

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    (void)place;
    return remove(path);
}

static void remove_home(void)
{
    nftw(home, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

const char *sandbox_write(const char *name, lq_str text)
{
    int fd = open(name, O_WRONLY | O_CREAT, 0700);

    /* Emptying it first would make some file systems flush it on closing. */
    REQUIRE(fd >= 0 && write(fd, text.ptr, text.len) == (ssize_t)text.len);
    REQUIRE(ftruncate(fd, (off_t)text.len) == 0 && close(fd) == 0);
    return name;
}

void sandbox_open(void)
{
    snprintf(home, sizeof home, "%s/htq-fuzz.XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    REQUIRE(home[0] == '/' && mkdtemp(home) && chdir(home) == 0 && atexit(remove_home) == 0);
    REQUIRE(freopen("/dev/null", "r", stdin) && clearenv() == 0 && setenv("TZ", "UTC0", 1) == 0);
    REQUIRE(setenv("HOME", home, 1) == 0 && setenv("XDG_STATE_HOME", home, 1) == 0);
    REQUIRE(mkdir("folder", 0700) == 0 && mkdir("htq", 0700) == 0);
    sandbox_write("item", LQ_STR("a = 1\n"));
    sandbox_write("folder/item", LQ_STR("b = $(a)\n"));
    sandbox_write("program", LQ_STR("#!/bin/sh\n"));
}

void sandbox_confine(bool on)
{
    confined = on;
}

/* The folder holds no links, so a path can leave it only through "..". */
static bool is_inside(const char *path)
{
    size_t len = strlen(home);

    return !strstr(path, "..") &&
           (path[0] != '/' || (strncmp(path, home, len) == 0 && (path[len] == '/' || path[len] == '\0')));
}

static bool allows(bool harmless)
{
    if (confined && !harmless)
        errno = EACCES;
    return !confined || harmless;
}

#define WRAP(type, name, parameters, arguments, harmless, refusal)                                           \
    type __real_##name parameters;                                                                           \
    type __wrap_##name parameters;                                                                           \
    type __wrap_##name parameters                                                                            \
    {                                                                                                        \
        return allows(harmless) ? __real_##name arguments : (refusal);                                       \
    }

typedef int entry_filter(const struct dirent *);
typedef int entry_order(const struct dirent **, const struct dirent **);

/* clang-format off */
WRAP(int, open, (const char *path, int flags, mode_t mode), (path, flags, mode), is_inside(path), -1)
WRAP(int, openat, (int at, const char *path, int flags, mode_t mode), (at, path, flags, mode),
     is_inside(path), -1)
WRAP(int, access, (const char *path, int mode), (path, mode), is_inside(path), -1)
WRAP(int, stat, (const char *path, struct stat *status), (path, status), is_inside(path), -1)
WRAP(DIR *, opendir, (const char *path), (path), is_inside(path), NULL)
WRAP(int, scandir, (const char *path, struct dirent ***found, entry_filter *filter, entry_order *order),
     (path, found, filter, order), is_inside(path), -1)
/* A wildcard could stand for "..", so no pattern may go on to another folder. */
WRAP(int, glob, (const char *pattern, int flags, int (*failed)(const char *, int), glob_t *found),
     (pattern, flags, failed, found), !strchr(pattern, '/'), GLOB_NOMATCH)
WRAP(int, mkostemp, (char *path, int flags), (path, flags), false, -1)
WRAP(int, posix_spawnp, (pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,
                         const posix_spawnattr_t *attributes, char *const *argv, char *const *envp),
     (pid, file, actions, attributes, argv, envp), false, EACCES)
WRAP(int, socket, (int family, int type, int protocol), (family, type, protocol), false, -1)
WRAP(int, getaddrinfo, (const char *host, const char *port, const struct addrinfo *hints, struct addrinfo **found),
     (host, port, hints, found), false, EAI_FAIL)
WRAP(int, getifaddrs, (struct ifaddrs **found), (found), false, -1)
WRAP(struct passwd *, getpwnam, (const char *name), (name), false, NULL)
WRAP(struct passwd *, getpwuid, (uid_t id), (id), false, NULL)
/* clang-format on */
