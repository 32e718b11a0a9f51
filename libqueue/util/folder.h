#ifndef UTIL_FOLDER_H
#define UTIL_FOLDER_H

#include "queue/arena.h"

/* Starts as { 0 }; free(items) releases it. */
typedef struct {
    const char **items;
    size_t count, cap;
} lq_paths;

/*
 * Append the paths of a folder's files in byte order, less the names that match `exclude`, a PCRE2
 * pattern or NULL. A folder that cannot be opened has no files.
 */
int lq_folder_list(const char *folder, const char *exclude, lq_arena *arena, lq_paths *paths, lq_error *err);

#endif
