/*
 * Drives queue/client.h from the command line: probe STEP..., with the steps of the table below.
 * "-" stands for an argument that is left out. The first failure is printed as "CODE: message".
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "queue/cancel.h"
#include "queue/pool.h"

typedef struct {
    lq_config *config;
    lq_store *store;
    const char *name, *pool;
    lq_schedd *schedd;
    lq_queue *queue;
    unsigned flags;
    lq_ids ids;
    lq_names projection;
    lq_ads ads;
    lq_error err;
} probe;

static const char *optional(const char *argument)
{
    return strcmp(argument, "-") == 0 ? NULL : argument;
}

static int parse_ids(probe *p, const char *text)
{
    p->ids.count = 0;
    if (optional(text) && lq_ids_parse(&p->ids, lq_str_of(text), &p->err) < 0)
        return -1;
    lq_ids_normalize(&p->ids);
    return 0;
}

/* IDS CONSTRAINT PROJECTION */
static int parse_query(probe *p, char **args, lq_query *query)
{
    *query = (lq_query){ optional(args[0]) ? &p->ids : NULL, optional(args[1]),
                         optional(args[2]) ? &p->projection : NULL };
    p->projection.count = 0;
    for (lq_str rest = lq_str_of(args[2]), name; lq_str_next_item(&rest, ",", &name);)
        if (lq_names_add(&p->projection, name, &p->err) < 0)
            return -1;
    return parse_ids(p, args[0]);
}

static lq_job_id parse_id(const char *text)
{
    char *dot;
    int32_t cluster = (int32_t)strtol(text, &dot, 10);

    return (lq_job_id){ cluster, *dot ? (int32_t)strtol(dot + 1, NULL, 10) : LQ_CLUSTER_AD };
}

/* NAME VALUE */
static const lq_attr *parse_attr(probe *p, char **args)
{
    return lq_attr_from_text(p->store, lq_str_of(args[0]), lq_str_of(args[1]), &p->err);
}

static int set_name(probe *p, char **args)
{
    p->name = args[0];
    return 0;
}

static int set_pool(probe *p, char **args)
{
    p->pool = args[0];
    return 0;
}

static int set_flags(probe *p, char **args)
{
    p->flags = (unsigned)strtoul(args[0], NULL, 10);
    return 0;
}

static void show_step(void *context, const char *line)
{
    fprintf(context, "%s\n", line);
}

static int set_debug(probe *p, char **args)
{
    (void)p;
    (void)args;
    lq_trace_to(show_step, stderr);
    return 0;
}

static int set_limit(probe *p, char **args)
{
    (void)p;
    lq_limit_waits((int)strtol(args[0], NULL, 10));
    return 0;
}

static void cancel(int number)
{
    (void)number;
    lq_cancel(true); /* NOLINT(bugprone-signal-handler,cert-sig30-c): it only sets a flag */
}

/* Write our process id to a file, for whoever is to cancel us with SIGUSR1. */
static int await_cancel(probe *p, char **args)
{
    FILE *file = fopen(args[0], "we");

    signal(SIGUSR1, cancel);
    if (file)
        fprintf(file, "%d\n", getpid());
    return file && fclose(file) == 0 ? 0 : lq_fail(&p->err, LQ_E_FAILED, "cannot write %s", args[0]);
}

/* Say "paused", and go on after a line of input. */
static int pause_for_input(probe *p, char **args)
{
    char line[2];

    (void)args;
    lq_queue_close(p->queue);
    p->queue = NULL;
    puts("paused");
    fflush(stdout);
    return fgets(line, sizeof line, stdin) ? 0 : lq_fail(&p->err, LQ_E_FAILED, "no more input");
}

static int load(probe *p, char **args)
{
    return lq_ads_load(p->store, args[0], LQ_FORM_AUTO, NULL, &p->ads, &p->err);
}

/* Take the schedd of the first ad of this kind. */
static int choose_schedd(probe *p, char **args)
{
    lq_ad_kind kind = strcmp(args[0], "submitter") == 0 ? LQ_SUBMITTER_ADS : LQ_SCHEDD_ADS;
    const lq_query query = { .projection = &(lq_names){ 0 } };

    if (lq_pool_ads(p->config, p->pool, kind, &query, p->store, &p->ads, &p->err) < 0)
        return -1;
    if (p->ads.count == 0)
        return lq_fail(&p->err, LQ_E_NO_MATCH, "there is no such ad");
    p->ads.count = 0;
    return (p->schedd = lq_schedd_from_ad(p->config, p->ads.items[0], &p->err)) ? 0 : -1;
}

static int describe(probe *p, char **args)
{
    const char *version = lq_schedd_version(p->schedd);

    (void)args;
    printf("%s\n%s\n%s\n", lq_schedd_name(p->schedd), lq_schedd_address(p->schedd), version ? version : "-");
    return 0;
}

static int open_queue(probe *p, char **args)
{
    lq_queue_close(p->queue);
    p->queue = (strcmp(args[-1], "write") == 0 ? lq_queue_write : lq_queue_read)(p->schedd, &p->err);
    return p->queue ? 0 : -1;
}

static int show_summary(probe *p, char **args)
{
    lq_queue_summary summary;

    (void)args;
    if (lq_schedd_summary(p->schedd, &summary, &p->err) < 0)
        return -1;
    printf("name %s\njobs %llu\nedits %s\nlists %s\n", lq_schedd_name(p->schedd),
           (unsigned long long)summary.jobs, summary.my_jobs ? summary.my_jobs : "true",
           summary.listed_jobs ? summary.listed_jobs : "true");
    return 0;
}

static int reschedule(probe *p, char **args)
{
    (void)args;
    lq_schedd_reschedule(p->schedd);
    return 0;
}

static int get_ads(probe *p, char **args)
{
    lq_query query;

    if (parse_query(p, args, &query) < 0)
        return -1;
    if (strcmp(args[-1], "slots") == 0)
        return lq_pool_ads(p->config, p->pool, LQ_SLOT_ADS, &query, p->store, &p->ads, &p->err);
    if (strcmp(args[-1], "clusters") == 0)
        return lq_schedd_clusters(p->schedd, &query, p->store, &p->ads, &p->err);
    return lq_queue_jobs(p->queue, &query, p->store, &p->ads, &p->err);
}

static int get_cluster_ad(probe *p, char **args)
{
    return lq_queue_clusters(p->queue, &(int32_t){ parse_id(args[0]).cluster }, 1, p->store, &p->ads,
                             &p->err);
}

static int ask_permission(probe *p, char **args)
{
    lq_permission check = { parse_id(args[0]), parse_attr(p, args + 1), false };

    if (!check.attr || lq_queue_permitted(p->queue, &check, 1, &p->err) < 0)
        return -1;
    puts(check.allowed ? "allowed" : "not allowed");
    return 0;
}

/* The id may be a range of procs. With no proc it is the cluster's ad. */
static int change(probe *p, char **args)
{
    bool deletes = strcmp(args[-1], "delete") == 0;
    const char *dash = strchr(args[0], '-');
    lq_job_id id = parse_id(args[0]);
    long last = dash ? strtol(dash + 1, NULL, 10) : id.proc;
    const lq_name *name = lq_name_of(lq_str_of(args[1]));
    const lq_attr *attr = deletes ? NULL : parse_attr(p, args + 1);
    int rc = deletes || attr ? 0 : -1;

    for (; rc == 0 && id.proc <= last; id.proc++)
        rc = deletes ? lq_queue_delete(p->queue, id, name, &p->err)
                     : lq_queue_set(p->queue, id, attr, p->flags, &p->err);
    return rc;
}

static int set_where(probe *p, char **args)
{
    const lq_attr *attr = parse_attr(p, args + 2);

    return attr ? lq_queue_set_where(p->queue, args[0], strtoull(args[1], NULL, 10), attr, p->flags, &p->err)
                : -1;
}

static int commit(probe *p, char **args)
{
    (void)args;
    return lq_queue_commit(p->queue, &p->err);
}

static const struct step {
    const char *word;
    int count;
    bool needs_schedd;
    int (*run)(probe *p, char **args); /* args[-1] is the word */
} steps[] = {
    { "-name", 1, false, set_name },
    { "-pool", 1, false, set_pool },
    { "-flags", 1, false, set_flags },
    { "-debug", 0, false, set_debug },
    { "-limit", 1, false, set_limit },     /* MILLISECONDS */
    { "-cancel", 1, false, await_cancel }, /* FILE */
    { "pause", 0, false, pause_for_input },
    { "load", 1, false, load },             /* FILE or URL */
    { "from-ad", 1, false, choose_schedd }, /* schedd or submitter */
    { "describe", 0, true, describe },
    { "slots", 3, false, get_ads },   /* - CONSTRAINT NAME,... */
    { "clusters", 3, true, get_ads }, /* IDS CONSTRAINT NAME,... */
    { "summary", 0, true, show_summary },
    { "reschedule", 0, true, reschedule },
    { "read", 0, true, open_queue },
    { "write", 0, true, open_queue },
    { "jobs", 3, true, get_ads }, /* IDS CONSTRAINT NAME,... */
    { "cluster-ad", 1, true, get_cluster_ad },
    { "permitted", 3, true, ask_permission }, /* ID NAME VALUE */
    { "set", 3, true, change },               /* ID NAME VALUE */
    { "delete", 2, true, change },            /* ID NAME */
    { "where", 4, true, set_where },          /* CONSTRAINT COUNT NAME VALUE */
    { "commit", 0, true, commit },
};

static void print_ads(lq_ads *ads)
{
    for (size_t i = 0; i < ads->count; i++) {
        for (size_t k = 0; k < lq_ad_count(ads->items[i]); k++)
            printf("%s = %s\n", lq_ad_name_at(ads->items[i], k)->text,
                   lq_attr_text(lq_ad_attr_at(ads->items[i], k)).ptr);
        putchar('\n');
    }
    ads->count = 0;
}

static int run(probe *p, int argc, char **argv)
{
    for (int i = 1; i < argc;) {
        const struct step *step = steps;

        while (step < steps + LQ_COUNT(steps) && strcmp(step->word, argv[i]) != 0)
            step++;
        if (step == steps + LQ_COUNT(steps) || i + step->count >= argc)
            return lq_fail(&p->err, LQ_E_FAILED, "bad step: %s", argv[i]);
        if (step->needs_schedd && !p->schedd &&
            !(p->schedd = lq_schedd_locate(p->config, p->name, p->pool, &p->err)))
            return -1;
        if (step->run(p, argv + i + 1) < 0)
            return -1;
        print_ads(&p->ads);
        i += 1 + step->count;
    }
    return 0;
}

int main(int argc, char **argv)
{
    static const char *const codes[] = {
        [LQ_E_FAILED] = "failed",     [LQ_E_MEMORY] = "memory",       [LQ_E_INPUT] = "input",
        [LQ_E_NETWORK] = "network",   [LQ_E_DENIED] = "denied",       [LQ_E_NO_MATCH] = "no match",
        [LQ_E_CONFLICT] = "conflict", [LQ_E_CANCELLED] = "cancelled", [LQ_E_UNSETTLED] = "unsettled",
    };
    probe p = { 0 };
    bool ok = (p.config = lq_config_load("TOOL", &p.err)) && (p.store = lq_store_new(&p.err)) &&
              run(&p, argc, argv) == 0;

    if (!ok)
        fprintf(stderr, "%s: %s\n", codes[p.err.code], p.err.message);
    lq_queue_close(p.queue);
    lq_schedd_free(p.schedd);
    lq_store_free(p.store);
    lq_config_free(p.config);
    free(p.ids.items);
    free(p.projection.items);
    free(p.ads.items);
    return !ok;
}
