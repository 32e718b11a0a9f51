#include "analyze/space.h"

enum { FIRST_CAP = 8 };

void lq_must(lq_guard *guard, bool succeeded)
{
    if (!succeeded)
        longjmp(guard->escape, 1);
}

void lq_must_have_memory(lq_guard *guard, bool had)
{
    lq_must(guard, had || lq_fail_memory(guard->err) == 0);
}

static void *take(lq_space *space, size_t size)
{
    void *bytes = lq_arena_alloc(&space->arena, size + !size);

    lq_must_have_memory(space->guard, bytes);
    space->used += size;
    return bytes;
}

void *lq_take(lq_space *space, size_t count, size_t size)
{
    return memset(take(space, count * size), 0, count * size);
}

void *lq_take_copy(lq_space *space, const void *bytes, size_t size)
{
    return size > 0 ? memcpy(take(space, size), bytes, size) : take(space, 0);
}

const char *lq_take_buf(lq_space *space, lq_buf *text)
{
    lq_str whole = lq_buf_view(text);

    lq_must_have_memory(space->guard, !text->failed);
    text->len = 0;
    return lq_take_copy(space, whole.ptr, whole.len + 1);
}

void lq_space_reset(lq_space *space)
{
    lq_arena_reset(&space->arena);
    space->used = 0;
}

void lq_space_grow(lq_space *space, void *items, size_t *cap, size_t size)
{
    size_t more = *cap > 0 ? *cap * 2 : FIRST_CAP;
    void *old, *moved = take(space, more * size);

    memcpy(&old, items, sizeof old);
    if (*cap > 0)
        memcpy(moved, old, *cap * size);
    memcpy(items, &moved, sizeof moved);
    *cap = more;
}

void lq_note_name(lq_space *space, lq_names *names, const lq_name *name)
{
    if (!lq_names_has(names, name))
        LQ_APPEND(space, names, name);
}

const lq_name *lq_joined_name(lq_space *space, const char *prefix, lq_str rest)
{
    lq_buf text = { 0 };

    lq_buf_text(&text, prefix);
    lq_buf_str(&text, rest);

    const lq_name *name = text.failed ? NULL : lq_name_of(lq_buf_view(&text));

    lq_buf_free(&text);
    lq_must_have_memory(space->guard, name);
    return name;
}
