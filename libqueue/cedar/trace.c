#include "cedar/trace.h"

#include <stdio.h>

#include "cedar/wait.h"
#include "queue/pool.h"

static struct {
    void (*write)(void *context, const char *line);
    void *context;
    int64_t start;
} tracer;

void lq_trace_to(void (*trace)(void *context, const char *line), void *context)
{
    tracer.write = trace;
    tracer.context = context;
    tracer.start = lq_now_ms();
}

void lq_trace(const char *format, ...)
{
    char line[2048];
    va_list args;

    if (!tracer.write)
        return;

    int len = snprintf(line, sizeof line, "%5lld ms  ", (long long)(lq_now_ms() - tracer.start));

    va_start(args, format);
    vsnprintf(line + len, sizeof line - (size_t)len, format, args);
    va_end(args);
    tracer.write(tracer.context, line);
}
