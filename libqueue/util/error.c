#include "queue/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void lq_error_set(lq_error *err, lq_code code, const char *format, ...)
{
    lq_error made = { .code = code }; /* an argument may be the old message */
    va_list args;

    va_start(args, format);
    vsnprintf(made.message, sizeof made.message, format, args);
    va_end(args);
    *err = made;
}

void lq_error_add_prefix(lq_error *err, const char *format, ...)
{
    char prefix[sizeof err->message / 2];
    va_list args;

    va_start(args, format);
    vsnprintf(prefix, sizeof prefix, format, args);
    va_end(args);
    lq_error_set(err, err->code, "%s: %s", prefix, err->message);
}
