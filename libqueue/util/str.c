#include <ctype.h>

#include "queue/buf.h"

lq_str lq_str_trim(lq_str s)
{
    while (s.len > 0 && isspace((unsigned char)s.ptr[0]))
        s = lq_str_from(s, 1);
    while (s.len > 0 && isspace((unsigned char)s.ptr[s.len - 1]))
        s.len--;
    return s;
}

bool lq_str_equal(lq_str a, lq_str b)
{
    return a.len == b.len && (a.len == 0 || memcmp(a.ptr, b.ptr, a.len) == 0);
}

int lq_str_casecmp(lq_str a, lq_str b)
{
    size_t shared = a.len < b.len ? a.len : b.len;
    int order = shared > 0 ? strncasecmp(a.ptr, b.ptr, shared) : 0;

    return order != 0 ? order : (a.len > b.len) - (a.len < b.len);
}

bool lq_str_has_caseprefix(lq_str s, lq_str prefix)
{
    return s.len >= prefix.len && lq_str_casecmp((lq_str){ s.ptr, prefix.len }, prefix) == 0;
}

bool lq_str_next_item(lq_str *rest, const char *separators, lq_str *item)
{
    size_t len = 0;

    while (rest->len > 0 && strchr(separators, rest->ptr[0]))
        *rest = lq_str_from(*rest, 1);
    while (len < rest->len && !strchr(separators, rest->ptr[len]))
        len++;
    if (len == 0)
        return false;
    *item = (lq_str){ rest->ptr, len };
    *rest = lq_str_from(*rest, len);
    return true;
}

bool lq_list_has(lq_str list, lq_str word)
{
    for (lq_str item; lq_str_next_item(&list, ", \t\r\n", &item);)
        if (lq_str_casecmp(item, word) == 0)
            return true;
    return false;
}

bool lq_str_next_line(lq_str *rest, lq_str *line)
{
    if (rest->len == 0)
        return false;

    const char *end = memchr(rest->ptr, '\n', rest->len);

    *line = (lq_str){ rest->ptr, end ? (size_t)(end - rest->ptr) : rest->len };
    *rest = lq_str_from(*rest, line->len + (end != NULL));
    if (line->len > 0 && line->ptr[line->len - 1] == '\r')
        line->len--;
    return true;
}
