/* Absolute and relative times, to and from text. */
#ifndef CLASSAD_TIMES_H
#define CLASSAD_TIMES_H

#include <time.h>

#include "classad/value.h"

enum { LQ_MINUTE = 60, LQ_HOUR = 60 * LQ_MINUTE, LQ_DAY = 24 * LQ_HOUR };

/* A relative time, in parts. */
typedef struct {
    int64_t days;
    int hours, minutes;
    double seconds;
} lq_duration;

/* LQ_ERROR if the text, which must end in a NUL, is no such time. */
lq_value lq_abstime_parse(lq_str text);
lq_value lq_reltime_parse(lq_str text);
/* What goes between the quotes of absTime("") or relTime(""). */
void lq_time_print(lq_buf *out, const lq_value *time);

/* The instant, with the offset that the local zone has then. */
lq_value lq_abstime_local(int64_t seconds);
/* The date and time of day at the value's own offset; zeroed if the year is out of range. */
struct tm lq_abstime_split(const lq_value *time);
/* Each part has the sign of the whole. */
lq_duration lq_duration_of(int64_t seconds);
/* Without its sign, and with its fraction. */
lq_duration lq_reltime_split(double seconds);

#endif
