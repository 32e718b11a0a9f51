/* Keeping untrusted text as text, in each place that we write it to. */
#include "queue/buf.h"

/* The length of the well-formed UTF-8 character that starts the text; 0 if there is none. */
static size_t character_length(lq_str text)
{
    static const struct {
        unsigned char first, last, low, high, len;
    } leads[] = {
        { 0xc2, 0xdf, 0x80, 0xbf, 2 }, { 0xe0, 0xe0, 0xa0, 0xbf, 3 }, { 0xed, 0xed, 0x80, 0x9f, 3 },
        { 0xe1, 0xef, 0x80, 0xbf, 3 }, { 0xf0, 0xf0, 0x90, 0xbf, 4 }, { 0xf1, 0xf3, 0x80, 0xbf, 4 },
        { 0xf4, 0xf4, 0x80, 0x8f, 4 },
    };
    const unsigned char *bytes = (const unsigned char *)text.ptr;

    if (bytes[0] < 0x80)
        return 1;
    for (size_t i = 0; i < LQ_COUNT(leads); i++) {
        if (bytes[0] < leads[i].first || bytes[0] > leads[i].last)
            continue;
        if (text.len < leads[i].len || bytes[1] < leads[i].low || bytes[1] > leads[i].high)
            return 0;
        for (size_t k = 2; k < leads[i].len; k++)
            if ((bytes[k] & 0xc0) != 0x80)
                return 0;
        return leads[i].len;
    }
    return 0;
}

/* The code of the C0 or C1 control character, or DEL, that starts the text; -1 for any other. */
static int control_code(lq_str text, size_t len)
{
    const unsigned char *bytes = (const unsigned char *)text.ptr;

    if (len == 1 && (bytes[0] < 0x20 || bytes[0] == 0x7f))
        return bytes[0];
    return len == 2 && bytes[0] == 0xc2 && bytes[1] < 0xa0 ? bytes[1] : -1;
}

void lq_buf_visible(lq_buf *buf, lq_str text)
{
    while (text.len > 0) {
        size_t len = character_length(text);
        int code = len > 0 ? control_code(text, len) : (unsigned char)text.ptr[0];

        if (code < 0 || code == '\t' || code == '\n')
            lq_buf_add(buf, text.ptr, len);
        else
            lq_buf_printf(buf, "\\x%02x", (unsigned)code);
        text = lq_str_from(text, len + (len == 0));
    }
}

void lq_buf_json(lq_buf *buf, lq_str text)
{
    static const char special[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";

    lq_buf_char(buf, '"');
    while (text.len > 0) {
        size_t len = character_length(text);
        int code = len > 0 ? control_code(text, len) : 0xfffd;
        bool plain = code < 0 && text.ptr[0] != '"' && text.ptr[0] != '\\';
        const char *known = plain ? NULL : memchr(special, text.ptr[0], sizeof special - 1);

        if (plain)
            lq_buf_add(buf, text.ptr, len);
        else if (known)
            lq_buf_printf(buf, "\\%c", letters[known - special]);
        else
            lq_buf_printf(buf, "\\u%04X", (unsigned)code);
        text = lq_str_from(text, len + (len == 0));
    }
    lq_buf_char(buf, '"');
}
