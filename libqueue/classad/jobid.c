#include "queue/jobid.h"

#include <ctype.h>
#include <stdlib.h>

int lq_job_id_compare(lq_job_id a, lq_job_id b)
{
    if (a.cluster != b.cluster)
        return a.cluster < b.cluster ? -1 : 1;
    return (a.proc > b.proc) - (a.proc < b.proc);
}

static bool number_of(const lq_attr *attr, int32_t *number)
{
    int64_t value;

    if (!lq_attr_int(attr, &value) || value < LQ_CLUSTER_AD || value > INT32_MAX)
        return false;
    *number = (int32_t)value;
    return true;
}

bool lq_ad_job_id(const lq_ad *ad, lq_job_id *id)
{
    static const lq_name *cluster, *proc;

    if (!proc && (!(cluster = lq_name_of(LQ_STR("ClusterId"))) || !(proc = lq_name_of(LQ_STR("ProcId")))))
        return false;
    if (!number_of(lq_ad_get(ad, proc), &id->proc))
        id->proc = LQ_CLUSTER_AD;
    return number_of(lq_ad_get(ad, cluster), &id->cluster);
}

typedef struct {
    uint64_t key;
    const lq_ad *ad;
} keyed_ad;

/* One stable pass of a radix sort. False if all keys agree on that byte, so that nothing was moved. */
static bool distribute(const keyed_ad *from, keyed_ad *to, size_t count, unsigned shift)
{
    size_t starts[257] = { 0 };

    for (size_t i = 0; i < count; i++)
        starts[(from[i].key >> shift & 0xff) + 1]++;
    if (starts[(from[0].key >> shift & 0xff) + 1] == count)
        return false;
    for (size_t digit = 1; digit < 256; digit++)
        starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[starts[from[i].key >> shift & 0xff]++] = from[i];
    return true;
}

size_t lq_ads_first_from(const lq_ads *ads, lq_job_id id)
{
    size_t low = 0;
    lq_job_id other;

    for (size_t high = ads->count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (lq_ad_job_id(ads->items[middle], &other) && lq_job_id_compare(other, id) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int lq_ads_sort_by_id(lq_ads *ads, lq_error *err)
{
    if (ads->count < 2)
        return 0;

    keyed_ad *both = calloc(ads->count * 2, sizeof *both);

    if (!both)
        return lq_fail_memory(err);

    keyed_ad *from = both, *to = both + ads->count;

    for (size_t i = 0; i < ads->count; i++) {
        lq_job_id id;

        from[i] = (keyed_ad){ UINT64_MAX, ads->items[i] };
        if (lq_ad_job_id(from[i].ad, &id))
            from[i].key = (uint64_t)((uint32_t)id.cluster + 1) << 32 | ((uint32_t)id.proc + 1);
    }
    for (unsigned shift = 0; shift < 64; shift += 8) {
        if (distribute(from, to, ads->count, shift)) {
            keyed_ad *sorted = to;

            to = from;
            from = sorted;
        }
    }
    for (size_t i = 0; i < ads->count; i++)
        ads->items[i] = from[i].ad;
    free(both);
    return 0;
}

/* Extend `range` by one that does not start before it, if the two touch. */
static bool absorb(lq_id_range *range, lq_id_range next)
{
    if (next.cluster != range->cluster || next.first < range->first || next.first - 1 > range->last)
        return false;
    if (next.last > range->last)
        range->last = next.last;
    return true;
}

int lq_ids_add(lq_ids *ids, lq_id_range range, lq_error *err)
{
    if (ids->count > 0 && absorb(&ids->items[ids->count - 1], range))
        return 0;
    return LQ_PUSH(ids, range) ? 0 : lq_fail_memory(err);
}

static bool take_number(lq_str *text, int32_t *number)
{
    int64_t value = 0;
    size_t len = 0;

    while (len < text->len && isdigit((unsigned char)text->ptr[len]) && value <= INT32_MAX)
        value = value * 10 + (text->ptr[len++] - '0');
    *text = lq_str_from(*text, len);
    *number = (int32_t)value;
    return len > 0 && value <= INT32_MAX;
}

static bool take_char(lq_str *text, char c)
{
    if (text->len == 0 || text->ptr[0] != c)
        return false;
    *text = lq_str_from(*text, 1);
    return true;
}

static bool parse_range(lq_str text, lq_id_range *range)
{
    *range = (lq_id_range){ .first = LQ_CLUSTER_AD, .last = INT32_MAX };
    if (!take_number(&text, &range->cluster))
        return false;
    /* Stock also takes "12." and "12.-1" for a cluster. */
    if (lq_str_equal(text, LQ_STR(".-1")))
        return true;
    if (take_char(&text, '.') && text.len > 0) {
        if (!take_number(&text, &range->first))
            return false;
        range->last = range->first;
        if (take_char(&text, '-') && !take_number(&text, &range->last))
            return false;
    }
    return text.len == 0 && range->first <= range->last;
}

int lq_ids_parse(lq_ids *ids, lq_str text, lq_error *err)
{
    lq_str item;
    lq_id_range range;

    while (lq_str_next_item(&text, ", \t\r\n", &item)) {
        if (!parse_range(item, &range))
            return lq_fail(err, LQ_E_INPUT, "\"%.*s\" is not a job id such as 12, 12.3 or 12.0-199",
                           LQ_STR_ARG(item));
        if (lq_ids_add(ids, range, err) < 0)
            return -1;
    }
    return 0;
}

static int by_start(const void *left, const void *right)
{
    const lq_id_range *a = left, *b = right;

    return lq_job_id_compare((lq_job_id){ a->cluster, a->first }, (lq_job_id){ b->cluster, b->first });
}

void lq_ids_normalize(lq_ids *ids)
{
    size_t kept = 0;

    if (ids->count < 2)
        return;
    qsort(ids->items, ids->count, sizeof *ids->items, by_start);
    for (size_t i = 1; i < ids->count; i++)
        if (!absorb(&ids->items[kept], ids->items[i]))
            ids->items[++kept] = ids->items[i];
    ids->count = kept + 1;
}

static int by_containment(const void *key, const void *item)
{
    const lq_job_id *id = key;
    const lq_id_range *range = item;

    if (id->cluster != range->cluster)
        return id->cluster < range->cluster ? -1 : 1;
    return (id->proc > range->last) - (id->proc < range->first);
}

bool lq_ids_contain(const lq_ids *ids, lq_job_id id)
{
    return ids->count > 0 && bsearch(&id, ids->items, ids->count, sizeof *ids->items, by_containment);
}

uint64_t lq_ids_size(const lq_ids *ids)
{
    uint64_t size = 0;

    for (size_t i = 0; i < ids->count; i++)
        size += (uint64_t)((int64_t)ids->items[i].last - ids->items[i].first + 1);
    return size;
}

void lq_ids_print(lq_buf *out, const lq_ids *ids, size_t limit)
{
    for (size_t i = 0; i < ids->count; i++) {
        lq_id_range range = ids->items[i];

        if (limit > 0 && i == limit) {
            lq_buf_text(out, " ...");
            return;
        }
        lq_buf_printf(out, "%s%d", i > 0 ? " " : "", range.cluster);
        /* Nobody can type a cluster ad's id, so it shows only where no job stands for it. */
        if (lq_range_is_whole(range) || range.last == LQ_CLUSTER_AD)
            continue;
        if (range.first == LQ_CLUSTER_AD)
            range.first = 0;
        lq_buf_printf(out, ".%d", range.first);
        if (range.last > range.first)
            lq_buf_printf(out, "-%d", range.last);
    }
}
