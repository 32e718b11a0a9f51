/* Making values, and the conversions that HTCondor applies to them. */
#ifndef CLASSAD_VALUE_H
#define CLASSAD_VALUE_H

#include "queue/expr.h"

#define LQ_UNDEFINED_VALUE ((lq_value){ .type = LQ_UNDEFINED })
#define LQ_ERROR_VALUE ((lq_value){ .type = LQ_ERROR })

static inline lq_value lq_bool(bool boolean)
{
    return (lq_value){ .type = LQ_BOOL, .boolean = boolean };
}

static inline lq_value lq_int(int64_t integer)
{
    return (lq_value){ .type = LQ_INT, .integer = integer };
}

static inline lq_value lq_real(double real)
{
    return (lq_value){ .type = LQ_REAL, .real = real };
}

/* The text must end in a NUL. */
static inline lq_value lq_string(lq_str text)
{
    return (lq_value){ .type = LQ_STRING, .string = text };
}

static inline lq_value lq_abstime(int64_t seconds, int32_t offset)
{
    return (lq_value){ .type = LQ_ABSTIME, .abstime = { seconds, offset } };
}

static inline lq_value lq_reltime(double seconds)
{
    return (lq_value){ .type = LQ_RELTIME, .real = seconds };
}

/* Booleans count as 0 and 1. */
static inline bool lq_is_number(const lq_value *value)
{
    return value->type == LQ_BOOL || value->type == LQ_INT || value->type == LQ_REAL;
}

/* Out of range these give the least integer, as HTCondor does on x86-64. */
static inline int64_t lq_whole(double real)
{
    return real >= -0x1p63 && real < 0x1p63 ? (int64_t)real : INT64_MIN;
}

static inline int32_t lq_whole32(double real)
{
    return real >= -0x1p31 && real < 0x1p31 ? (int32_t)real : INT32_MIN;
}

static inline int64_t lq_wrapping_add(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

#endif
