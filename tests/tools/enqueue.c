/* enqueue STEP...: make these calls of queue/enqueue.h in this order, right or wrong. Exits 1 if any fails.
 */
#include <stdio.h>

#include "queue/enqueue.h"

static lq_job_line line(const char *name, const char *text)
{
    return (lq_job_line){ lq_name_of(lq_str_of(name)), lq_str_of(text) };
}

static int send_job(lq_enqueuer *enqueuer, lq_job_id id, lq_str step, lq_error *err)
{
    char cluster[16], proc[16];

    snprintf(cluster, sizeof cluster, "%d", id.cluster);
    snprintf(proc, sizeof proc, "%d", id.proc);

    const char *priority = lq_is_word(step, "broken") ? "1 +" : lq_is_word(step, "empty") ? "" : "1";
    lq_job_line shared[] = {
        line("ClusterId", cluster), line("Owner", "undefined"), line("JobUniverse", "5"),
        line("Iwd", "\"/\""),       line("RequestCpus", "1"),   line("JobPrio", priority)
    };
    lq_job_line own[] = { line("ProcId", proc), line("JobStatus", "5") };
    const lq_factory factory = { .jobs = 1, .limit = 1, .digest = LQ_STR("Queue 1") };
    const lq_new_job job = { id, &(lq_job_lines){ shared, LQ_COUNT(shared) },
                             &(lq_job_lines){ own, LQ_COUNT(own) },
                             lq_is_word(step, "factory") ? &factory : NULL };

    return lq_enqueue_job(enqueuer, &job, err);
}

static int take_step(lq_enqueuer *enqueuer, lq_job_id *next, lq_str step, lq_error *err)
{
    if (lq_is_word(step, "cluster")) {
        next->proc = 0;
        return lq_enqueue_cluster(enqueuer, &next->cluster, err);
    }
    if (lq_is_word(step, "commit"))
        return lq_enqueue_commit(enqueuer, &(lq_str){ 0 }, err);

    lq_job_id id = { next->cluster, next->proc++ };

    return lq_is_word(step, "skip") ? 0 : send_job(enqueuer, id, step, err);
}

int main(int argc, char **argv)
{
    lq_error err;
    lq_schedd_offer offer;
    lq_job_id next = { 1, 0 };
    lq_config *config = lq_config_load("SUBMIT", &err);
    lq_schedd *schedd = config ? lq_schedd_locate(config, NULL, NULL, &err) : NULL;
    lq_enqueuer *enqueuer = schedd ? lq_enqueue_open(schedd, &offer, &err) : NULL;
    int status = enqueuer ? 0 : 2;

    for (int i = 1; enqueuer && i < argc; i++)
        if (take_step(enqueuer, &next, lq_str_of(argv[i]), &err) < 0)
            status = 1;
    if (status != 0)
        fprintf(stderr, "%s\n", err.message);
    lq_enqueue_close(enqueuer);
    lq_schedd_free(schedd);
    lq_config_free(config);
    return status;
}
