#include "auth/tokenfile.h"

#include <cJSON.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "auth/keys.h"
#include "auth/policy.h"
#include "config/builtin.h"
#include "util/folder.h"

enum { MAX_FILE = 1 << 20, MAX_NOTES = 600 };

typedef struct {
    lq_token *token;
    lq_str issuer, keys;
    lq_buf notes; /* why each token was passed over */
} search;

void lq_token_free(lq_token *token)
{
    lq_buf_free(&token->body);
    lq_secret_free(&token->signature);
    lq_buf_free(&token->subject);
    lq_buf_free(&token->file);
}

static cJSON *decode(lq_str part)
{
    lq_buf text = { 0 };
    cJSON *json = lq_base64_decode(&text, part) ? cJSON_ParseWithLength(text.data, text.len) : NULL;

    lq_buf_free(&text);
    return json;
}

static const char *claim(const cJSON *json, const char *name)
{
    return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(json, name));
}

/* The token's subject, or NULL and why it will not do. The daemon would not say. */
static const char *judge(const search *state, const cJSON *header, const cJSON *payload, lq_error *why)
{
    const char *key = claim(header, "kid"), *issuer = claim(payload, "iss");
    const char *subject = claim(payload, "sub") ? claim(payload, "sub") : claim(payload, "jti");
    const cJSON *expiry = cJSON_GetObjectItemCaseSensitive(payload, "exp");

    if (!key || !issuer || !subject)
        lq_fail(why, LQ_E_DENIED, "is not an HTCondor token");
    else if (state->issuer.len > 0 && !lq_str_equal(state->issuer, lq_str_of(issuer)))
        lq_fail(why, LQ_E_DENIED, "is from %s, not %s", issuer, state->issuer.ptr);
    else if (state->keys.len > 0 && !lq_list_has(state->keys, lq_str_of(key)))
        lq_fail(why, LQ_E_DENIED, "is signed with the key %s, which it lacks", key);
    else if (cJSON_IsNumber(expiry) && cJSON_GetNumberValue(expiry) <= (double)time(NULL))
        lq_fail(why, LQ_E_DENIED, "has expired");
    else
        return subject;
    return NULL;
}

static bool take(search *state, lq_str line, lq_error *why)
{
    lq_token *token = state->token;
    lq_str rest = line, parts[4];
    size_t count = 0;

    while (count < LQ_COUNT(parts) && lq_str_next_item(&rest, ".", &parts[count]))
        count++;

    cJSON *header = count == 3 ? decode(parts[0]) : NULL, *payload = header ? decode(parts[1]) : NULL;
    const char *subject = judge(state, header, payload, why);
    bool taken = subject && lq_base64_decode(&token->signature, parts[2]);

    if (taken) {
        lq_buf_printf(&token->body, "%.*s.%.*s", LQ_STR_ARG(parts[0]), LQ_STR_ARG(parts[1]));
        lq_buf_text(&token->subject, subject);
    } else if (subject) {
        lq_fail(why, LQ_E_DENIED, "has a damaged signature");
    }
    cJSON_Delete(header);
    cJSON_Delete(payload);
    return taken;
}

static void note(search *state, const char *path, size_t line, const char *why)
{
    if (state->notes.len > MAX_NOTES)
        return;
    lq_buf_printf(&state->notes, "%s%s", state->notes.len > 0 ? ", " : "", strrchr(path, '/') + 1);
    if (line > 0)
        lq_buf_printf(&state->notes, ":%zu", line);
    lq_buf_printf(&state->notes, " %s", why);
}

static bool search_file(search *state, const char *path)
{
    struct stat status;
    lq_buf text = { 0 };
    lq_error why;
    size_t number = 0;
    bool found = false;

    if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
        return false;
    if (status.st_uid != geteuid() || status.st_mode & (S_IRWXG | S_IRWXO)) {
        note(state, path, 0, "must be yours and closed to others (chmod 600)");
    } else if (lq_buf_read_text(&text, path, MAX_FILE, &why) < 0) {
        note(state, path, 0, why.message);
    } else {
        for (lq_str rest = lq_buf_view(&text), line; !found && lq_str_next_line(&rest, &line);) {
            number++;
            line = lq_str_trim(line);
            if (line.len > 0 && line.ptr[0] != '#' && !(found = take(state, line, &why)))
                note(state, path, number, why.message);
        }
    }
    if (found)
        lq_buf_text(&state->token->file, path);
    lq_secret_free(&text);
    return found;
}

static int find_folder(lq_config *config, lq_buf *out, lq_error *err)
{
    const char *folder;

    if (lq_config_string(config, "SEC_TOKEN_DIRECTORY", &folder, err) < 0)
        return -1;
    if (!folder && geteuid() != 0)
        lq_detect_home_of(NULL, out);
    if (!folder && out->len == 0 && lq_config_string(config, "SEC_TOKEN_SYSTEM_DIRECTORY", &folder, err) < 0)
        return -1;
    if (!folder && out->len == 0)
        return lq_fail(err, LQ_E_DENIED, "SEC_TOKEN_DIRECTORY is not set");
    lq_buf_text(out, folder ? folder : "/.condor/tokens.d");
    lq_buf_cstr(out);
    return lq_buf_check(out, err);
}

int lq_token_find(lq_token *token, lq_config *config, lq_str issuer, lq_str keys, lq_error *err)
{
    search state = { .token = token, .issuer = issuer, .keys = keys };
    lq_buf folder = { 0 };
    lq_arena arena = { 0 };
    lq_texts paths = { 0 };
    const char *exclude;
    bool found = false;
    int rc = find_folder(config, &folder, err);

    if (rc == 0 && (rc = lq_config_string(config, "LOCAL_CONFIG_DIR_EXCLUDE_REGEXP", &exclude, err)) == 0)
        rc = lq_folder_list(folder.data, exclude, &arena, &paths, err);
    for (size_t i = 0; rc == 0 && !found && i < paths.count; i++)
        found = search_file(&state, paths.items[i]);
    if (rc == 0 && !found && state.notes.len == 0)
        rc = lq_fail(err, LQ_E_DENIED, "there is no token in %s", folder.data);
    else if (rc == 0 && !found)
        rc = lq_fail(err, LQ_E_DENIED, "no token in %s will do (%s)", folder.data, lq_buf_cstr(&state.notes));
    else if (rc == 0 && (token->body.failed || token->subject.failed))
        rc = lq_fail_memory(err);
    lq_buf_free(&state.notes);
    free(paths.items);
    lq_arena_free(&arena);
    lq_buf_free(&folder);
    return rc;
}
