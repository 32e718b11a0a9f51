#include "queue/arena.h"

#include <stdlib.h>

enum { ALIGNMENT = 8, FIRST_BLOCK = 1 << 12, LARGEST_BLOCK = 1 << 20 };

struct lq_arena_block {
    struct lq_arena_block *older;
    size_t size;
    char bytes[];
};

static bool add_block(lq_arena *arena, size_t needed)
{
    size_t size = arena->blocks ? arena->blocks->size * 2 : FIRST_BLOCK;

    if (size > LARGEST_BLOCK)
        size = LARGEST_BLOCK;
    if (size < needed)
        size = needed;

    struct lq_arena_block *block = malloc(sizeof *block + size);

    if (!block)
        return false;
    block->older = arena->blocks;
    block->size = size;
    arena->blocks = block;
    arena->next = block->bytes;
    arena->left = size;
    return true;
}

void *lq_arena_alloc(lq_arena *arena, size_t size)
{
    size_t rounded = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;

    if (size > SIZE_MAX / 2 || ((!arena->next || rounded > arena->left) && !add_block(arena, rounded))) {
        arena->failed = true;
        return NULL;
    }

    char *bytes = arena->next;

    arena->next += rounded;
    arena->left -= rounded;
    return bytes;
}

void *lq_arena_copy(lq_arena *arena, const void *bytes, size_t size)
{
    void *copy = lq_arena_alloc(arena, size);

    return copy && size > 0 ? memcpy(copy, bytes, size) : copy;
}

char *lq_arena_text(lq_arena *arena, lq_str text)
{
    char *copy = lq_arena_alloc(arena, text.len + 1);

    if (!copy)
        return NULL;
    if (text.len > 0)
        memcpy(copy, text.ptr, text.len);
    copy[text.len] = '\0';
    return copy;
}

static void free_blocks(struct lq_arena_block *block)
{
    while (block) {
        struct lq_arena_block *older = block->older;

        free(block);
        block = older;
    }
}

void lq_arena_reset(lq_arena *arena)
{
    arena->failed = false;
    if (!arena->blocks)
        return;
    free_blocks(arena->blocks->older);
    arena->blocks->older = NULL;
    arena->next = arena->blocks->bytes;
    arena->left = arena->blocks->size;
}

void lq_arena_free(lq_arena *arena)
{
    free_blocks(arena->blocks);
    *arena = (lq_arena){ 0 };
}
