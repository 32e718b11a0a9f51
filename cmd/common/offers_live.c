/*
 * What completion asks the pool for. A walk of a large queue takes too long, so jobs are found through their
 * clusters' ads and then fetched by id.
 */
#include <stdlib.h>
#include <unistd.h>

#include "common/offers.h"
#include "queue/expr.h"
#include "queue/job.h"
#include "queue/pool.h"

enum { MOST_PROCS = 200, SAMPLED_PROCS = 50, SAMPLED_CLUSTERS = 8, SAMPLED_SLOTS = 20 };

static const char *text_of(const lq_ad *ad, const char *name)
{
    lq_str value;

    return lq_attr_string(lq_ad_find(ad, name), &value) ? value.ptr : "";
}

static const char *batch_name(const lq_ad *ad)
{
    const char *name = text_of(ad, "JobBatchName");

    return *name ? name : basename(text_of(ad, "Cmd"));
}

static lq_schedd *schedd_of(struct offers *offers)
{
    return cli_schedd(offers->cli, offers->name, offers->pool, &offers->ignored);
}

/* Ask the collector, or with no `kind` the schedd for its clusters. No `attributes` means whole ads. */
static lq_ads ask(struct offers *offers, const lq_ad_kind *kind, lq_query query, const char *attributes)
{
    lq_config *config = cli_config(offers->cli, &offers->ignored);
    lq_schedd *schedd = kind ? NULL : schedd_of(offers);
    lq_names names = { 0 };
    lq_ads ads = { 0 };

    lq_names_add_list(&names, attributes, &offers->ignored);
    query.projection = *attributes ? &names : NULL;
    if (config && kind)
        lq_pool_ads(config, cli_pool(offers->cli, offers->pool), *kind, &query, offers->store, &ads,
                    &offers->ignored);
    else if (schedd)
        lq_schedd_clusters(schedd, &query, offers->store, &ads, &offers->ignored);
    free(names.items);
    return ads;
}

/* The caller's own clusters; if there are none, as for an admin, anybody's. */
static lq_ads own_clusters(struct offers *offers, lq_query query, const char *attributes)
{
    lq_config *config = cli_config(offers->cli, &offers->ignored);
    struct selection mine = { 0 };
    const char *user = NULL;
    lq_ads ads = { 0 };

    if (config && geteuid() != 0 && lq_config_string(config, "USERNAME", &user, &offers->ignored) == 0 &&
        user && selection_add_owner(&mine, user, &offers->ignored) == 0) {
        lq_query narrowed = query;

        narrowed.constraint = lq_buf_cstr(&mine.owners);
        ads = ask(offers, NULL, narrowed, attributes);
    }
    selection_free(&mine);
    if (ads.count > 0)
        return ads;
    free(ads.items);
    return ask(offers, NULL, query, attributes);
}

/* Offer an attribute of the ads in which it starts with the word. */
static void offer_names(struct offers *offers, const lq_ad_kind *kind, const char *attribute, size_t limit)
{
    lq_buf constraint = { 0 };

    lq_buf_printf(&constraint, "substr(%s,0,%zu) == ", attribute, offers->word.len);
    lq_expr_print_string(&constraint, offers->word);

    lq_ads ads =
        ask(offers, kind, (lq_query){ .constraint = lq_buf_cstr(&constraint), .limit = limit }, attribute);

    for (size_t i = 0; i < ads.count; i++)
        offer(offers, offers->word, (struct candidate){ text_of(ads.items[i], attribute) });
    offers->incomplete |= ads.count >= limit;
    free(ads.items);
    lq_buf_free(&constraint);
}

void offer_owners(struct offers *offers)
{
    offer_names(offers, NULL, "Owner", MOST_CANDIDATES);
}

void offer_schedds(struct offers *offers)
{
    offer_names(offers, &(lq_ad_kind){ LQ_SCHEDD_ADS }, "Name", MOST_CANDIDATES);
}

void offer_machines(struct offers *offers)
{
    bool is_slot = strchr(offers->word.ptr, '@');

    offer_names(offers, &(lq_ad_kind){ LQ_SLOT_ADS }, is_slot ? "Name" : "Machine", MOST_CANDIDATES);
}

/* The procs below `end` that start with these digits; of too many, the first and the last. True if all. */
static bool add_procs(struct offers *offers, lq_ids *ids, int32_t cluster, const char *digits, int64_t end)
{
    lq_ids all = { 0 };
    int64_t first = strtoll(digits, NULL, 10), span = *digits ? 1 : end;

    for (; first < end; first *= 10, span *= 10) {
        lq_ids_add(&all,
                   (lq_id_range){ cluster, (int32_t)first,
                                  (int32_t)((first + span < end ? first + span : end) - 1) },
                   &offers->ignored);
        if (first == 0)
            break;
    }

    bool whole = lq_ids_size(&all) <= MOST_PROCS;
    int32_t left = whole ? MOST_PROCS : SAMPLED_PROCS;

    for (size_t i = 0; i < all.count && left > 0; i++) {
        lq_id_range range = all.items[i];

        range.last = range.last - range.first < left ? range.last : range.first + left - 1;
        left -= range.last - range.first + 1;
        lq_ids_add(ids, range, &offers->ignored);
    }
    if (!whole && all.count > 0) {
        lq_id_range range = all.items[all.count - 1];

        range.first = range.last - range.first < SAMPLED_PROCS ? range.first : range.last - SAMPLED_PROCS + 1;
        lq_ids_add(ids, range, &offers->ignored);
    }
    lq_ids_normalize(ids);
    free(all.items);
    return whole;
}

/* One more than the highest proc that the cluster has had. */
static int64_t procs_made(const lq_ad *cluster)
{
    int64_t count = MOST_PROCS;

    if (!lq_attr_int(lq_ad_find(cluster, "JobMaterializeNextProcId"), &count))
        lq_attr_int(lq_ad_find(cluster, "TotalSubmitProcs"), &count);
    return count < INT32_MAX ? count : INT32_MAX;
}

static lq_queue *open_queue(struct offers *offers)
{
    lq_schedd *schedd = schedd_of(offers);

    return schedd ? lq_queue_read(schedd, &offers->ignored) : NULL;
}

static void offer_ids(struct offers *offers, lq_str stem, const lq_ads *ads)
{
    lq_buf text = { 0 };
    lq_job_id id;

    for (size_t i = 0; i < ads->count && lq_ad_job_id(ads->items[i], &id); i++, text.len = 0) {
        lq_buf_int(&text, id.cluster);
        if (id.proc != LQ_CLUSTER_AD)
            lq_buf_printf(&text, ".%d", id.proc);
        offer(offers, stem, (struct candidate){ lq_buf_cstr(&text), batch_name(ads->items[i]) });
    }
    lq_buf_free(&text);
}

static void offer_procs(struct offers *offers, lq_str stem, int32_t cluster, const char *digits)
{
    lq_queue *queue = open_queue(offers);
    lq_ads clusters = { 0 }, jobs = { 0 };
    lq_ids ids = { 0 };

    if (queue && lq_queue_clusters(queue, &cluster, 1, offers->store, &clusters, &offers->ignored) == 0 &&
        clusters.count > 0)
        offers->incomplete |= !add_procs(offers, &ids, cluster, digits, procs_made(clusters.items[0]));
    if (ids.count > 0)
        lq_queue_jobs(queue, &(lq_query){ .ids = &ids }, offers->store, &jobs, &offers->ignored);
    lq_queue_close(queue);
    offer_ids(offers, stem, &jobs);
    free(clusters.items);
    free(jobs.items);
    free(ids.items);
}

static void offer_clusters(struct offers *offers, lq_str stem)
{
    lq_buf constraint = { 0 };

    lq_buf_printf(&constraint, "substr(string(ClusterId),0,%zu) == \"%s\"", stem.len, stem.ptr);

    const lq_query query = { .constraint = lq_buf_cstr(&constraint), .limit = MOST_CANDIDATES };
    /* Whoever types digits may mean another's job. */
    lq_ads ads = stem.len > 0 ? ask(offers, NULL, query, "JobBatchName Cmd")
                              : own_clusters(offers, query, "JobBatchName Cmd");

    offer_ids(offers, stem, &ads);
    offers->incomplete |= ads.count >= MOST_CANDIDATES;
    free(ads.items);
    lq_buf_free(&constraint);
}

void offer_jobs(struct offers *offers)
{
    static const char digits[] = "0123456789";
    const char *comma = strrchr(offers->word.ptr, ',');
    lq_str stem = lq_str_of(comma ? comma + 1 : offers->word.ptr);
    const char *rest = stem.ptr + strspn(stem.ptr, digits);
    long long cluster = strtoll(stem.ptr, NULL, 10);

    if (!*rest)
        offer_clusters(offers, stem);
    else if (*rest == '.' && !rest[1 + strspn(rest + 1, digits)] && cluster > 0 && cluster <= INT32_MAX)
        offer_procs(offers, stem, (int32_t)cluster, rest + 1);
}

/* Some of the selected clusters, as ranges. */
static void sample_clusters(struct offers *offers, lq_ids *sample)
{
    struct selection *selection = &offers->selection;
    lq_buf constraint = { 0 };
    lq_ads ads = { 0 };
    lq_job_id id;

    lq_ids_normalize(&selection->ids);
    for (size_t i = 0; i < selection->ids.count && sample->count < SAMPLED_CLUSTERS; i++)
        lq_ids_add(sample, selection->ids.items[i], &offers->ignored);
    if (sample->count > 0)
        return;
    selection_describe(selection, &constraint);
    if (constraint.len > 0)
        ads = ask(offers, NULL,
                  (lq_query){ .constraint = lq_buf_cstr(&constraint), .limit = SAMPLED_CLUSTERS }, "Owner");
    else
        ads = own_clusters(offers, (lq_query){ .limit = SAMPLED_CLUSTERS }, "Owner");
    for (size_t i = 0; i < ads.count && i < SAMPLED_CLUSTERS && lq_ad_job_id(ads.items[i], &id); i++)
        lq_ids_add(sample, (lq_id_range){ id.cluster, LQ_CLUSTER_AD, INT32_MAX }, &offers->ignored);
    free(ads.items);
    lq_buf_free(&constraint);
}

static void add_ends(struct offers *offers, lq_ids *ends, lq_id_range range, const lq_ad *cluster)
{
    int32_t first = range.first > 0 ? range.first : 0, made = (int32_t)procs_made(cluster);
    int32_t last = range.last < made || made <= first ? range.last : made - 1;

    lq_ids_add(ends, (lq_id_range){ range.cluster, first, first }, &offers->ignored);
    lq_ids_add(ends, (lq_id_range){ range.cluster, last, last }, &offers->ignored);
}

static const lq_ad *of_cluster(const lq_ads *ads, int32_t cluster)
{
    for (size_t i = 0; i < ads->count; i++)
        if (lq_ad_int(ads->items[i], "ClusterId") == cluster)
            return ads->items[i];
    return NULL;
}

/* The first and the last job of some selected ranges; where all have left, their cluster's ad. */
static lq_ads sample_jobs(struct offers *offers)
{
    lq_ids sample = { 0 }, ends = { 0 };
    lq_ads jobs = { 0 }, clusters = { 0 };
    int32_t numbers[SAMPLED_CLUSTERS];
    const lq_ad *cluster;

    sample_clusters(offers, &sample);
    for (size_t i = 0; i < sample.count; i++)
        numbers[i] = sample.items[i].cluster;

    lq_queue *queue = sample.count > 0 ? open_queue(offers) : NULL;

    if (queue)
        lq_queue_clusters(queue, numbers, sample.count, offers->store, &clusters, &offers->ignored);
    for (size_t i = 0; i < sample.count; i++)
        if ((cluster = of_cluster(&clusters, sample.items[i].cluster)))
            add_ends(offers, &ends, sample.items[i], cluster);
    lq_ids_normalize(&ends);

    bool ok = ends.count > 0 &&
              lq_queue_jobs(queue, &(lq_query){ .ids = &ends }, offers->store, &jobs, &offers->ignored) == 0;

    for (size_t i = 0; ok && i < sample.count; i++)
        if (!of_cluster(&jobs, numbers[i]) && (cluster = of_cluster(&clusters, numbers[i])))
            ok = LQ_PUSH(&jobs, cluster);
    lq_queue_close(queue);
    free(sample.items);
    free(ends.items);
    free(clusters.items);
    return jobs;
}

static void offer_attributes(struct offers *offers, lq_ads ads, lq_str stem, bool open)
{
    for (size_t i = 0; i < ads.count; i++)
        for (size_t k = 0; k < lq_ad_count(ads.items[i]); k++)
            offer(offers, stem,
                  (struct candidate){ lq_ad_name_at(ads.items[i], k)->text, .any_case = true, .open = open });
    free(ads.items);
}

void offer_job_attributes(struct offers *offers, lq_str stem, bool open)
{
    offer_attributes(offers, sample_jobs(offers), stem, open);
}

void offer_slot_attributes(struct offers *offers, lq_str stem, bool open)
{
    lq_ads slots = ask(offers, &(lq_ad_kind){ LQ_SLOT_ADS }, (lq_query){ .limit = SAMPLED_SLOTS }, "");

    offer_attributes(offers, slots, stem, open);
}

void offer_values(struct offers *offers, lq_str attribute, lq_str stem)
{
    lq_ads jobs = sample_jobs(offers);
    lq_buf name = { 0 };

    lq_request_spelling(&name, attribute);
    for (size_t i = 0; i < jobs.count; i++) {
        const lq_attr *value = lq_ad_find(jobs.items[i], lq_buf_cstr(&name));

        if (value)
            offer(offers, stem, (struct candidate){ lq_attr_text(value).ptr });
    }
    lq_buf_free(&name);
    free(jobs.items);
}
