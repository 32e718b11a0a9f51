#include "auth/tokenfile.h"

#include <cJSON.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "auth/keys.h"
#include "auth/method.h"
#include "util/folder.h"

enum { MAX_FILE = 1 << 20, MAX_NOTES = 300 };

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

static bool has_expired(const cJSON *payload)
{
    const cJSON *expiry = cJSON_GetObjectItemCaseSensitive(payload, "exp");

    return cJSON_IsNumber(expiry) && cJSON_GetNumberValue(expiry) <= (double)time(NULL);
}

/* The token's subject, or NULL and why it will not do. The daemon would not say. */
static const char *judge(const search *state, const cJSON *header, const cJSON *payload, lq_error *why)
{
    const char *key = claim(header, "kid"), *issuer = claim(payload, "iss");
    const char *subject = claim(payload, "sub") ? claim(payload, "sub") : claim(payload, "jti");

    if (!key || !issuer || !subject)
        lq_fail(why, LQ_E_DENIED, "is not an HTCondor token");
    else if (state->issuer.len > 0 && !lq_str_equal(state->issuer, lq_str_of(issuer)))
        lq_fail(why, LQ_E_DENIED, "is from %s, not %s", issuer, state->issuer.ptr);
    else if (state->keys.len > 0 && !lq_list_has(state->keys, lq_str_of(key)))
        lq_fail(why, LQ_E_DENIED, "is signed with the key %s, which it lacks", key);
    else if (has_expired(payload))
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

int lq_token_find(lq_token *token, lq_config *config, lq_str issuer, lq_str keys, lq_error *err)
{
    search state = { .token = token, .issuer = issuer, .keys = keys };
    lq_buf folder = { 0 };
    lq_arena arena = { 0 };
    lq_texts paths = { 0 };
    const char *exclude;
    bool found = false;
    int rc =
        lq_own_path(config, "SEC_TOKEN_DIRECTORY", "tokens.d", "SEC_TOKEN_SYSTEM_DIRECTORY", &folder, err);

    if (rc == 0 && (rc = lq_config_string(config, "LOCAL_CONFIG_DIR_EXCLUDE_REGEXP", &exclude, err)) == 0)
        rc = lq_folder_list(folder.data, exclude, &arena, &paths, err);
    for (size_t i = 0; rc == 0 && !found && i < paths.count; i++)
        found = search_file(&state, paths.items[i]);
    if (rc == 0 && !found && state.notes.len == 0)
        rc =
            lq_fail(err, LQ_E_DENIED, "there is no token in %s (condor_token_request gets one)", folder.data);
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

/* 1 if the text holds a token, or 0. */
static int take_bearer(lq_token *token, lq_str text)
{
    for (lq_str line; token->signature.len == 0 && lq_str_next_line(&text, &line);)
        if ((line = lq_str_trim(line)).len > 0 && line.ptr[0] != '#')
            lq_buf_str(&token->signature, line);
    return token->signature.len > 0;
}

/* A file that nobody named counts only if it is ours: anyone can make one in /tmp. */
static int read_bearer(lq_token *token, const char *place, bool named, lq_error *err)
{
    struct stat status;
    lq_buf text = { 0 };

    if (!place)
        return 0;
    token->file.len = 0;
    lq_buf_text(&token->file, place);
    if (!named)
        lq_buf_printf(&token->file, "/bt_u%u", geteuid());

    const char *path = lq_buf_cstr(&token->file);

    if (!named && (stat(path, &status) < 0 || status.st_uid != geteuid()))
        return 0;

    int rc = lq_buf_read_text(&text, path, MAX_FILE, err) < 0 ? -1 : take_bearer(token, lq_buf_view(&text));

    lq_secret_free(&text);
    return rc == 0 && named ? lq_fail(err, LQ_E_DENIED, "%s holds no token", path) : rc;
}

static int discover_bearer(lq_token *token, const char *configured, lq_error *err)
{
    const char *text = getenv("BEARER_TOKEN"), *file = getenv("BEARER_TOKEN_FILE");
    int found = read_bearer(token, configured, true, err);

    if (found == 0 && text && (found = take_bearer(token, lq_str_of(text))))
        lq_buf_text(&token->file, "$BEARER_TOKEN");
    if (found == 0 && file && access(file, F_OK) == 0)
        found = read_bearer(token, file, true, err);
    if (found == 0)
        found = read_bearer(token, getenv("XDG_RUNTIME_DIR"), false, err);
    if (found == 0)
        found = read_bearer(token, "/tmp", false, err);
    return found == 0 ? lq_fail(err, LQ_E_DENIED, "there is no token (BEARER_TOKEN_FILE names one)") : found;
}

int lq_bearer_token_find(lq_token *token, lq_config *config, lq_error *err)
{
    const char *configured;
    lq_str part = LQ_STR("");

    if (lq_config_string(config, "SCITOKENS_FILE", &configured, err) < 0 ||
        discover_bearer(token, configured, err) < 0)
        return -1;

    lq_str rest = lq_buf_view(&token->signature);

    for (int i = 0; i < 2; i++)
        lq_str_next_item(&rest, ".", &part);

    cJSON *payload = decode(part);
    bool expired = has_expired(payload);

    cJSON_Delete(payload);
    return expired ? lq_fail(err, LQ_E_DENIED, "the token in %s has expired", lq_buf_cstr(&token->file)) : 0;
}
