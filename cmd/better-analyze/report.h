/* The parts of which the reports are made. */
#ifndef BETTER_ANALYZE_REPORT_H
#define BETTER_ANALYZE_REPORT_H

#include "better-analyze/page.h"
#include "better-analyze/study.h"

/* One line of a terminal's 24 is left for the prompt. */
enum { BA_SCREEN_LINES = 23 };

struct ba_report {
    struct ba_study *study;
    const struct ba_request *request;
    lq_error *err;
    struct ba_page page;
    struct ba_entry {
        size_t group, jobs;
        lq_verdict verdict, outlook;
    } * entries;            /* worst first */
    lq_forecast *forecasts; /* by group, with -rank */
    bool gave_settings;
};

/* All that is known about one group. It lasts until the next is opened. */
struct ba_case {
    const lq_job_group *group;
    lq_matcher *matcher;
    bool on_schedd;
    bool whole_factory; /* they are all the jobs that a factory has at the moment */
    lq_analysis analysis;
    lq_fixes fixes;
    lq_ranking ranking;          /* empty unless it is asked for or the job has a Rank */
    const lq_forecast *forecast; /* or NULL */
};

static inline const char *ba_name_of(const struct ba_case *c, size_t slot)
{
    return ba_slot_name(lq_matcher_slot(c->matcher, slot));
}

/* Whether a command could name the jobs. */
static inline bool ba_has_ids(const struct ba_report *report, const struct ba_case *c)
{
    return !report->request->unqueued && c->group->ids.count > 0;
}

/* present.c: print the report that the request asks for. */
int ba_present(struct ba_study *study);
/* Without `in_depth`, there are no fixes and no ranking. */
int ba_open_case(struct ba_report *report, size_t group, bool in_depth, struct ba_case *c);

/* words.c */
extern const struct ba_verdict_words {
    const char *key; /* for JSON and tables */
    const char *of_one, *of_many;
    const char *style;
} ba_verdicts[LQ_VERDICTS];

static inline const char *ba_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* An amount of the resource with this tag, with its unit. */
void ba_amount(lq_buf *out, lq_str tag, double amount);
/* "12.0-199 (200 jobs)". */
void ba_name_jobs(lq_buf *out, const struct ba_report *report, const lq_ids *ids, size_t count);
/* What follows the verdict's colon; nothing if there is no more to say. */
void ba_reason(lq_buf *out, const struct ba_report *report, const struct ba_case *c);
/* The same for the verdict that it would have if it were idle. */
void ba_outlook(lq_buf *out, const struct ba_report *report, const struct ba_case *c);
/* "can never run: ...", said of so many jobs. */
void ba_verdict(lq_buf *out, const struct ba_report *report, const struct ba_case *c, size_t jobs);
/* Why this criterion blocks, taken by itself. */
void ba_cause(lq_buf *out, const struct ba_case *c, const lq_criterion *criterion);
void ba_staleness(lq_buf *out, const lq_analysis *analysis);
void ba_slip(lq_buf *out, const lq_slip *slip);
/* Its text, and the slot's attribute that it comes from. */
void ba_criterion(lq_buf *out, const lq_criterion *criterion);

/* advice.c: append the words of the command, each with its NUL; without ids, only the changes. */
void ba_fix_words(lq_buf *out, const struct ba_report *report, const struct ba_case *c, const lq_fix *fix);
/* Up to `most` fixes. */
void ba_print_fixes(struct ba_report *report, const struct ba_case *c, size_t indent, size_t most);
void ba_print_stale(struct ba_report *report, const struct ba_case *c, size_t indent);
void ba_print_release(struct ba_report *report, const struct ba_case *c);

/* evidence.c: the table of criteria, with no more than `rows` of them and `notes` lines under each. */
int ba_print_evidence(struct ba_report *report, const struct ba_case *c, size_t rows, size_t notes);

/* ranking.c */
/* Nothing unless the job's Rank is of no use. */
void ba_rank_note(lq_buf *out, const struct ba_report *report, const struct ba_case *c, bool brief);
void ba_print_ranking(struct ba_report *report, const struct ba_case *c);

/* text.c */
int ba_print_group(struct ba_report *report, size_t group);
int ba_print_overview(struct ba_report *report);

/* lists.c */
int ba_print_summary(struct ba_report *report);
int ba_print_why(struct ba_report *report);

/* reverse.c */
int ba_print_reverse(struct ba_report *report);

/* json.c */
int ba_print_json(struct ba_report *report);

#endif
