#include "config/search.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#include "config/builtin.h"
#include "config/functions.h"
#include "config/source.h"
#include "util/folder.h"

#define LIST_SEPARATORS ", \t\r\n"

enum { MAX_LOCAL_FILES = 1000 };

static int setting(lq_reader *reader, const char *name, lq_buf *value, lq_error *err)
{
    value->len = 0;
    return lq_macros_expand_name(reader->macros, lq_str_of(name), value, err);
}

/* Put a setting's name and place before the message. */
static int blame(lq_reader *reader, const char *name, lq_error *err)
{
    lq_macro *macro;

    if (lq_macros_find(reader->macros, lq_str_of(name), &macro, err) < 0 || !macro)
        return -1;
    lq_error_add_prefix(err, "%s", name);
    return lq_place_fail(macro->place, err);
}

static int read_root(lq_reader *reader, const char *path, lq_error *err)
{
    char *copy = lq_arena_text(&reader->macros->arena, lq_str_of(path));

    if (!copy)
        return lq_fail_memory(err);
    if (strcmp(path, "/dev/null") != 0 &&
        !lq_macros_set(reader->macros, LQ_STR("CONFIG_ROOT"), lq_str_of(dirname(copy)), LQ_BUILT_IN, err))
        return -1;
    return lq_reader_read(reader, path, err);
}

static int read_condor_home(lq_reader *reader, lq_error *err)
{
    lq_buf path = { 0 };

    lq_detect_home_of("condor", &path);
    if (path.len > 0)
        lq_buf_text(&path, "/condor_config");

    int rc = lq_buf_check(&path, err);

    if (rc == 0 && access(lq_buf_cstr(&path), R_OK) == 0)
        rc = read_root(reader, lq_buf_cstr(&path), err);
    else if (rc == 0)
        rc = lq_fail(err, LQ_E_INPUT,
                     "there is no condor_config in /etc/condor, /usr/local/etc or ~condor; set CONDOR_CONFIG "
                     "to its path, or to ONLY_ENV to do without");
    lq_buf_free(&path);
    return rc;
}

int lq_search_root(lq_reader *reader, lq_error *err)
{
    static const char *const places[] = { "/etc/condor/condor_config", "/usr/local/etc/condor_config" };
    const char *given = getenv("CONDOR_CONFIG");

    if (given && strcasecmp(given, "ONLY_ENV") == 0)
        return 0;
    if (given && !lq_source_is_command(lq_str_of(given)) && access(given, F_OK) != 0)
        return lq_fail(err, LQ_E_INPUT, "cannot find '%s', which CONDOR_CONFIG names", given);
    if (given)
        return read_root(reader, given, err);
    for (size_t i = 0; i < LQ_COUNT(places); i++)
        if (access(places[i], R_OK) == 0)
            return read_root(reader, places[i], err);
    return read_condor_home(reader, err);
}

/* Of this one setting, HTCondor takes any word that starts with T or F. */
static int is_required(lq_reader *reader, bool *required, lq_error *err)
{
    static const char name[] = "REQUIRE_LOCAL_CONFIG_FILE";
    lq_buf value = { 0 };
    int rc = setting(reader, name, &value, err);
    const char *text = lq_buf_cstr(&value);

    *required = text[0] != 'f' && text[0] != 'F';
    if (rc == 0 && !strchr("tTfF", text[0]) && (rc = lq_text_to_bool(text, required, err)) == 0) {
        lq_error_set(err, LQ_E_INPUT, "'%s' is neither true nor false", text);
        rc = blame(reader, name, err);
    }
    lq_buf_free(&value);
    return rc < 0 ? -1 : 0;
}

static int read_local(lq_reader *reader, const char *named_by, const char *path, bool required, lq_error *err)
{
    if (lq_source_is_command(lq_str_of(path)) || access(path, R_OK) == 0)
        return lq_reader_read(reader, path, err);
    if (!required)
        return 0;
    lq_error_set(err, LQ_E_INPUT, "cannot read %s (%s), and REQUIRE_LOCAL_CONFIG_FILE is true", path,
                 strerror(errno));
    return blame(reader, named_by, err);
}

static int add_path(lq_reader *reader, lq_texts *list, lq_str path, lq_error *err)
{
    const char *kept = lq_macros_keep(reader->macros, path, err);

    if (!kept)
        return -1;
    return LQ_PUSH(list, kept) ? 0 : lq_fail_memory(err);
}

static int read_folders(lq_reader *reader, lq_str folders, lq_error *err)
{
    static const char filter[] = "LOCAL_CONFIG_DIR_EXCLUDE_REGEXP";
    lq_texts files = { 0 };
    lq_buf exclude = { 0 };
    bool required;
    int rc = is_required(reader, &required, err);

    for (lq_str name; rc == 0 && lq_str_next_item(&folders, LIST_SEPARATORS, &name);) {
        const char *folder = lq_macros_keep(reader->macros, name, err);

        files.count = 0;
        rc = folder ? setting(reader, filter, &exclude, err) : -1;
        if (rc == 0 && lq_folder_list(folder, exclude.len > 0 ? lq_buf_cstr(&exclude) : NULL,
                                      &reader->macros->arena, &files, err) < 0)
            rc = blame(reader, filter, err);
        for (size_t i = 0; rc == 0 && i < files.count; i++)
            rc = read_local(reader, "LOCAL_CONFIG_DIR", files.items[i], required, err);
    }
    free(files.items);
    lq_buf_free(&exclude);
    return rc;
}

static bool is_listed(const lq_texts *list, size_t count, lq_str path)
{
    for (size_t i = 0; i < count; i++)
        if (lq_str_equal(lq_str_of(list->items[i]), path))
            return true;
    return false;
}

/* Make the files that `value` lists, less the first `done` of the queue, the rest of the queue. */
static int requeue(lq_reader *reader, lq_texts *queue, size_t done, lq_str value, lq_error *err)
{
    const char *separators = lq_source_is_command(value) ? "" : LIST_SEPARATORS;

    queue->count = done;
    for (lq_str path; lq_str_next_item(&value, separators, &path);) {
        if (!is_listed(queue, done, path) && add_path(reader, queue, path, err) < 0)
            return -1;
        if (queue->count > MAX_LOCAL_FILES) {
            lq_error_set(err, LQ_E_INPUT, "it leads to more than %d files", MAX_LOCAL_FILES);
            return blame(reader, "LOCAL_CONFIG_FILE", err);
        }
    }
    return 0;
}

/* Each file may change the list. */
static int read_files(lq_reader *reader, lq_error *err)
{
    lq_buf value = { 0 }, before = { 0 };
    lq_texts queue = { 0 };
    bool required;
    int rc = is_required(reader, &required, err);

    for (size_t done = 0; rc == 0; done++) {
        lq_buf spare = before;

        before = value;
        value = spare;
        rc = setting(reader, "LOCAL_CONFIG_FILE", &value, err);
        if (rc == 0 && value.len > 0 && !lq_str_equal(lq_buf_view(&value), lq_buf_view(&before)))
            rc = requeue(reader, &queue, done, lq_buf_view(&value), err);
        if (rc < 0 || done == queue.count)
            break;
        rc = read_local(reader, "LOCAL_CONFIG_FILE", queue.items[done], required, err);
    }
    free(queue.items);
    lq_buf_free(&value);
    lq_buf_free(&before);
    return rc;
}

int lq_search_local(lq_reader *reader, lq_error *err)
{
    lq_buf first = { 0 }, second = { 0 };
    int rc = -1;

    if (setting(reader, "LOCAL_CONFIG_DIR", &first, err) == 0 &&
        read_folders(reader, lq_buf_view(&first), err) == 0 && read_files(reader, err) == 0 &&
        setting(reader, "LOCAL_CONFIG_DIR", &second, err) == 0)
        rc = lq_str_equal(lq_buf_view(&first), lq_buf_view(&second))
                 ? 0
                 : read_folders(reader, lq_buf_view(&second), err);
    lq_buf_free(&first);
    lq_buf_free(&second);
    return rc;
}

/* Root has no configuration of its own, and $HOME plays no part. */
int lq_search_user(lq_reader *reader, lq_error *err)
{
    lq_buf name = { 0 }, path = { 0 };

    if (geteuid() == 0)
        return 0;

    int rc = setting(reader, "USER_CONFIG_FILE", &name, err);

    if (rc == 0 && name.len > 0 && name.data[0] != '/') {
        lq_detect_home_of(NULL, &path);
        if (path.len > 0)
            lq_buf_printf(&path, "/.condor/%s", lq_buf_cstr(&name));
    } else {
        lq_buf_str(&path, lq_buf_view(&name));
    }
    if (rc == 0 && (rc = lq_buf_check(&path, err)) == 0 && access(lq_buf_cstr(&path), R_OK) == 0)
        rc = lq_reader_read(reader, lq_buf_cstr(&path), err);
    lq_buf_free(&name);
    lq_buf_free(&path);
    return rc;
}
