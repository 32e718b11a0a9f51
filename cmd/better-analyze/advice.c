/* Fixes, as commands to paste. */
#include "better-analyze/report.h"

static void add_word(lq_buf *out, const char *word)
{
    lq_buf_add(out, word, strlen(word) + 1);
}

static void add_option(lq_buf *out, const char *option, const char *value)
{
    if (value) {
        add_word(out, option);
        add_word(out, value);
    }
}

static void add_jobs(lq_buf *out, const struct ba_report *r, const lq_ids *ids)
{
    add_option(out, "-pool", r->request->source.pool);
    add_option(out, "-name", r->request->name);
    for (size_t i = 0; i < ids->count; i++) {
        lq_ids_print(out, &(lq_ids){ &ids->items[i], 1, 1 }, 0);
        lq_buf_char(out, '\0');
    }
}

void ba_fix_words(lq_buf *out, const struct ba_report *r, const struct ba_case *c, const lq_fix *fix)
{
    lq_id_range cluster = { c->whole_factory ? c->group->ids.items[0].cluster : 0, LQ_CLUSTER_AD, INT32_MAX };

    if (ba_has_ids(r, c)) {
        add_word(out, HTQ_PROGRAM_PREFIX "qedit");
        add_jobs(out, r, c->whole_factory ? &(lq_ids){ &cluster, 1, 1 } : &c->group->ids);
    }
    for (size_t i = 0; i < fix->steps.count; i++) {
        const lq_step *step = &fix->steps.items[i];

        if (step->kind == LQ_STEP_REPAIR) {
            add_word(out, "-repair");
        } else if (step->kind == LQ_STEP_SET) {
            lq_buf_printf(out, "%s=", step->name);
            add_word(out, step->text);
        } else {
            add_option(out, step->kind == LQ_STEP_REQUIRE ? "-require" : "-unrequire", step->text);
        }
    }
    if (fix->releases && ba_has_ids(r, c))
        add_word(out, "-release");
}

/* On one line, however long, so that it can be pasted. It frees the words. */
static void print_command(struct ba_page *page, size_t indent, lq_buf *words)
{
    ba_put(page, 0, "%*s", (int)indent, "");
    for (size_t at = 0; at < words->len && !words->failed; at += strlen(words->data + at) + 1) {
        lq_buf_text(&page->draft, at > 0 ? " " : "");
        cli_quote(&page->draft, lq_str_of(words->data + at));
    }
    page->draft.failed |= words->failed;
    ba_cell(page, 0, BA_BOLD);
    ba_end_line(page);
    lq_buf_free(words);
}

static void print_steps(struct ba_page *page, size_t indent, const lq_fix *fix)
{
    static const char *const verbs[] = { [LQ_STEP_REPAIR] = "let submit write Requirements",
                                         [LQ_STEP_SET] = "set ",
                                         [LQ_STEP_UNREQUIRE] = "do not require ",
                                         [LQ_STEP_REQUIRE] = "require " };

    for (size_t i = 0; i < fix->steps.count; i++) {
        const lq_step *step = &fix->steps.items[i];

        ba_say(page, indent, "%s%s%s%s", verbs[step->kind], step->name ? step->name : "",
               step->name ? " to " : "", step->text ? step->text : "");
    }
}

static void introduce(struct ba_page *page, size_t indent, const struct ba_case *c, const lq_fix *fix)
{
    size_t slots = fix->fit_when_empty;

    lq_buf_text(&page->draft, fix > c->fixes.items ? "Or" : "Fix");
    if (!c->on_schedd)
        lq_buf_printf(&page->draft, " (%s %zu slot%s, %zu with room now)",
                      c->analysis.fit_when_empty == 0 ? "gains" : "fits", slots, ba_plural(slots),
                      fix->fit_now);
    ba_say(page, indent, "%s%s:",
           fix->shrinks ? ", only if the job can live with less"
           : fix->drops ? ", only if the job can do without it"
                        : "",
           fix->perhaps_sites ? " (if that clause is your own)" : "");
}

void ba_print_fixes(struct ba_report *r, const struct ba_case *c, size_t indent, size_t most)
{
    for (size_t i = 0; i < c->fixes.count && i < most; i++) {
        lq_buf words = { 0 };

        introduce(&r->page, indent, c, &c->fixes.items[i]);
        if (!ba_has_ids(r, c)) {
            print_steps(&r->page, indent + 2, &c->fixes.items[i]);
            continue;
        }
        ba_fix_words(&words, r, c, &c->fixes.items[i]);
        print_command(&r->page, indent + 2, &words);
    }
}

void ba_print_stale(struct ba_report *r, const struct ba_case *c, size_t indent)
{
    const lq_analysis *a = &c->analysis;
    bool too_many =
        c->fixes.count == 0 ? a->fit_when_empty > 0 : c->fixes.items[0].fit_when_empty < a->fit_when_empty;

    if (!a->stale || a->stale_blocks)
        return;
    lq_buf_text(&r->page.draft, "Its ");
    ba_staleness(&r->page.draft, a);
    ba_say(&r->page, indent,
           too_many && !a->outgrew ? ", so it may start where it cannot get what it asks for." : ".");
}

void ba_print_release(struct ba_report *r, const struct ba_case *c)
{
    lq_buf words = { 0 };

    if (!ba_has_ids(r, c))
        return;
    ba_say(&r->page, 0,
           c->analysis.held_by_user ? "To release it:" : "Once the cause is mended, release it:");
    add_word(&words, HTQ_PROGRAM_PREFIX "qctl");
    add_word(&words, "release");
    add_jobs(&words, r, &c->group->ids);
    print_command(&r->page, 2, &words);
}
