/* How libqueue reports failure: -1 or NULL, and an lq_error filled with a code and a sentence. */
#ifndef QUEUE_ERROR_H
#define QUEUE_ERROR_H

#define LQ_PRINTF(fmt, first) __attribute__((format(printf, fmt, first)))
#define LQ_COUNT(array) (sizeof(array) / sizeof((array)[0]))

typedef enum {
    LQ_E_FAILED = 1, /* anything without a code of its own */
    LQ_E_MEMORY,
    LQ_E_INPUT,    /* what the user typed or saved cannot be accepted */
    LQ_E_NETWORK,  /* a daemon is out of reach, fell silent or hung up */
    LQ_E_DENIED,   /* a daemon refused us */
    LQ_E_NO_MATCH, /* the selection holds no job */
    LQ_E_CONFLICT, /* someone else changed the job first */
    LQ_E_CANCELLED,
    LQ_E_UNSETTLED /* a commit was sent and its reply was lost */
} lq_code;

typedef struct {
    lq_code code;
    char message[1024]; /* lower case, no final full stop; may hold untrusted text */
} lq_error;

void lq_error_set(lq_error *err, lq_code code, const char *format, ...) LQ_PRINTF(3, 4);
void lq_error_add_prefix(lq_error *err, const char *format, ...) LQ_PRINTF(2, 3);

static inline int lq_failed(void)
{
    return -1;
}

/* These are -1, in a way that compilers and analysers can see. */
#define lq_fail(err, code, ...) (lq_error_set(err, code, __VA_ARGS__), lq_failed())
#define lq_fail_memory(err) lq_fail(err, LQ_E_MEMORY, "out of memory")
/* Keeps the code, and puts "PREFIX: " before the message. */
#define lq_fail_prefix(err, ...) (lq_error_add_prefix(err, __VA_ARGS__), lq_failed())

#endif
