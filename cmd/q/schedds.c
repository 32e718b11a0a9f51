/* Finding the schedds to ask, and listing each in turn. One that fails does not hide the rest. */
#include <stdlib.h>

#include "q/worker.h"

enum { SIDE_BY_SIDE = 32 };

typedef struct {
    const char *name;  /* as typed, */
    const lq_ad *ad;   /* or else from the collector */
    lq_schedd *schedd; /* NULL once it has failed */
    struct q_worker worker;
} target;

typedef struct {
    struct q_request *request;
    struct cli *cli;
    lq_config *config;
    lq_store *store;
    target *items;
    size_t count, cap;
    size_t failed;
} targets;

static lq_str text_of(const lq_ad *ad, const char *name)
{
    lq_str text = LQ_STR("");

    lq_attr_string(lq_ad_find(ad, name), &text);
    return text;
}

/* The host's name is the address's alias, if it has one. */
static lq_str host_of(const char *address)
{
    const char *alias = strstr(address, "alias=");
    const char *host = alias ? alias + strlen("alias=") : address + (*address == '<');

    return (lq_str){ host, strcspn(host, alias ? "&>" : "?>") };
}

static int print_one(const targets *all, const target *one, struct q_listing *listing, lq_error *err)
{
    const char *address = lq_schedd_address(one->schedd), *more = strchr(address, '?');
    bool submitter = all->request->submitters.count > 0;

    lq_buf_printf(&listing->title, "%s: %s : %.*s%s", submitter ? "Submitter" : "Schedd",
                  one->ad ? text_of(one->ad, "Name").ptr : lq_schedd_name(one->schedd),
                  (int)strcspn(address, "?"), address, more ? "?..." : "");
    if (submitter)
        lq_buf_printf(&listing->title, " : %s", text_of(one->ad, "Machine").ptr);
    listing->host = host_of(address);
    return q_print(all->request, all->cli, listing, all->store, err);
}

static int list_alone(targets *all, const char *name, lq_error *err)
{
    struct q_request *request = all->request;
    target one = { .schedd = cli_schedd(all->cli, name, request->pool, err) };
    struct q_listing listing = { 0 };
    int rc = -1;

    if (one.schedd && q_fetch(request, all->cli, one.schedd, all->store, &listing, err) == 0 &&
        print_one(all, &one, &listing, err) == 0)
        rc = q_output_end(&request->output, all->cli, err);
    if (rc == 0 && listing.ads.count == 0)
        q_hint(request, all->cli, one.schedd, all->store, NULL);
    q_listing_free(&listing);
    return rc;
}

static int describe_submitters(const targets *all, lq_buf *any, lq_error *err)
{
    const char *domain;
    lq_buf name = { 0 };

    if (lq_config_string(all->config, "UID_DOMAIN", &domain, err) < 0)
        return -1;
    for (size_t i = 0; i < all->request->submitters.count; i++) {
        name.len = 0;
        lq_buf_text(&name, all->request->submitters.items[i]);
        if (domain && !strchr(lq_buf_cstr(&name), '@'))
            lq_buf_printf(&name, "@%s", domain);
        lq_buf_printf(any, "%sName == ", i > 0 ? " || " : "");
        lq_expr_print_string(any, lq_buf_view(&name));
    }
    any->failed |= name.failed;
    lq_buf_free(&name);
    return 0;
}

static int ask_collector(targets *all, lq_error *err)
{
    struct q_request *request = all->request;
    bool submitters = request->submitters.count > 0;
    lq_buf constraint = { 0 };
    lq_reads wanted = { 0 };
    lq_ads found = { 0 };
    int rc = submitters ? describe_submitters(all, &constraint, err) : 0;

    lq_constraint_require(&constraint, lq_buf_cstr(&request->addresses));
    lq_constraint_require(&constraint, lq_buf_cstr(&request->schedd_constraint));
    if (request->global)
        lq_constraint_require(&constraint, "TotalJobAds > 0 || TotalRunningJobs > 0 || TotalIdleJobs > 0 || "
                                           "TotalHeldJobs > 0 || TotalRemovedJobs > 0");

    const lq_query query = { .constraint = lq_buf_cstr(&constraint), .projection = &wanted.names };

    if (rc < 0 || lq_buf_check(&constraint, err) < 0 || lq_buf_check(&request->addresses, err) < 0 ||
        lq_names_add_list(&wanted.names, "Name Machine MyAddress ScheddIpAddr ScheddName CondorVersion",
                          err) < 0 ||
        lq_pool_ads(all->config, request->slots.pool, submitters ? LQ_SUBMITTER_ADS : LQ_SCHEDD_ADS, &query,
                    all->store, &found, err) < 0)
        rc = -1;
    else if (found.count == 0 && !request->global)
        rc = lq_fail(err, LQ_E_FAILED, "the collector knows no such %s", submitters ? "submitter" : "schedd");
    for (size_t i = 0; rc == 0 && i < found.count; i++)
        if (!LQ_PUSH(all, ((target){ .ad = found.items[i] })))
            rc = lq_fail_memory(err);
    lq_buf_free(&constraint);
    free(wanted.names.items);
    free(found.items);
    return rc;
}

/* -1 only if the rest should not go on. */
static int give_up_on(targets *all, target *one, const lq_error *err)
{
    lq_schedd_free(one->schedd);
    one->schedd = NULL;
    if (err->code == LQ_E_CANCELLED)
        return -1;
    all->failed++;
    cli_note(all->cli, "%s: %s", one->ad ? text_of(one->ad, "Name").ptr : one->name, err->message);
    return 0;
}

static int start(targets *all, target *one, lq_error *err)
{
    one->schedd = one->ad ? lq_schedd_from_ad(all->config, one->ad, err)
                          : lq_schedd_locate(all->config, one->name, all->request->slots.pool, err);
    if (one->schedd && q_worker_start(&one->worker, all->request, all->cli, one->schedd, err) == 0)
        return 0;
    return give_up_on(all, one, err);
}

static int finish(targets *all, target *one, lq_error *err)
{
    struct q_listing listing = { 0 };
    int rc;

    if (q_worker_collect(&one->worker, all->store, &listing, err) < 0)
        rc = give_up_on(all, one, err);
    else if ((rc = print_one(all, one, &listing, err)) == 0)
        rc = cli_write(all->cli, &all->request->output.text, err);
    q_listing_free(&listing);
    return rc;
}

static int list_many(targets *all, lq_error *err)
{
    struct q_output *output = &all->request->output;
    size_t started = 0;

    for (size_t i = 0; i < all->count; i++) {
        for (; started < all->count && started < i + SIDE_BY_SIDE; started++)
            if (start(all, &all->items[started], err) < 0)
                return -1;
        cli_progress(all->cli, "Asking schedd %zu of %zu", i + 1, all->count);
        if (all->items[i].schedd && finish(all, &all->items[i], err) < 0)
            return -1;
    }
    /* It would spoil a document. */
    if (all->count == 0 && output->form <= LQ_FORM_LONG)
        lq_buf_text(&output->text, "All queues are empty\n");
    return q_output_end(output, all->cli, err);
}

int q_list_schedds(struct q_request *request, struct cli *cli, lq_store *store, size_t *failed, lq_error *err)
{
    targets all = { request, cli, cli_config(cli, err), store };
    const lq_texts *names = &request->names;
    bool from_collector =
        names->count == 0 && (request->global || request->submitters.count > 0 || request->addresses.len > 0);

    if (!from_collector && names->count <= 1)
        return list_alone(&all, names->count > 0 ? names->items[0] : NULL, err);

    int rc = from_collector ? ask_collector(&all, err) : 0;

    for (size_t i = 0; rc == 0 && i < names->count; i++)
        if (!LQ_PUSH(&all, ((target){ .name = names->items[i] })))
            rc = lq_fail_memory(err);
    if (rc == 0)
        rc = list_many(&all, err);
    for (size_t i = 0; i < all.count; i++) {
        q_worker_stop(&all.items[i].worker);
        lq_schedd_free(all.items[i].schedd);
    }
    free(all.items);
    *failed = all.failed;
    return rc;
}
