/* The macro functions that take a path apart: $F with its letters, $BASENAME and $DIRNAME. */
#include <ctype.h>

#include "config/functions.h"

typedef struct {
    bool full, parent, name, extension;
    size_t folders; /* how many of the last ones */
    bool bare;      /* no dot before a lone extension, no slash after lone folders */
    char quote, slash;
    lq_str suffix; /* to drop from the name */
} recipe;

static bool is_slash(char c)
{
    return c == '/' || c == '\\';
}

/* Where the file's name starts or, with `folders`, the last so many folders before it. */
static size_t start_of(lq_str path, size_t folders)
{
    size_t at = path.len;

    while (at > 0 && !(is_slash(path.ptr[at - 1]) && folders-- == 0))
        at--;
    return at;
}

static lq_str select_part(lq_str path, const recipe *want)
{
    const char *slash = memrchr(path.ptr, '/', path.len);
    size_t name = slash ? (size_t)(slash + 1 - path.ptr) : 0;
    const char *dot = memrchr(path.ptr + name, '.', path.len - name);
    size_t extension = dot && dot > path.ptr + name ? (size_t)(dot - path.ptr) : path.len;
    bool has_folders = want->parent || want->folders > 0;
    size_t start = 0, end = path.len;

    if (want->folders > 0)
        start = name > 0 ? start_of(path, want->folders) : 0;
    if (want->extension && !want->name && (!has_folders || name == 0))
        start = extension + (want->bare && extension < path.len);
    else if (want->name && !has_folders)
        start = name;

    if (want->name && !want->extension)
        end = extension;
    else if (has_folders && !want->extension)
        end = name - (want->bare && name > start);
    else if (want->suffix.len <= path.len - name &&
             lq_str_casecmp(lq_str_from(path, path.len - want->suffix.len), want->suffix) == 0)
        end -= want->suffix.len;
    return (lq_str){ path.ptr + start, end > start ? end - start : 0 };
}

static void add_folder(lq_macros *macros, lq_str *path, lq_buf *text)
{
    macros->drew |= LQ_DREW_FOLDER;
    if (macros->folder.len == 0)
        return;
    lq_buf_str(text, macros->folder);
    lq_buf_repeat(text, '/', macros->folder.ptr[macros->folder.len - 1] != '/');
    if (path->len > 2 && lq_str_has_caseprefix(*path, LQ_STR("./")))
        *path = lq_str_from(*path, 2);
}

static int cook(lq_call *call, lq_str operand, const recipe *want, lq_error *err)
{
    lq_buf text = { 0 };

    if (lq_call_operand(call, operand, err) < 0)
        return -1;

    lq_str path = lq_buf_view(call->scratch);

    if (path.len > 1 && (path.ptr[0] == '"' || path.ptr[0] == '\'') && path.ptr[0] == path.ptr[path.len - 1])
        path = (lq_str){ path.ptr + 1, path.len - 2 };
    if (want->full && !lq_str_has_caseprefix(path, LQ_STR("/")))
        add_folder(call->macros, &path, &text);
    lq_buf_str(&text, path);
    for (size_t i = 0; want->slash && i < text.len; i++)
        if (is_slash(text.data[i]))
            text.data[i] = want->slash;
    lq_buf_repeat(call->out, want->quote, want->quote != '\0');
    lq_buf_str(call->out, select_part(lq_buf_view(&text), want));
    lq_buf_repeat(call->out, want->quote, want->quote != '\0');

    int rc = lq_buf_check(&text, err);

    lq_buf_free(&text);
    return rc;
}

static size_t count_letter(lq_str letters, char letter)
{
    size_t count = 0;

    for (size_t i = 0; i < letters.len; i++)
        count += tolower((unsigned char)letters.ptr[i]) == letter;
    return count;
}

/* The letter f asks for a full path, and changes nothing where there is no working folder to start from. */
int lq_function_path(lq_call *call, lq_error *err)
{
    lq_str letters = lq_str_from(call->name, 1);
    recipe want = { .full = count_letter(letters, 'f') > 0,
                    .parent = count_letter(letters, 'p') > 0,
                    .name = count_letter(letters, 'n') > 0,
                    .extension = count_letter(letters, 'x') > 0,
                    .folders = count_letter(letters, 'd'),
                    .bare = count_letter(letters, 'b') > 0 };

    if (count_letter(letters, 'q') > 0)
        want.quote = count_letter(letters, 'a') > 0 ? '\'' : '"';
    if (count_letter(letters, 'u') > 0)
        want.slash = '/';
    else if (count_letter(letters, 'w') > 0)
        want.slash = '\\';
    return cook(call, call->body, &want, err);
}

int lq_function_basename(lq_call *call, lq_error *err)
{
    const char *comma = memrchr(call->body.ptr, ',', call->body.len);
    lq_str operand = call->body;
    recipe want = { .name = true, .extension = true };

    if (comma) {
        operand.len = (size_t)(comma - operand.ptr);
        want.suffix = lq_str_trim(lq_str_from(call->body, operand.len + 1));
    }
    return cook(call, operand, &want, err);
}

int lq_function_dirname(lq_call *call, lq_error *err)
{
    return cook(call, call->body, &(recipe){ .parent = true }, err);
}
