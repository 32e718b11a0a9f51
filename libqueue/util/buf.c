#include "queue/buf.h"

#include <stdio.h>
#include <stdlib.h>

bool lq_buf_reserve(lq_buf *buf, size_t more)
{
    if (buf->cap - buf->len > more)
        return true;

    size_t cap = buf->len + more + 1 + buf->len / 2 + 64;
    char *data = more < SIZE_MAX / 4 && !buf->failed ? realloc(buf->data, cap) : NULL;

    if (!data) {
        buf->failed = true;
        return false;
    }
    buf->data = data;
    buf->cap = cap;
    return true;
}

void lq_buf_int(lq_buf *buf, int64_t number)
{
    char digits[20];
    size_t start = sizeof digits;
    uint64_t rest = number < 0 ? 0 - (uint64_t)number : (uint64_t)number;

    do {
        digits[--start] = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);
    if (number < 0)
        lq_buf_char(buf, '-');
    lq_buf_add(buf, digits + start, sizeof digits - start);
}

void lq_buf_repeat(lq_buf *buf, char c, size_t count)
{
    if (lq_buf_reserve(buf, count)) {
        memset(buf->data + buf->len, c, count);
        buf->len += count;
    }
}

void lq_buf_vprintf(lq_buf *buf, const char *format, va_list args)
{
    for (size_t room = 64; lq_buf_reserve(buf, room);) {
        va_list copy;

        va_copy(copy, args);
        int len = vsnprintf(buf->data + buf->len, buf->cap - buf->len, format, copy);
        va_end(copy);
        room = (size_t)len; /* -1 becomes more than can be reserved */
        if (room < buf->cap - buf->len) {
            buf->len += room;
            return;
        }
    }
}

void lq_buf_printf(lq_buf *buf, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    lq_buf_vprintf(buf, format, args);
    va_end(args);
}

const char *lq_buf_cstr(lq_buf *buf)
{
    if (!buf->data)
        return "";
    buf->data[buf->len] = '\0';
    return buf->data;
}

lq_str lq_buf_view(lq_buf *buf)
{
    return (lq_str){ lq_buf_cstr(buf), buf->len };
}

int lq_buf_check(const lq_buf *buf, lq_error *err)
{
    return buf->failed ? lq_fail_memory(err) : 0;
}

void lq_buf_free(lq_buf *buf)
{
    free(buf->data);
    *buf = (lq_buf){ 0 };
}

bool lq_array_grow(void *items, size_t *cap, size_t count, size_t size)
{
    size_t wanted = count * 2 + 8;
    void *array;

    memcpy(&array, items, sizeof array);
    array = reallocarray(array, wanted, size);
    if (!array)
        return false;
    memcpy(items, &array, sizeof array);
    *cap = wanted;
    return true;
}
