#include "classad/times.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

lq_value lq_abstime_local(int64_t seconds)
{
    struct tm local;

    return lq_abstime(seconds, localtime_r(&(time_t){ seconds }, &local) ? (int32_t)local.tm_gmtoff : 0);
}

struct tm lq_abstime_split(const lq_value *time)
{
    time_t shifted = lq_wrapping_add(time->abstime.seconds, time->abstime.offset);
    struct tm parts;

    return gmtime_r(&shifted, &parts) ? parts : (struct tm){ 0 };
}

lq_duration lq_duration_of(int64_t seconds)
{
    return (lq_duration){ seconds / LQ_DAY, (int)(seconds % LQ_DAY / LQ_HOUR),
                          (int)(seconds % LQ_HOUR / LQ_MINUTE), (int)(seconds % LQ_MINUTE) };
}

lq_duration lq_reltime_split(double seconds)
{
    double size = seconds < 0 ? -seconds : seconds;
    lq_duration parts = lq_duration_of(lq_whole(size));

    parts.seconds += size - floor(size);
    return parts;
}

static void print_abstime(lq_buf *out, const lq_value *time)
{
    struct tm parts = lq_abstime_split(time);
    long long offset = llabs(time->abstime.offset);

    lq_buf_printf(out, "%lld-%02d-%02dT%02d:%02d:%02d%c%02lld:%02lld", parts.tm_year + 1900LL,
                  parts.tm_mon + 1, parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec,
                  time->abstime.offset > 0 ? '+' : '-', offset / LQ_HOUR, offset % LQ_HOUR / LQ_MINUTE);
}

static void print_reltime(lq_buf *out, double seconds)
{
    lq_duration parts = lq_reltime_split(seconds);

    if (seconds < 0)
        lq_buf_char(out, '-');
    if (parts.days)
        lq_buf_printf(out, "%lld+", (long long)parts.days);
    if (parts.days || parts.hours)
        lq_buf_printf(out, "%02d:", parts.hours);
    if (parts.days || parts.hours || parts.minutes)
        lq_buf_printf(out, "%02d:", parts.minutes);
    lq_buf_printf(out, "%02g", parts.seconds);
}

void lq_time_print(lq_buf *out, const lq_value *time)
{
    if (time->type == LQ_ABSTIME)
        print_abstime(out, time);
    else
        print_reltime(out, time->real);
}

/* Up to `width` characters, of which the leading digits count. */
static int leading_number(const char *text, size_t width)
{
    int number = 0;

    for (size_t i = 0; i < width && isdigit((unsigned char)text[i]); i++)
        number = number * 10 + text[i] - '0';
    return number;
}

/* Whether the text ends in this shape, where 9 is any digit and + either sign. */
static bool ends_like(lq_str text, const char *shape)
{
    size_t len = strlen(shape);

    if (text.len <= len)
        return false;
    for (const char *p = text.ptr + text.len - len; *shape; p++, shape++)
        if (*shape == '9' ? !isdigit((unsigned char)*p) : *p != *shape && !(*shape == '+' && *p == '-'))
            return false;
    return true;
}

/* Cut Z, +hhmm or +hh:mm off the end. */
static bool cut_zone(lq_str *text, int32_t *offset)
{
    lq_str trimmed = lq_str_trim(*text);
    size_t len = ends_like(*text, "+9999") ? 5 : ends_like(*text, "+99:99") ? 6 : 0;

    *offset = 0;
    if (ends_like(trimmed, "Z") || ends_like(trimmed, "z")) {
        *text = (lq_str){ trimmed.ptr, trimmed.len - 1 };
        return true;
    }
    if (len == 0)
        return false;
    text->len -= len;

    const char *zone = text->ptr + text->len;

    *offset = leading_number(zone + 1, 2) * LQ_HOUR + leading_number(zone + len - 2, 2) * LQ_MINUTE;
    if (*zone == '-')
        *offset = -*offset;
    return true;
}

static lq_str from_next_digit(lq_str text)
{
    while (text.len > 0 && !isdigit((unsigned char)*text.ptr))
        text = lq_str_from(text, 1);
    return text;
}

/* A year of four digits, then up to five fields of two, with any other characters between them. */
lq_value lq_abstime_parse(lq_str text)
{
    int32_t offset;
    bool zoned = cut_zone(&text, &offset);
    int fields[6] = { 0, 1 };

    text = from_next_digit(text);
    if (text.len < 4)
        return LQ_ERROR_VALUE;
    for (size_t i = 0, width = 4; i < LQ_COUNT(fields) && text.len >= width; i++, width = 2) {
        fields[i] = leading_number(text.ptr, width);
        text = from_next_digit(lq_str_from(text, width));
    }

    struct tm parts = { .tm_year = fields[0] - 1900,
                        .tm_mon = fields[1] - 1,
                        .tm_mday = fields[2],
                        .tm_hour = fields[3],
                        .tm_min = fields[4],
                        .tm_sec = fields[5] };
    struct tm local = parts;
    time_t as_local = mktime(&local);

    if (text.len > 0 || as_local == -1)
        return LQ_ERROR_VALUE;
    if (!zoned)
        offset = lq_abstime_local(as_local).abstime.offset;
    return lq_abstime(timegm(&parts) - offset, offset);
}

static bool cut_last(lq_str *text, const char *any_of)
{
    bool found = text->len > 0 && strchr(any_of, text->ptr[text->len - 1]);

    text->len -= found;
    return found;
}

/* Cut digits off the end, and white space on both sides of them. */
static double cut_number(lq_str *text, bool with_fraction)
{
    char digits[64] = "";

    *text = lq_str_trim(*text);

    size_t end = text->len;

    while (cut_last(text, "0123456789") || (with_fraction && cut_last(text, ".")))
        with_fraction &= text->ptr[text->len] != '.';
    memcpy(digits, text->ptr + text->len,
           end - text->len < sizeof digits ? end - text->len : sizeof digits - 1);
    *text = lq_str_trim(*text);
    return strtod(digits, NULL);
}

/* [-][days+][[hours:]minutes:]seconds, or with the letters d, h, m and s; read from the right. */
lq_value lq_reltime_parse(lq_str text)
{
    static const struct {
        const char *marks;
        int seconds;
    } units[] = { { "mM:", LQ_MINUTE }, { "hH:", LQ_HOUR }, { "dD+", LQ_DAY } };
    double seconds = 0, whole = 0;

    text = lq_str_trim(text);
    if (cut_last(&text, "sS") || (text.len > 0 && isdigit((unsigned char)text.ptr[text.len - 1])))
        seconds = cut_number(&text, true);
    for (size_t i = 0; i < LQ_COUNT(units); i++)
        if (cut_last(&text, units[i].marks))
            whole += cut_number(&text, false) * units[i].seconds;
    seconds += whole;
    if (cut_last(&text, "-"))
        seconds = -seconds;
    return text.len > 0 ? LQ_ERROR_VALUE : lq_reltime(seconds);
}
