/* The file that CONDOR_CONFIG names, its local files and the environment: plain assignments and $(NAME). */
#include "queue/config.h"

#include <stdlib.h>
#include <unistd.h>

#include "queue/arena.h"

typedef struct {
    lq_str name, value;
} setting;

struct lq_config {
    lq_arena arena;
    setting *items;
    size_t count, cap;
};

static int expand(lq_config *config, lq_str name, size_t before, int depth, lq_buf *out, lq_error *err)
{
    while (before > 0 && lq_str_casecmp(config->items[before - 1].name, name) != 0)
        before--;
    if (before == 0)
        return 0;
    if (depth > 20)
        return lq_fail(err, LQ_E_INPUT, "%.*s refers to itself", LQ_STR_ARG(name));

    const char *text = config->items[before - 1].value.ptr, *open, *close;

    for (; (open = strstr(text, "$(")) && (close = strchr(open, ')')); text = close + 1) {
        lq_str inner = { open + 2, (size_t)(close - open - 2) };

        lq_buf_add(out, text, (size_t)(open - text));
        if (expand(config, inner, lq_str_casecmp(inner, name) ? config->count : before - 1, depth + 1, out,
                   err) < 0)
            return -1;
    }
    lq_buf_text(out, text);
    return 0;
}

static int assign(lq_config *config, lq_str line, lq_error *err)
{
    const char *equals = memchr(line.ptr, '=', line.len);

    if (!equals || line.ptr[0] == '#')
        return 0;
    if (!(line.ptr = lq_arena_text(&config->arena, line)))
        return lq_fail_memory(err);

    size_t at = strcspn(line.ptr, "=");
    setting made = { lq_str_trim((lq_str){ line.ptr, at }), lq_str_trim(lq_str_from(line, at + 1)) };

    return LQ_PUSH(config, made) ? 0 : lq_fail_memory(err);
}

static int read_files(lq_config *config, const char *paths, lq_error *err)
{
    lq_str rest = lq_str_of(paths ? paths : ""), path, line;
    int rc = 0;

    while (rc == 0 && lq_str_next_item(&rest, ", ", &path)) {
        const char *name = lq_arena_text(&config->arena, path);
        lq_buf text = { 0 };

        if (name && access(name, F_OK) == 0)
            rc = lq_buf_read_text(&text, name, 1 << 24, err);
        for (lq_str lines = lq_buf_view(&text); rc == 0 && lq_str_next_line(&lines, &line);)
            rc = assign(config, lq_str_trim(line), err);
        lq_buf_free(&text);
    }
    return rc;
}

lq_config *lq_config_load(const char *subsystem, lq_error *err)
{
    lq_config *config = calloc(1, sizeof *config);
    const char *local = NULL;
    int rc = config ? read_files(config, getenv("CONDOR_CONFIG"), err) : lq_fail_memory(err);

    (void)subsystem;
    if (rc == 0 && (rc = lq_config_string(config, "LOCAL_CONFIG_FILE", &local, err)) == 0)
        rc = read_files(config, local, err);
    for (char **entry = environ; rc == 0 && *entry; entry++)
        if (strncasecmp(*entry, "_condor_", 8) == 0)
            rc = assign(config, lq_str_of(*entry + 8), err);
    if (rc == 0)
        return config;
    lq_config_free(config);
    return NULL;
}

void lq_config_free(lq_config *config)
{
    if (!config)
        return;
    lq_arena_free(&config->arena);
    free(config->items);
    free(config);
}

int lq_config_string(lq_config *config, const char *name, const char **value, lq_error *err)
{
    lq_buf out = { 0 };
    int rc = expand(config, lq_str_of(name), config->count, 0, &out, err);

    *value = NULL;
    if (rc == 0 &&
        (out.failed || (out.len > 0 && !(*value = lq_arena_text(&config->arena, lq_buf_view(&out))))))
        rc = lq_fail_memory(err);
    lq_buf_free(&out);
    return rc;
}

int lq_config_bool(lq_config *config, const char *name, bool *value, lq_error *err)
{
    const char *text;

    if (lq_config_string(config, name, &text, err) < 0)
        return -1;
    if (!text)
        return 0;
    if (strcasecmp(text, "true") != 0 && strcasecmp(text, "false") != 0)
        return lq_fail(err, LQ_E_INPUT, "%s is not true or false", name);
    *value = strcasecmp(text, "true") == 0;
    return 0;
}

int lq_config_int(lq_config *config, const char *name, int64_t *value, lq_error *err)
{
    const char *text;
    char *end;

    if (lq_config_string(config, name, &text, err) < 0)
        return -1;
    if (!text)
        return 0;
    *value = strtoll(text, &end, 10);
    return *end ? lq_fail(err, LQ_E_INPUT, "%s is not an integer", name) : 0;
}
