#include "edit/ledger.h"

#include <inttypes.h>
#include <stdlib.h>

#include "edit/group.h"
#include "edit/plan.h"
#include "edit/value.h"

static lq_posting *add_posting(lq_ledger *ledger, lq_store *store, lq_posting posting)
{
    lq_posting *kept = lq_arena_copy(lq_store_arena(store), &posting, sizeof posting);

    return kept && LQ_PUSH(ledger, kept) ? kept : NULL;
}

static bool is_posting(const void *item, const void *key)
{
    const lq_posting *a = item, *b = key;

    return a->name == b->name && a->before == b->before && a->after == b->after;
}

static int post(lq_ledger *ledger, lq_table *index, lq_store *store, const lq_change *change, lq_id_range ids,
                lq_error *err)
{
    lq_posting key = { change->before ? lq_attr_name(change->before) : change->name, change->before,
                       change->after };
    const void *parts[] = { key.name, key.before, key.after };
    uint32_t hash = lq_hash(parts, sizeof parts);
    lq_posting *found = lq_table_find(index, hash, is_posting, &key);

    if (!found && (!(found = add_posting(ledger, store, key)) || !lq_table_add(index, hash, found)))
        return lq_fail_memory(err);
    return lq_ids_add(ids.first == LQ_CLUSTER_AD ? &found->clusters : &found->jobs, ids, err);
}

int lq_ledger_of_plan(const lq_plan *plan, lq_ledger *ledger, lq_error *err)
{
    const lq_name *clocks[] = { lq_name_of(LQ_STR("QDate")), lq_name_of(LQ_STR("ServerTime")) };
    lq_table index = { 0 };
    int64_t time = 0;
    int rc = clocks[0] && clocks[1] ? 0 : lq_fail_memory(err);

    ledger->jobs = plan->jobs;
    for (const lq_entry *entry = plan->entries.items; rc == 0 && entry < lq_plan_end(plan); entry++) {
        lq_id_range ids = { entry->id.cluster, entry->id.proc, plan->sampled ? INT32_MAX : entry->id.proc };

        if ((lq_attr_int(lq_ad_get(entry->ad, clocks[0]), &time) ||
             lq_attr_int(lq_ad_get(entry->ad, clocks[1]), &time)) &&
            time > ledger->as_of)
            ledger->as_of = time;
        for (size_t i = 0; rc == 0 && entry->group && i < entry->group->changes.count; i++) {
            const lq_change *change = &entry->group->changes.items[i];

            if (change->name->key == clocks[0]->key && lq_attr_int(change->after, &time) &&
                time > ledger->as_of)
                ledger->as_of = time;
            rc = post(ledger, &index, plan->edit->store, change, ids, err);
        }
    }
    lq_table_free(&index);
    return rc;
}

static bool add_value(cJSON *object, const char *key, const lq_attr *value)
{
    return value ? cJSON_AddStringToObject(object, key, lq_attr_text(value).ptr)
                 : cJSON_AddNullToObject(object, key);
}

static bool add_ids(cJSON *object, const char *key, const lq_ids *ids)
{
    lq_buf text = { 0 };

    lq_ids_print(&text, ids, 0);

    bool ok = !text.failed && (ids->count == 0 || cJSON_AddStringToObject(object, key, lq_buf_cstr(&text)));

    lq_buf_free(&text);
    return ok;
}

cJSON *lq_ledger_to_json(const lq_ledger *ledger)
{
    cJSON *json = cJSON_CreateObject(), *changes = NULL;
    bool ok = cJSON_AddNumberToObject(json, "as_of", (double)ledger->as_of) &&
              cJSON_AddNumberToObject(json, "count", (double)ledger->jobs) &&
              (changes = cJSON_AddArrayToObject(json, "changes"));

    for (size_t i = 0; ok && i < ledger->count; i++) {
        const lq_posting *posting = ledger->items[i];
        cJSON *change = cJSON_CreateObject();

        ok = cJSON_AddItemToArray(changes, change) &&
             cJSON_AddStringToObject(change, "name", posting->name->text) &&
             add_value(change, "old", posting->before) && add_value(change, "new", posting->after) &&
             add_ids(change, "jobs", &posting->jobs) && add_ids(change, "clusters", &posting->clusters);
    }
    if (ok)
        return json;
    cJSON_Delete(json);
    return NULL;
}

static const cJSON *member(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static int damaged(lq_error *err)
{
    return lq_fail(err, LQ_E_FAILED, "a record of changes is damaged");
}

static int read_value(const cJSON *json, lq_store *store, const lq_name *name, const lq_attr **value,
                      lq_error *err)
{
    if (cJSON_IsNull(json))
        return 0;
    if (!cJSON_IsString(json))
        return damaged(err);
    return (*value = lq_attr_from_text(store, lq_name_str(name), lq_str_of(json->valuestring), err)) ? 0 : -1;
}

/* A bare number is a cluster's own ad here, and only an open range can hold more jobs than were changed. */
static int read_ids(const cJSON *json, bool clusters, uint64_t most, lq_ids *ids, lq_error *err)
{
    if (json && (!cJSON_IsString(json) || lq_ids_parse(ids, lq_str_of(json->valuestring), err) < 0))
        return damaged(err);
    for (size_t i = 0; i < ids->count; i++) {
        if (lq_range_is_whole(ids->items[i]) != clusters)
            return damaged(err);
        ids->items[i].last = clusters ? LQ_CLUSTER_AD : ids->items[i].last;
    }
    lq_ids_normalize(ids);

    uint64_t jobs = 0;

    for (const lq_id_range *range = ids->items; range < ids->items + ids->count; range++)
        jobs += lq_range_is_open(*range) ? 1 : (uint64_t)((int64_t)range->last - range->first + 1);
    return clusters || jobs <= most ? 0 : damaged(err);
}

static int read_posting(const cJSON *json, uint64_t jobs, lq_store *store, lq_ledger *ledger, lq_error *err)
{
    const char *name = cJSON_GetStringValue(member(json, "name"));

    if (!name || !lq_name_is_plain(lq_str_of(name)))
        return damaged(err);

    lq_posting *posting = add_posting(ledger, store, (lq_posting){ .name = lq_name_of(lq_str_of(name)) });

    if (!posting || !posting->name)
        return lq_fail_memory(err);
    if (read_value(member(json, "old"), store, posting->name, &posting->before, err) < 0 ||
        read_value(member(json, "new"), store, posting->name, &posting->after, err) < 0 ||
        read_ids(member(json, "jobs"), false, jobs, &posting->jobs, err) < 0)
        return -1;
    return read_ids(member(json, "clusters"), true, jobs, &posting->clusters, err);
}

int lq_ledger_from_json(const cJSON *json, lq_store *store, lq_ledger *ledger, lq_error *err)
{
    enum { MOST_JOBS = 100 * 1000 * 1000 };
    const cJSON *changes = member(json, "changes"), *change;
    double as_of = cJSON_GetNumberValue(member(json, "as_of")),
           jobs = cJSON_GetNumberValue(member(json, "count"));

    if (!cJSON_IsArray(changes) || !(as_of >= 0 && as_of < 0x1p53) || !(jobs >= 0 && jobs <= MOST_JOBS))
        return damaged(err);
    ledger->as_of = (int64_t)as_of > ledger->as_of ? (int64_t)as_of : ledger->as_of;
    ledger->jobs += (uint64_t)jobs;
    cJSON_ArrayForEach(change, changes)
    {
        if (read_posting(change, (uint64_t)jobs, store, ledger, err) < 0)
            return -1;
    }
    return 0;
}

void lq_ledger_free(lq_ledger *ledger)
{
    for (size_t i = 0; i < ledger->count; i++) {
        free(ledger->items[i]->jobs.items);
        free(ledger->items[i]->clusters.items);
    }
    free(ledger->items);
    *ledger = (lq_ledger){ 0 };
}

void lq_ledger_same_jobs(const lq_ledger *ledger, lq_buf *out)
{
    lq_buf_printf(out, "(QDate > %" PRId64 ") =!= true", ledger->as_of);
}

typedef struct {
    uint64_t made, not_made, same;
} tally;

static void count_values(const lq_posting *posting, const lq_ids *ids, const lq_ads *ads, tally *votes)
{
    lq_job_id id;

    for (const lq_id_range *range = ids->items; range < ids->items + ids->count; range++) {
        lq_job_id last = { range->cluster, range->last };

        for (size_t i = lq_ads_first_from(ads, (lq_job_id){ range->cluster, range->first });
             i < ads->count && lq_ad_job_id(ads->items[i], &id) && lq_job_id_compare(id, last) <= 0; i++) {
            bool is_old = lq_same_meaning(lq_ad_get(ads->items[i], posting->name), posting->before);

            if (lq_holds_value(ads->items[i], posting->name, posting->after))
                *(is_old ? &votes->same : &votes->made) += 1;
            else
                votes->not_made += is_old;
        }
    }
}

static int gather(const lq_ledger *ledger, lq_ids *jobs, lq_ids *clusters, lq_names *names, lq_error *err)
{
    for (size_t i = 0; i < ledger->count; i++) {
        const lq_posting *posting = ledger->items[i];

        for (size_t k = 0; k < posting->jobs.count; k++)
            if (lq_ids_add(jobs, posting->jobs.items[k], err) < 0)
                return -1;
        for (size_t k = 0; k < posting->clusters.count; k++)
            if (lq_ids_add(clusters, posting->clusters.items[k], err) < 0)
                return -1;
        if (lq_names_add(names, lq_name_str(posting->name), err) < 0 ||
            lq_add_unrounded(posting->name, names, err) < 0)
            return -1;
    }
    lq_ids_normalize(jobs);
    lq_ids_normalize(clusters);
    return 0;
}

/* A transaction is all or nothing, so the jobs that disagree with most were changed by someone else. */
int lq_ledger_judge(const lq_ledger *ledger, lq_schedd *schedd, lq_store *store, lq_edit_state *state,
                    lq_error *err)
{
    lq_ids ids = { 0 }, clusters = { 0 };
    lq_names names = { 0 };
    lq_buf same = { 0 };
    lq_ads ads = { 0 };
    lq_queue *queue = NULL;
    tally votes = { 0 };

    lq_ledger_same_jobs(ledger, &same);

    bool ok = gather(ledger, &ids, &clusters, &names, err) == 0 && lq_buf_check(&same, err) == 0;
    lq_query query = { ids.count > 0 ? &ids : &clusters, lq_buf_cstr(&same), &names };

    ok = ok && (ids.count > 0 ? (queue = lq_queue_read(schedd, err)) &&
                                    lq_queue_jobs(queue, &query, store, &ads, err) == 0
                              : lq_schedd_clusters(schedd, &query, store, &ads, err) == 0);
    lq_queue_close(queue);
    for (size_t i = 0; ok && i < ledger->count; i++)
        count_values(ledger->items[i], ids.count > 0 ? &ledger->items[i]->jobs : &ledger->items[i]->clusters,
                     &ads, &votes);
    *state = votes.made > votes.not_made         ? LQ_EDIT_MADE
             : votes.made < votes.not_made       ? LQ_EDIT_NOT_MADE
             : votes.made == 0 && votes.same > 0 ? LQ_EDIT_MADE
                                                 : LQ_EDIT_UNKNOWN;
    free(ids.items);
    free(clusters.items);
    free(names.items);
    free(ads.items);
    lq_buf_free(&same);
    return ok ? 0 : -1;
}
