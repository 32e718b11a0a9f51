/*
 * Memory for the analysis. It makes many small allocations and owns them all through arenas, so a failure
 * jumps straight back to the public function that was called, and nothing in between checks for one.
 */
#ifndef ANALYZE_SPACE_H
#define ANALYZE_SPACE_H

#include <setjmp.h>

#include "queue/classad.h"

typedef struct {
    jmp_buf escape;
    lq_error *err;
} lq_guard;

/* The first statement of a public function, which must call no other that has one. */
#define LQ_GUARD(guard, error)                                                                               \
    do {                                                                                                     \
        (guard)->err = (error);                                                                              \
        if (setjmp((guard)->escape))                                                                         \
            return -1;                                                                                       \
    } while (0)

/* For a function that is called under LQ_GUARD, and whose variables must stay out of that frame. */
#define LQ_GUARDED __attribute__((noinline))

/* For the result of a call that was given guard->err. */
void lq_must(lq_guard *guard, bool succeeded);
void lq_must_have_memory(lq_guard *guard, bool had);

typedef struct {
    lq_guard *guard;
    lq_arena arena;
    size_t used;
} lq_space;

/* Zeroed. */
void *lq_take(lq_space *space, size_t count, size_t size);
void *lq_take_copy(lq_space *space, const void *bytes, size_t size);
/* A copy of the buffer's text. The buffer is left empty. */
const char *lq_take_buf(lq_space *space, lq_buf *text);
void lq_space_reset(lq_space *space);
void lq_space_grow(lq_space *space, void *items, size_t *cap, size_t size);

/* As LQ_PUSH, for a list that lives in the space. */
#define LQ_APPEND(space, list, ...)                                                                          \
    do {                                                                                                     \
        if ((list)->count == (list)->cap)                                                                    \
            lq_space_grow(space, &(list)->items, &(list)->cap, sizeof *(list)->items);                       \
        (list)->items[(list)->count] = (__VA_ARGS__);                                                        \
        (list)->count++;                                                                                     \
    } while (0)

/* Append it unless it is there. */
void lq_note_name(lq_space *space, lq_names *names, const lq_name *name);
/* The name that is made of these two parts. */
const lq_name *lq_joined_name(lq_space *space, const char *prefix, lq_str rest);

#endif
