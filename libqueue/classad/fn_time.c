/* Functions of times. */
#include <math.h>
#include <stdlib.h>

#include "classad/builtin.h"
#include "classad/name.h"
#include "classad/times.h"

enum { LONGEST_FORMATTED = 1023 };

static lq_value epoch_seconds(const lq_call *call)
{
    (void)call;
    return lq_int(time(NULL));
}

enum { NOW, ZONE_OFFSET, SINCE_MIDNIGHT };

static lq_value from_clock(const lq_call *call)
{
    lq_value now = lq_abstime_local(time(NULL));

    if (call->variant == SINCE_MIDNIGHT)
        return lq_reltime((double)((now.abstime.seconds + now.abstime.offset) % LQ_DAY));
    return call->variant == NOW ? now : lq_reltime(now.abstime.offset);
}

/* HTCondor keeps only 32 bits of a number that it makes into a time. */
static bool whole_seconds(const lq_value *value, int32_t *seconds)
{
    if (value->type == LQ_INT)
        *seconds = (int32_t)value->integer;
    else if (value->type == LQ_REAL || value->type == LQ_RELTIME)
        *seconds = lq_whole32(value->real);
    else
        return false;
    return true;
}

/* Text is read only as a literal, by the parser. Here HTCondor hands it back. */
static lq_value to_abstime(const lq_call *call)
{
    const lq_value *arg = &call->args[0];
    int32_t seconds, offset = 0;

    if (call->count == 0)
        return from_clock(call);
    if (call->count > 1 && !whole_seconds(&call->args[1], &offset))
        return LQ_ERROR_VALUE;
    if (!whole_seconds(arg, &seconds))
        return arg->type == LQ_UNDEFINED || arg->type == LQ_STRING || arg->type == LQ_ABSTIME
                   ? *arg
                   : LQ_ERROR_VALUE;
    if (arg->type == LQ_INT && offset == -1)
        return lq_give_up(call->ev);
    return call->count > 1 ? lq_abstime(seconds, offset) : lq_abstime_local(seconds);
}

static lq_value to_reltime(const lq_call *call)
{
    const lq_value *arg = &call->args[0];

    switch (arg->type) {
    case LQ_INT:
        return lq_reltime((int32_t)arg->integer);
    case LQ_REAL:
    case LQ_RELTIME:
        return lq_reltime(arg->real);
    case LQ_ABSTIME:
        return lq_reltime((double)arg->abstime.seconds);
    case LQ_STRING:
        return lq_reltime(0); /* as in HTCondor, which reads only literals */
    default:
        return LQ_ERROR_VALUE;
    }
}

/* Those up to SECONDS belong to absolute times, and those from HOURS to relative ones. */
enum { YEAR, MONTH, DAY_OF_YEAR, DAY_OF_MONTH, DAY_OF_WEEK, HOURS, MINUTES, SECONDS, DAYS };

static lq_value get_field(const lq_call *call)
{
    const lq_value *arg = &call->args[0];

    if (arg->type == LQ_ABSTIME && call->variant <= SECONDS) {
        lq_value local = lq_abstime_local(arg->abstime.seconds);
        struct tm t = lq_abstime_split(&local);
        int64_t fields[] = { t.tm_year + 1900LL, t.tm_mon + 1, t.tm_yday, t.tm_mday,
                             t.tm_wday,          t.tm_hour,    t.tm_min,  t.tm_sec };

        return lq_int(fields[call->variant]);
    }
    if (arg->type == LQ_RELTIME && call->variant >= HOURS) {
        lq_duration d = lq_duration_of(lq_whole(arg->real));
        int64_t fields[] = { d.hours, d.minutes, (int)d.seconds, d.days };

        return lq_int(fields[call->variant - HOURS]);
    }
    return LQ_ERROR_VALUE;
}

/* A number is an instant in the local zone; anything else stays as it is. */
static lq_value as_time(const lq_value *value)
{
    if (value->type == LQ_INT || value->type == LQ_REAL)
        return lq_abstime_local(value->type == LQ_INT ? value->integer : lq_whole32(value->real));
    return *value;
}

static void print_abstime_ad(lq_buf *out, const lq_value *time)
{
    struct tm t = lq_abstime_split(time);

    lq_buf_printf(
        out, "[Type=\"AbsoluteTime\";Year=%lld;Month=%d;Day=%d;Hours=%d;Minutes=%d;Seconds=%d;Offset=%d]",
        t.tm_year + 1900LL, t.tm_mon + 1, t.tm_mday, t.tm_hour, t.tm_min, t.tm_sec, time->abstime.offset);
}

/* The sign goes on the largest part that is not 0. */
static void print_reltime_ad(lq_buf *out, double seconds)
{
    lq_duration d = lq_reltime_split(seconds);

    if (seconds < 0 && d.days > 0)
        d.days = -d.days;
    else if (seconds < 0 && d.hours > 0)
        d.hours = -d.hours;
    else if (seconds < 0 && d.minutes > 0)
        d.minutes = -d.minutes;
    else if (seconds < 0)
        d.seconds = -d.seconds;
    lq_buf_printf(out, "[Type=\"RelativeTime\";Days=%lld;Hours=%d;Minutes=%d;Seconds=", (long long)d.days,
                  d.hours, d.minutes);
    lq_buf_printf(out, isfinite(d.seconds) ? "%.17e]" : "real(\"%f\")]", d.seconds);
}

static lq_value split_time(const lq_call *call)
{
    lq_value time = as_time(&call->args[0]);

    if (time.type == LQ_ABSTIME)
        print_abstime_ad(&call->ev->text, &time);
    else if (time.type == LQ_RELTIME)
        print_reltime_ad(&call->ev->text, time.real);
    else
        return LQ_ERROR_VALUE;

    lq_value text = lq_take_text(call->ev);

    return text.type == LQ_STRING ? lq_evaluate_text(call->ev, text.string, &lq_no_scope) : text;
}

static int field_of(lq_evaluation *ev, const lq_value *ad, const char *text, int origin)
{
    const lq_name *name = lq_name_known(lq_str_of(text));
    lq_binding found = name ? lq_look_up(ev, ad->ad.scope, name) : (lq_binding){ 0 };
    lq_value value = found.expr ? lq_evaluate_in(ev, found, found.scope) : LQ_UNDEFINED_VALUE;

    return value.type == LQ_INT ? (int32_t)lq_wrapping_add(value.integer, -origin) : 0;
}

/* From an ad such as splitTime() makes. */
static struct tm parts_in_ad(lq_evaluation *ev, const lq_value *ad)
{
    struct tm parts = { .tm_year = field_of(ev, ad, "Year", 1900),
                        .tm_mon = field_of(ev, ad, "Month", 1),
                        .tm_mday = field_of(ev, ad, "Day", 0) };
    struct tm first = { .tm_year = parts.tm_year, .tm_mon = parts.tm_mon, .tm_mday = 1 }, date = parts;

    timegm(&first);
    timegm(&date);
    parts.tm_wday = date.tm_wday;
    parts.tm_yday = (int32_t)(first.tm_yday - 1LL + parts.tm_mday);
    parts.tm_hour = field_of(ev, ad, "Hours", 0);
    parts.tm_min = field_of(ev, ad, "Minutes", 0);
    parts.tm_sec = field_of(ev, ad, "Seconds", 0);
    return parts;
}

static lq_value format_time(const lq_call *call)
{
    lq_value when = call->count > 0 ? as_time(&call->args[0]) : from_clock(call);
    char text[LONGEST_FORMATTED];

    if (when.type != LQ_ABSTIME && when.type != LQ_AD)
        return LQ_ERROR_VALUE;

    struct tm parts = when.type == LQ_AD ? parts_in_ad(call->ev, &when) : lq_abstime_split(&when);

    /* %Z then names the local zone, as in HTCondor. */
    parts.tm_zone = NULL;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    size_t len = strftime(text, sizeof text, lq_text_arg(call, 1, "%c"), &parts);
#pragma GCC diagnostic pop

    return lq_make_string(call->ev, (lq_str){ text, len });
}

/* [[[days+]hours:]minutes:]seconds */
static lq_value interval(const lq_call *call)
{
    lq_value total = lq_to_int(&call->args[0]);
    lq_buf *out = &call->ev->text;

    if (total.type != LQ_INT)
        return LQ_ERROR_VALUE;

    lq_duration d = lq_duration_of((int32_t)total.integer);
    int parts[] = { (int)d.days, d.hours, d.minutes, (int)d.seconds };
    size_t first = 0;

    while (first < LQ_COUNT(parts) - 1 && parts[first] == 0)
        first++;
    lq_buf_int(out, parts[first]);
    for (size_t i = first + 1; i < LQ_COUNT(parts); i++)
        lq_buf_printf(out, "%c%02d", i == 1 ? '+' : ':', abs(parts[i]));
    return lq_take_text(call->ev);
}

const lq_builtin lq_time_builtins[] = {
    { "time", "", LQ_PLAIN, 0, epoch_seconds },
    { "currentTime", "", LQ_PLAIN, NOW, from_clock },
    { "timeZoneOffset", "", LQ_PLAIN, ZONE_OFFSET, from_clock },
    { "dayTime", "", LQ_PLAIN, SINCE_MIDNIGHT, from_clock },
    { "absTime", "?vv", LQ_PLAIN, NOW, to_abstime },
    { "relTime", "v", LQ_UNDEFINING, 0, to_reltime },
    { "getYear", "v", LQ_PLAIN, YEAR, get_field },
    { "getMonth", "v", LQ_PLAIN, MONTH, get_field },
    { "getDayOfYear", "v", LQ_PLAIN, DAY_OF_YEAR, get_field },
    { "getDayOfMonth", "v", LQ_PLAIN, DAY_OF_MONTH, get_field },
    { "getDayOfWeek", "v", LQ_PLAIN, DAY_OF_WEEK, get_field },
    { "getDays", "v", LQ_PLAIN, DAYS, get_field },
    { "getHours", "v", LQ_PLAIN, HOURS, get_field },
    { "getMinutes", "v", LQ_PLAIN, MINUTES, get_field },
    { "getSeconds", "v", LQ_PLAIN, SECONDS, get_field },
    { "splitTime", "v", LQ_UNDEFINING, 0, split_time },
    { "formatTime", "?vs", LQ_PLAIN, NOW, format_time },
    { "interval", "v", LQ_PLAIN, 0, interval },
    { 0 },
};
