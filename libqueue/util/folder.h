#ifndef UTIL_FOLDER_H
#define UTIL_FOLDER_H

#include "queue/arena.h"

/*
 * Append the paths of a folder's files in byte order, less the names that match `exclude`, a PCRE2
 * pattern or NULL. A folder that cannot be opened has no files.
 */
int lq_folder_list(const char *folder, const char *exclude, lq_arena *arena, lq_texts *paths, lq_error *err);

#endif
