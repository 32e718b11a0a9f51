/* When a job starts, where it would rather run, whose share it uses, and when it leaves. */
#include <stdlib.h>

#include "submit/build.h"

enum { DEFAULT_PREP_TIME = 300 };

lq_given lq_given_for_universe(lq_builder *b, const char *vanilla, const char *general)
{
    lq_given given = b->universe == LQ_UNIVERSE_VANILLA ? lq_given_setting(b, vanilla) : (lq_given){ 0 };

    return given.text.ptr ? given : lq_given_setting(b, general);
}

void lq_step_rank(lq_builder *b)
{
    lq_given rank = lq_given_for(b, "rank"),
             more = lq_given_for_universe(b, "APPEND_RANK_VANILLA", "APPEND_RANK");

    if (!rank.text.ptr)
        rank = lq_given_for_universe(b, "DEFAULT_RANK_VANILLA", "DEFAULT_RANK");
    if (rank.text.ptr && lq_given_expr(b, &more))
        rank.text = lq_build_format(b, "(%s) + (%s)", rank.text.ptr, more.text.ptr);
    if (rank.text.ptr || more.text.ptr)
        lq_set_given(b, "Rank", LQ_FORM_EXPR, rank.text.ptr ? &rank : &more);
    else
        lq_set_value(b, "Rank", (lq_value){ LQ_REAL });
}

void lq_step_policy(lq_builder *b)
{
    static const char *const checks[] = { "PeriodicHold", "PeriodicRelease", "PeriodicRemove",
                                          "PeriodicVacate", "OnExitHold" };

    if (!lq_set_keyword(b, "notification")) {
        lq_given site = lq_given_setting(b, "JOB_DEFAULT_NOTIFICATION");

        lq_set_int(b, "JobNotification", 0);
        lq_set_given(b, "JobNotification", LQ_FORM_NOTIFY, &site);
    }
    if (!lq_set_keyword(b, "kill_sig") && b->universe != LQ_UNIVERSE_VANILLA)
        lq_set_string(b, "KillSig", LQ_STR("SIGTERM"));
    if (lq_site_allows(b, "SUBMIT_INSERT_DEFAULT_POLICY_EXPRS", false))
        for (size_t i = 0; i < LQ_COUNT(checks); i++)
            lq_set_default(b, checks[i], (lq_value){ LQ_BOOL });
}

static void add_alternative(lq_builder *b, const lq_expr *expr)
{
    bool wrap = expr->kind == LQ_EXPR_TERNARY;

    lq_buf_text(&b->work, wrap ? " || (" : " || ");
    lq_expr_print(&b->work, expr, LQ_SYNTAX_OLD);
    lq_buf_text(&b->work, wrap ? ")" : "");
}

/* It is an exit code if it refers to nothing. */
static void add_retry_until(lq_builder *b, const lq_given *given)
{
    const lq_expr *expr = lq_given_expr(b, given);
    lq_value value = expr ? lq_eval(expr, NULL, NULL, &b->scratch) : (lq_value){ LQ_UNDEFINED };
    lq_names refs = { 0 };

    if (!expr || !lq_build_ok(b, lq_expr_refs(expr, LQ_REF_ANY, &refs, &b->error)))
        return;
    if (refs.count == 0 && (value.type == LQ_INT || value.type == LQ_BOOL || value.type == LQ_REAL))
        lq_buf_printf(&b->work, " || ExitCode =?= %lld", (long long)lq_given_int(b, given, 0));
    else
        add_alternative(b, expr);
    free(refs.items);
}

void lq_step_retries(lq_builder *b)
{
    lq_given remove = lq_given_for(b, "on_exit_remove"), most = lq_given_for(b, "max_retries"),
             success = lq_given_for(b, "success_exit_code"), until = lq_given_for(b, "retry_until");
    const lq_expr *own = lq_given_expr(b, &remove);

    if (!most.text.ptr && !success.text.ptr && !until.text.ptr) {
        lq_set_expr(b, "OnExitRemove", own);
        if (lq_site_allows(b, "SUBMIT_INSERT_DEFAULT_POLICY_EXPRS", false))
            lq_set_default(b, "OnExitRemove", (lq_value){ LQ_BOOL, .boolean = true });
        return;
    }
    if (!most.text.ptr && !lq_job_get(b, "JobMaxRetries"))
        most = lq_given_setting(b, "DEFAULT_JOB_MAX_RETRIES");
    lq_set_given(b, "JobMaxRetries", LQ_FORM_INT, &most);
    lq_set_given(b, "JobSuccessExitCode", LQ_FORM_INT, &success);
    lq_set_default(b, "OnExitHold", (lq_value){ LQ_BOOL });
    if (lq_job_get(b, "OnExitRemove") && !success.text.ptr && !until.text.ptr)
        return;
    lq_buf_printf(&b->work, "NumJobCompletions > JobMaxRetries || ExitCode =?= %s",
                  success.text.ptr ? "JobSuccessExitCode" : "0");
    add_retry_until(b, &until);
    if (own)
        add_alternative(b, own);
    lq_set_formula(b, "OnExitRemove", lq_build_take(b, &b->work));
}

bool lq_job_is_deferred(lq_builder *b)
{
    static const char *const times[] = { "DeferralTime",   "CronMinute", "CronHour",
                                         "CronDayOfMonth", "CronMonth",  "CronDayOfWeek" };

    for (size_t i = 0; i < LQ_COUNT(times); i++)
        if (lq_job_get(b, times[i]))
            return true;
    return false;
}

void lq_step_deferral(lq_builder *b)
{
    lq_given about = lq_about(b, "deferral_time");

    if (!lq_job_is_deferred(b))
        return;
    if (b->universe == LQ_UNIVERSE_SCHEDULER && lq_job_get(b, "DeferralTime"))
        lq_refuse(b, &about, "the scheduler universe cannot defer a job; use the local universe");
    if (!lq_set_keyword(b, "deferral_window"))
        lq_set_int(b, "DeferralWindow", 0);
    if (!lq_set_keyword(b, "deferral_prep_time"))
        lq_set_int(b, "DeferralPrepTime", DEFAULT_PREP_TIME);
}

void lq_step_limits(lq_builder *b)
{
    lq_given about = lq_about(b, "concurrency_limits_expr");
    bool listed = lq_set_keyword(b, "concurrency_limits");

    if (lq_set_keyword(b, "concurrency_limits_expr") && listed)
        lq_refuse(b, &about, "it cannot be used with concurrency_limits");
}

static void check_submitter(lq_builder *b, const lq_given *name)
{
    if (name->text.ptr && strpbrk(name->text.ptr, LQ_SPACES))
        lq_refuse(b, name, "'%s' has a space in it", name->text.ptr);
}

void lq_step_accounting(lq_builder *b)
{
    lq_given group = lq_given_for(b, "accounting_group"), user = lq_given_for(b, "accounting_group_user");

    if (lq_keyword_is_true(b, "nice_user")) {
        lq_given nice = lq_given_setting(b, "NICE_USER_ACCOUNTING_GROUP_NAME"),
                 about = lq_about(b, "nice_user");

        if (!group.text.ptr)
            group = nice;
        else if (!lq_str_equal(group.text, nice.text))
            lq_warn(b, &about, "accounting_group takes precedence, so the job is not charged as a nice one");
        lq_set_int(b, "MaxJobRetirementTime", 0);
    }
    if (!group.text.ptr && !user.text.ptr)
        return;
    if (!user.text.ptr)
        user = lq_given_setting(b, "USERNAME");
    check_submitter(b, &group);
    check_submitter(b, &user);
    lq_set_string(b, "AcctGroupUser", user.text);
    lq_set_given(b, "AcctGroup", LQ_FORM_TEXT, &group);
    lq_set_string(b, "AccountingGroup",
                  group.text.ptr ? lq_build_format(b, "%s.%.*s", group.text.ptr, LQ_STR_ARG(user.text))
                                 : user.text);
}
