/* The table of definitions. */
#include "config/macros.h"

#include <ctype.h>

enum { MAX_STORED = 64 << 20, MAX_WARNINGS = 1 << 14, FUEL = 1 << 27 };

size_t lq_macro_name_span(lq_str text)
{
    size_t len = 0;

    while (len < text.len && (isalnum((unsigned char)text.ptr[len]) || text.ptr[len] == '_' ||
                              text.ptr[len] == '.' || text.ptr[len] == '/'))
        len++;
    return len;
}

bool lq_str_cut(lq_str *rest, char separator, lq_str *head)
{
    const char *found = rest->len > 0 ? memchr(rest->ptr, separator, rest->len) : NULL;

    *head = lq_str_upto(*rest, found ? (size_t)(found - rest->ptr) : rest->len);
    *rest = lq_str_from(*rest, head->len + (found != NULL));
    return found != NULL;
}

int lq_place_fail(lq_place place, lq_error *err)
{
    if (place.line == 0)
        return lq_fail_prefix(err, "%s", place.file);
    return lq_fail_prefix(err, "%s, line %u", place.file, place.line);
}

void lq_macros_warn(lq_macros *macros, lq_place place, const char *format, ...)
{
    va_list args;

    if (macros->warnings.len > MAX_WARNINGS)
        return;
    lq_buf_text(&macros->warnings, place.file);
    if (place.line > 0)
        lq_buf_printf(&macros->warnings, ", line %u", place.line);
    lq_buf_text(&macros->warnings, ": ");
    va_start(args, format);
    lq_buf_vprintf(&macros->warnings, format, args);
    va_end(args);
    lq_buf_char(&macros->warnings, '\n');
}

void lq_macros_refuel(lq_macros *macros)
{
    macros->fuel = FUEL;
}

void lq_macros_free(lq_macros *macros)
{
    lq_arena_free(&macros->arena);
    lq_table_free(&macros->table);
    lq_buf_free(&macros->warnings);
}

const char *lq_macros_keep(lq_macros *macros, lq_str text, lq_error *err)
{
    const char *copy = NULL;

    macros->stored += text.len;
    if (macros->stored > MAX_STORED)
        lq_error_set(err, LQ_E_INPUT, "the definitions pass the limit of %d MiB", MAX_STORED >> 20);
    else if (!(copy = lq_arena_text(&macros->arena, text)))
        (void)lq_fail_memory(err);
    return copy;
}

static bool has_name(const void *macro, const void *name)
{
    return lq_str_casecmp(((const lq_macro *)macro)->name, *(const lq_str *)name) == 0;
}

lq_macro *lq_macros_get(const lq_macros *macros, lq_str name)
{
    return lq_table_find(&macros->table, lq_hash_caseless(name), has_name, &name);
}

static lq_macro *find_prefixed(const lq_macros *macros, lq_str prefix, lq_str name)
{
    char joined[LQ_MACRO_MAX_NAME];
    size_t len = prefix.len + 1 + name.len;

    if (prefix.len == 0 || name.len == 0 || len > sizeof joined)
        return NULL;
    memcpy(joined, prefix.ptr, prefix.len);
    joined[prefix.len] = '.';
    memcpy(joined + prefix.len + 1, name.ptr, name.len);
    return lq_macros_get(macros, (lq_str){ joined, len });
}

lq_macro *lq_macros_peek(const lq_macros *macros, lq_str name)
{
    lq_macro *found = NULL;

    for (size_t i = 0; !found && i < LQ_COUNT(macros->prefixes); i++)
        found = find_prefixed(macros, macros->prefixes[i], name);
    return found ? found : lq_macros_get(macros, name);
}

int lq_macros_find(lq_macros *macros, lq_str name, lq_macro **macro, lq_error *err)
{
    lq_macro *found = *macro = lq_macros_peek(macros, name);

    if (!found) {
        macros->drew |= LQ_DREW_UNDEFINED;
        return 0;
    }
    macros->drew |= found->draws;
    if (found->value.len == 0 && !found->compute && !(found->draws & LQ_DREW_LIVE))
        macros->drew |= LQ_DREW_UNDEFINED;
    if (found->used)
        *found->used = true;
    if (!found->compute)
        return 0;

    /* Cleared first, since computing may read settings that refer to this one. */
    lq_macro_compute *compute = found->compute;
    lq_str before = found->value;

    found->compute = NULL;
    if (compute(macros, found, err) == 0)
        return 0;
    found->compute = compute;
    found->value = before;
    return -1;
}

lq_macro *lq_macros_set(lq_macros *macros, lq_str name, lq_str value, lq_place place, lq_error *err)
{
    uint32_t hash = lq_hash_caseless(name);
    lq_macro *macro = lq_table_find(&macros->table, hash, has_name, &name);

    if (!macro) {
        if (!(macro = lq_arena_alloc(&macros->arena, sizeof *macro)) ||
            !lq_table_add(&macros->table, hash, macro)) {
            (void)lq_fail_memory(err);
            return NULL;
        }
        *macro = (lq_macro){ 0 };
    }
    *macro = (lq_macro){
        .name = name, .value = value, .place = place, .owner = macro->owner, .used = macro->used
    };
    return macro;
}

static int set_copy(lq_macros *macros, lq_str name, lq_str value, lq_place place, lq_error *err)
{
    if (name.len > LQ_MACRO_MAX_NAME)
        return lq_fail(err, LQ_E_INPUT, "the name is longer than the limit of %d bytes", LQ_MACRO_MAX_NAME);
    if (value.len > LQ_MACRO_MAX_VALUE)
        return lq_fail(err, LQ_E_INPUT, "%.*s is longer than the limit of %d MiB", LQ_STR_ARG(name),
                       LQ_MACRO_MAX_VALUE >> 20);
    if (!(name.ptr = lq_macros_keep(macros, name, err)) || !(value.ptr = lq_macros_keep(macros, value, err)))
        return -1;

    lq_macro *macro = lq_macros_set(macros, name, value, place, err);

    return !macro ? -1 : macros->assigned ? macros->assigned(macros, macro, err) : 0;
}

int lq_macros_assign(lq_macros *macros, lq_str name, lq_str value, lq_place place, lq_error *err)
{
    if (value.len == 0 || !memchr(value.ptr, '$', value.len))
        return set_copy(macros, name, value, place, err);

    lq_buf text = { 0 };
    int rc = lq_macros_expand_self(macros, name, value, &text, err);

    if (rc == 0)
        rc = set_copy(macros, name, lq_buf_view(&text), place, err);
    lq_buf_free(&text);
    return rc;
}
