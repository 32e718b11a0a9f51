/* Slices of text and growing buffers. */
#ifndef QUEUE_BUF_H
#define QUEUE_BUF_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "queue/error.h"

/* Borrowed text; it ends in a NUL only where a function says so. */
typedef struct {
    const char *ptr;
    size_t len;
} lq_str;

#define LQ_STR(literal) ((lq_str){ "" literal, sizeof(literal) - 1 })
#define LQ_STR_ARG(s) (int)(s).len, (s).ptr /* for "%.*s" */

static inline lq_str lq_str_of(const char *text)
{
    return (lq_str){ text, strlen(text) };
}

static inline lq_str lq_str_from(lq_str s, size_t offset)
{
    return (lq_str){ s.ptr + offset, s.len - offset };
}

lq_str lq_str_trim(lq_str s);
bool lq_str_equal(lq_str a, lq_str b);
/* These two ignore the case of ASCII letters. */
int lq_str_casecmp(lq_str a, lq_str b);
bool lq_str_has_caseprefix(lq_str s, lq_str prefix);

/* In any case. */
static inline bool lq_is_word(lq_str text, const char *word)
{
    return text.len == strlen(word) && lq_str_casecmp(text, lq_str_of(word)) == 0;
}

/* Whether so many letters added, left out, changed or swapped turn one word into the other. Keep to a few. */
bool lq_within_slips(lq_str a, lq_str b, size_t slips);

/* Cut the next non-empty item off *rest. False when there is none. */
bool lq_str_next_item(lq_str *rest, const char *separators, lq_str *item);
/* Whether a list split by commas or white space has this word, in any case. */
bool lq_list_has(lq_str list, lq_str word);
/* Cut the next line off *rest, without its LF or CRLF. False at the end. */
bool lq_str_next_line(lq_str *rest, lq_str *line);

/* Starts as { 0 }. Running out of memory is sticky: add freely, then call lq_buf_check once. */
typedef struct {
    char *data;
    size_t len, cap;
    bool failed;
} lq_buf;

/* Make room for `more` bytes and a NUL after data + len. */
bool lq_buf_reserve(lq_buf *buf, size_t more);

static inline void lq_buf_add(lq_buf *buf, const void *bytes, size_t len)
{
    if (len > 0 && (buf->cap - buf->len > len || lq_buf_reserve(buf, len))) {
        memcpy(buf->data + buf->len, bytes, len);
        buf->len += len;
    }
}

static inline void lq_buf_char(lq_buf *buf, char c)
{
    lq_buf_add(buf, &c, 1);
}

static inline void lq_buf_str(lq_buf *buf, lq_str s)
{
    lq_buf_add(buf, s.ptr, s.len);
}

static inline void lq_buf_text(lq_buf *buf, const char *text)
{
    lq_buf_add(buf, text, strlen(text));
}

void lq_buf_int(lq_buf *buf, int64_t number);
void lq_buf_repeat(lq_buf *buf, char c, size_t count);
void lq_buf_printf(lq_buf *buf, const char *format, ...) LQ_PRINTF(2, 3);
void lq_buf_vprintf(lq_buf *buf, const char *format, va_list args) LQ_PRINTF(2, 0);
/* Text with each control character but tab and newline spelled out, so that it is safe on a terminal. */
void lq_buf_visible(lq_buf *buf, lq_str text);
/* A quoted JSON string. Bytes that are not UTF-8 become U+FFFD. */
void lq_buf_json(lq_buf *buf, lq_str text);

/* The contents, NUL-terminated and never NULL, until the buffer next changes. */
const char *lq_buf_cstr(lq_buf *buf);
lq_str lq_buf_view(lq_buf *buf);
int lq_buf_check(const lq_buf *buf, lq_error *err);
void lq_buf_free(lq_buf *buf);

/*
 * Append a whole text file, or standard input for "-", less a UTF-8 byte-order mark. A file that is
 * longer than `limit` bytes or holds a NUL (as UTF-16 does) is refused. Messages name the file.
 */
int lq_buf_read_text(lq_buf *buf, const char *path, size_t limit, lq_error *err);

/* Make room for one more element in a malloc'ed array; `items` is the address of its pointer. */
bool lq_array_grow(void *items, size_t *cap, size_t count, size_t size);

/* Append to any struct with `items`, `count` and `cap`. False when memory runs out. */
#define LQ_PUSH(list, item)                                                                                  \
    (((list)->count < (list)->cap ||                                                                         \
      lq_array_grow(&(list)->items, &(list)->cap, (list)->count, sizeof(*(list)->items)))                    \
         ? ((list)->items[(list)->count++] = (item), true)                                                   \
         : false)

/* For LQ_PUSH. Starts as { 0 }; free(items) releases it, but not the texts. */
typedef struct {
    const char **items;
    size_t count, cap;
} lq_texts;

#endif
