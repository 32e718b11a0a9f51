/* Trying a fix in memory, through the same code as qedit. */
#include <ctype.h>

#include "analyze/matcher.h"
#include "queue/edit.h"

void lq_add_step(lq_matcher *m, lq_fix *fix, lq_step_kind kind, const char *name, const char *text)
{
    LQ_APPEND(&m->work, &fix->steps, (lq_step){ kind, name, text });
}

const char *lq_amount_text(lq_matcher *m, double amount)
{
    lq_buf_printf(&m->text, "%.0f", floor(amount));
    return lq_take_buf(&m->work, &m->text);
}

static int plan_step(lq_edit *edit, const lq_step *step, lq_error *err)
{
    switch (step->kind) {
    case LQ_STEP_SET:
        return lq_edit_set(edit, lq_str_of(step->name), lq_str_of(step->text), err);
    case LQ_STEP_UNREQUIRE:
        return lq_edit_unrequire(edit, lq_str_of(step->text), err);
    case LQ_STEP_REQUIRE:
        return lq_edit_require(edit, lq_str_of(step->text), err);
    default:
        edit->repair = true;
        return 0;
    }
}

static const lq_ad *fixed_job(lq_matcher *m, const lq_fix *fix, const lq_ad *job)
{
    lq_error *err = m->tracer.guard.err;
    lq_edit edit = { .store = m->store, .site = m->submit->site.config ? &m->submit->site : NULL };
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < fix->steps.count; i++)
        rc = plan_step(&edit, &fix->steps.items[i], err);
    job = rc == 0 ? lq_edit_result(&edit, job, err) : NULL;
    lq_edit_free(&edit);
    lq_must(&m->tracer.guard, job || (err->code != LQ_E_MEMORY && err->code != LQ_E_CANCELLED));
    return job;
}

const lq_ad *lq_repaired_job(lq_matcher *m, const lq_ad *job)
{
    return fixed_job(m, &(lq_fix){ .steps = { &(lq_step){ LQ_STEP_REPAIR }, 1, 1 } }, job);
}

bool lq_try_fix(lq_matcher *m, lq_fix *fix, const lq_ad *job)
{
    const lq_ad *fixed = fix->steps.count > 0 ? fixed_job(m, fix, job) : NULL;
    lq_analysis after;

    if (!fixed || fixed == job)
        return false;
    lq_judge(m, fixed, &after);
    fix->fit_now = after.fit_now;
    fix->fit_when_empty = after.fit_when_empty;
    return after.fit_when_empty > 0 && after.outlook != LQ_NEVER;
}

/* A string, a word or one other character. */
static size_t token_length(const char *text)
{
    size_t len = 0;

    if (text[0] == '"') {
        for (len = 1; text[len] && text[len] != '"'; len++)
            len += text[len] == '\\' && text[len + 1] == '"';
        return len + (text[len] == '"');
    }
    while (isalnum((unsigned char)text[len]) || text[len] == '_')
        len++;
    return len > 0 ? len : 1;
}

const char *lq_renamed(lq_matcher *m, const char *text, const lq_slip *slip)
{
    const lq_str prefix = LQ_STR("TARGET.");

    for (lq_str token = { text, 0 }; *(token.ptr += token.len);) {
        token.len = token_length(token.ptr);
        /* Inside RequireGPUs, a device's properties have bare names. */
        if (slip->device_property && strncasecmp(token.ptr, prefix.ptr, prefix.len) == 0)
            token.len = prefix.len;
        else
            lq_buf_str(&m->text, lq_is_word(token, slip->name->text) ? lq_str_of(slip->meant) : token);
    }
    return lq_take_buf(&m->work, &m->text);
}
