#include "util/table.h"

#include <stdlib.h>

static void place(lq_table *table, uint32_t hash, void *item)
{
    size_t i = hash;

    while (table->hashes[i &= table->cap - 1] != 0)
        i++;
    table->hashes[i] = hash;
    table->items[i] = item;
    table->count++;
}

static bool grow(lq_table *table)
{
    size_t cap = table->cap ? table->cap * 2 : 64;
    uint32_t *hashes = calloc(cap, sizeof *hashes);
    void **items = malloc(cap * sizeof *items);
    lq_table old = *table;

    if (!hashes || !items) {
        free(hashes);
        free(items);
        return false;
    }
    *table = (lq_table){ hashes, items, 0, cap };
    for (size_t i = 0; i < old.cap; i++)
        if (old.hashes[i] != 0)
            place(table, old.hashes[i], old.items[i]);
    lq_table_free(&old);
    return true;
}

bool lq_table_add(lq_table *table, uint32_t hash, void *item)
{
    if (table->count >= table->cap / 4 * 3 && !grow(table))
        return false;
    place(table, hash + !hash, item);
    return true;
}

void lq_table_free(lq_table *table)
{
    free(table->hashes);
    free(table->items);
    *table = (lq_table){ 0 };
}

static uint64_t mix(uint64_t state, uint64_t word)
{
    state = (state ^ word) * 0x9e3779b97f4a7c15U;
    return state ^ (state >> 29);
}

/* `fold` is or-ed into every word: 0x20 in each byte makes the two cases of a letter alike. */
static uint32_t hash_words(const char *bytes, size_t len, uint64_t fold)
{
    uint64_t state = len, word = 0;

    for (; len >= sizeof word; bytes += sizeof word, len -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        state = mix(state, word | fold);
    }
    for (word = 0; len > 0; len--)
        word = word << 8 | (unsigned char)bytes[len - 1];
    return (uint32_t)(mix(mix(state, word | fold), 0) >> 32);
}

uint32_t lq_hash(const void *bytes, size_t len)
{
    return hash_words(bytes, len, 0);
}

uint32_t lq_hash_caseless(lq_str text)
{
    return hash_words(text.ptr, text.len, 0x2020202020202020U);
}
