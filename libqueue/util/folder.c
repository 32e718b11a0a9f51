/* Folders of drop-in files, such as tokens.d. */
#include "util/folder.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <dirent.h>
#include <errno.h>
#include <pcre2.h>
#include <stdlib.h>
#include <sys/stat.h>

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static int add_file(const char *folder, const char *name, lq_arena *arena, lq_texts *paths, lq_error *err)
{
    lq_buf text = { 0 };
    struct stat status;

    lq_buf_printf(&text, "%s/%s", folder, name);

    const char *path = text.failed ? NULL : lq_arena_text(arena, lq_buf_view(&text));

    lq_buf_free(&text);
    if (path && (stat(path, &status) < 0 || S_ISDIR(status.st_mode)))
        return 0;
    return path && LQ_PUSH(paths, path) ? 0 : lq_fail_memory(err);
}

int lq_folder_list(const char *folder, const char *exclude, lq_arena *arena, lq_texts *paths, lq_error *err)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, by_name), fault = 0, rc = 0;

    if (count < 0)
        return errno == ENOMEM ? lq_fail_memory(err) : 0;

    pcre2_match_data *match = pcre2_match_data_create(1, NULL);
    pcre2_code *code =
        exclude ? pcre2_compile((PCRE2_SPTR)exclude, PCRE2_ZERO_TERMINATED, 0, &fault, &(size_t){ 0 }, NULL)
                : NULL;

    if (!match || fault == PCRE2_ERROR_HEAP_FAILED)
        rc = lq_fail_memory(err);
    else if (exclude && !code)
        rc = lq_fail(err, LQ_E_INPUT, "'%s' is not a valid regular expression", exclude);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;

        if (rc == 0 && (!code || pcre2_match(code, (PCRE2_SPTR)name, strlen(name), 0, 0, match, NULL) < 0))
            rc = add_file(folder, name, arena, paths, err);
        free(entries[i]);
    }
    free(entries);
    pcre2_code_free(code);
    pcre2_match_data_free(match);
    return rc;
}
