/* A hash set of pointers, for interning and memos. The caller hashes and compares. */
#ifndef UTIL_TABLE_H
#define UTIL_TABLE_H

#include "queue/buf.h"

/* Starts as { 0 }. */
typedef struct {
    uint32_t *hashes; /* 0 marks a free place */
    void **items;
    size_t count, cap;
} lq_table;

typedef bool lq_table_match(const void *item, const void *key);

static inline void *lq_table_find(const lq_table *table, uint32_t hash, lq_table_match *match,
                                  const void *key)
{
    hash += !hash;
    for (size_t i = hash; table->cap > 0 && table->hashes[i &= table->cap - 1] != 0; i++)
        if (table->hashes[i] == hash && match(table->items[i], key))
            return table->items[i];
    return NULL;
}

/* The item must not be there yet. False when memory runs out. */
bool lq_table_add(lq_table *table, uint32_t hash, void *item);
/* The items stay the caller's. */
void lq_table_free(lq_table *table);

uint32_t lq_hash(const void *bytes, size_t len);
uint32_t lq_hash_caseless(lq_str text);

#endif
