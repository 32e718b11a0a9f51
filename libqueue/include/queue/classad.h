/*
 * Ads, and the store that owns them.
 *
 * Ads are immutable and share all that they can: a store holds each distinct line `Name = text` once,
 * parses it on first use, and keeps one index for all ads with the same names. So two attributes made
 * from text in one store are the same pointer exactly when their lines are the same.
 */
#ifndef QUEUE_CLASSAD_H
#define QUEUE_CLASSAD_H

#include "queue/arena.h"

typedef struct lq_store lq_store;
typedef struct lq_attr lq_attr;
typedef struct lq_ad lq_ad;
typedef struct lq_expr lq_expr;

/* One spelling of an attribute name. Names are shared by all stores and last as long as the process. */
typedef struct lq_name {
    const struct lq_name *key; /* the same for every spelling of the name: compare these */
    uint32_t hash;             /* ignores case */
    uint32_t len;
    char text[]; /* NUL-terminated */
} lq_name;

/* NULL when memory runs out. */
const lq_name *lq_name_of(lq_str text);
/* Letters, digits and underscores, not starting with a digit. */
bool lq_name_is_plain(lq_str text);

static inline lq_str lq_name_str(const lq_name *name)
{
    return (lq_str){ name->text, name->len };
}

lq_store *lq_store_new(lq_error *err);
/* For anything else that should last as long as the store's ads. */
lq_arena *lq_store_arena(lq_store *store);
void lq_store_free(lq_store *store);

/* Attributes. Text follows the old string rules, as on the wire, and is not parsed here. */
const lq_attr *lq_attr_from_line(lq_store *store, lq_str line, lq_error *err);
const lq_attr *lq_attr_from_text(lq_store *store, lq_str name, lq_str text, lq_error *err);
/* Never shared. The expression must last as long as the store. */
const lq_attr *lq_attr_from_expr(lq_store *store, const lq_name *name, const lq_expr *expr, lq_error *err);
const lq_name *lq_attr_name(const lq_attr *attr);
/* The value as it was given. NUL-terminated. */
lq_str lq_attr_text(const lq_attr *attr);
/* NULL if the text does not parse; `err` may be NULL. */
const lq_expr *lq_attr_expr(const lq_attr *attr, lq_error *err);

/* An ad of these lines. Where a name comes twice, the last value and the first spelling win. */
const lq_ad *lq_ad_new(lq_store *store, const lq_attr *const *lines, size_t count, lq_error *err);
/* `ad`, less the names in `drop`, plus the attributes in `set`. */
const lq_ad *lq_ad_changed(lq_store *store, const lq_ad *ad, const lq_attr *const *set, size_t set_count,
                           const lq_name *const *drop, size_t drop_count, lq_error *err);

/* NULL if the ad lacks it. lq_ad_get is the fast one. */
const lq_attr *lq_ad_get(const lq_ad *ad, const lq_name *name);
const lq_attr *lq_ad_find(const lq_ad *ad, const char *name);

/* The ad's distinct attributes, sorted by name without regard to case. */
size_t lq_ad_count(const lq_ad *ad);
const lq_name *lq_ad_name_at(const lq_ad *ad, size_t index);
const lq_attr *lq_ad_attr_at(const lq_ad *ad, size_t index);

/* A walk in the order that HTCondor 25 gives a nested ad: shorter names first. Starts as { 0 }. */
typedef struct {
    size_t index; /* the answer */
    size_t visited, next;
    uint32_t len, longer;
} lq_ad_walk;

/* False after the last attribute. */
bool lq_ad_walk_next(const lq_ad *ad, lq_ad_walk *walk);

/* False for NULL, a formula or a literal of another type. The string ends in a NUL. */
bool lq_attr_int(const lq_attr *attr, int64_t *value);
bool lq_attr_bool(const lq_attr *attr, bool *value);
bool lq_attr_string(const lq_attr *attr, lq_str *value);

/* 0 unless the ad has an integer of that name. */
int64_t lq_ad_int(const lq_ad *ad, const char *name);

/* Growing arrays for LQ_PUSH. Each starts as { 0 }; free(items) releases it. */
typedef struct {
    const lq_ad **items;
    size_t count, cap;
} lq_ads;

typedef struct {
    const lq_attr **items;
    size_t count, cap;
} lq_attrs;

typedef struct {
    const lq_name **items;
    size_t count, cap;
} lq_names;

bool lq_names_has(const lq_names *names, const lq_name *name);
/* Append unless it is there in some spelling. */
int lq_names_add(lq_names *names, lq_str name, lq_error *err);
/* The same for each name of a list that is split by commas or white space. */
int lq_names_add_list(lq_names *names, const char *list, lq_error *err);

#endif
