/* Many small allocations that are freed together. */
#ifndef QUEUE_ARENA_H
#define QUEUE_ARENA_H

#include "queue/buf.h"

/* Starts as { 0 }. */
typedef struct {
    struct lq_arena_block *blocks;
    char *next;
    size_t left;
    bool failed; /* some allocation since the last reset returned NULL */
} lq_arena;

/* Not zeroed; aligned for pointers, int64_t and double. NULL when memory runs out. */
void *lq_arena_alloc(lq_arena *arena, size_t size);
void *lq_arena_copy(lq_arena *arena, const void *bytes, size_t size);
/* A NUL-terminated copy. */
char *lq_arena_text(lq_arena *arena, lq_str text);
/* Forget every allocation, but keep one block for the next ones. */
void lq_arena_reset(lq_arena *arena);
void lq_arena_free(lq_arena *arena);

#endif
