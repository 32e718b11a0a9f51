/* Interned attribute names. */
#include <ctype.h>

#include "classad/name.h"
#include "util/table.h"

static lq_arena arena;
static lq_table spellings;

static bool is_spelled(const void *item, const void *key)
{
    return lq_str_equal(lq_name_str(item), *(const lq_str *)key);
}

static bool is_alike(const void *item, const void *key)
{
    return lq_str_casecmp(lq_name_str(item), *(const lq_str *)key) == 0;
}

const lq_name *lq_name_known(lq_str text)
{
    return lq_table_find(&spellings, lq_hash_caseless(text), is_alike, &text);
}

const lq_name *lq_name_of(lq_str text)
{
    uint32_t hash = lq_hash_caseless(text);
    lq_name *name = lq_table_find(&spellings, hash, is_spelled, &text);

    if (name)
        return name;
    name = text.len < UINT32_MAX ? lq_arena_alloc(&arena, sizeof *name + text.len + 1) : NULL;
    if (!name)
        return NULL;

    const lq_name *other = lq_name_known(text);

    name->key = other ? other->key : name;
    name->hash = hash;
    name->len = (uint32_t)text.len;
    if (text.len > 0)
        memcpy(name->text, text.ptr, text.len);
    name->text[text.len] = '\0';
    return lq_table_add(&spellings, hash, name) ? name : NULL;
}

bool lq_name_is_plain(lq_str text)
{
    for (size_t i = 0; i < text.len; i++)
        if (!isalnum((unsigned char)text.ptr[i]) && text.ptr[i] != '_')
            return false;
    return text.len > 0 && !isdigit((unsigned char)text.ptr[0]);
}

bool lq_names_has(const lq_names *names, const lq_name *name)
{
    for (size_t i = 0; i < names->count; i++)
        if (names->items[i]->key == name->key)
            return true;
    return false;
}

int lq_names_add(lq_names *names, lq_str name, lq_error *err)
{
    const lq_name *interned = lq_name_of(name);

    if (!interned || (!lq_names_has(names, interned) && !LQ_PUSH(names, interned)))
        return lq_fail_memory(err);
    return 0;
}

int lq_names_add_list(lq_names *names, const char *list, lq_error *err)
{
    for (lq_str rest = lq_str_of(list), name; lq_str_next_item(&rest, ", \t\r\n", &name);)
        if (lq_names_add(names, name, err) < 0)
            return -1;
    return 0;
}
