/* Edits that come as files of ads. */
#include <stdlib.h>

#include "edit/assign.h"
#include "edit/keyword.h"
#include "edit/recipe.h"
#include "edit/value.h"
#include "queue/pool.h"

/* Some strings of the other forms read differently, or not at all, by the old rules of the wire. */
static int check_portable(lq_store *store, const lq_attr *attr, lq_error *err)
{
    lq_str text = lq_attr_text(attr);

    if (!strstr(text.ptr, "\\\""))
        return 0;

    const lq_expr *given = lq_attr_expr(attr, err), *sent = lq_expr_parse(store, text, LQ_SYNTAX_OLD, err);

    if (given && sent && lq_expr_same(given, sent))
        return 0;
    return lq_fail(err, LQ_E_INPUT, "the schedd cannot store %s: a string inside it ends in a backslash",
                   lq_attr_name(attr)->text);
}

static int set_for_all(lq_edit *edit, const lq_attr *attr, lq_error *err)
{
    if (check_portable(edit->store, attr, err) < 0)
        return -1;
    return lq_edit_set(edit, lq_name_str(lq_attr_name(attr)), lq_attr_text(attr), err);
}

static int set_for_job(lq_edit *edit, const lq_ad *ad, lq_job_id id, lq_error *err)
{
    lq_assignments recipe = { 0 };
    lq_assignment assignment;
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < lq_ad_count(ad); i++) {
        const lq_attr *attr = lq_ad_attr_at(ad, i);
        lq_str name = lq_name_str(lq_ad_name_at(ad, i));

        if (lq_list_has(LQ_STR("ClusterId ProcId ServerTime"), name))
            continue;
        if (strchr(name.ptr, '_') && lq_is_plain_keyword(lq_ad_name_at(ad, i)))
            rc = lq_fail(err, LQ_E_INPUT, "%s is a submit keyword; for single jobs, name the attribute",
                         name.ptr);
        else if (check_portable(edit->store, attr, err) < 0 ||
                 lq_assignment_parse(edit, name, lq_attr_text(attr), &assignment, err) < 0)
            rc = -1;
        else
            rc = lq_assignments_put(&recipe, &assignment, err);
    }
    if (rc == 0)
        rc = lq_recipe_add(edit, id, &recipe, err);
    free(recipe.items);
    return rc < 0 ? lq_fail_prefix(err, "job %d.%d", id.cluster, id.proc) : 0;
}

static int take_ads(lq_edit *edit, const lq_ads *ads, lq_error *err)
{
    const lq_ad *first = ads->items[0];
    lq_job_id id;

    if (lq_ad_find(first, "MyType") && lq_ad_find(first, "QDate") && lq_ad_find(first, "Cmd"))
        return lq_fail(err, LQ_E_INPUT,
                       "this is a whole job ad, with attributes that nobody may edit. To bring jobs in line "
                       "with a submit file, use " HTQ_PROGRAM_PREFIX "qedit JOBS -from job.sub; to edit them "
                       "as text, use -editor");
    if (ads->count == 1 && !(lq_ad_find(first, "ClusterId") && lq_ad_find(first, "ProcId"))) {
        for (size_t i = 0; i < lq_ad_count(first); i++)
            if (set_for_all(edit, lq_ad_attr_at(first, i), err) < 0)
                return -1;
        return 0;
    }
    for (size_t i = 0; i < ads->count; i++) {
        if (!lq_ad_job_id(ads->items[i], &id) || id.proc < 0)
            return lq_fail(
                err, LQ_E_INPUT,
                "ad %zu of %zu has no whole numbers as ClusterId and ProcId to say which job it is for. "
                "Edits for all jobs are one ad, with no ids and no blank line inside",
                i + 1, ads->count);
        if (set_for_job(edit, ads->items[i], id, err) < 0)
            return -1;
    }
    return edit->own ? lq_recipes_finish(edit, err) : lq_fail(err, LQ_E_INPUT, "it holds ids, but no edits");
}

int lq_edit_read(lq_edit *edit, const char *path, lq_form form, lq_error *err)
{
    const char *file = strcmp(path, "-") == 0 ? "standard input" : path;
    lq_ads ads = { 0 };
    int rc = lq_ads_load(edit->store, path, form, lq_request_number, &ads, err);

    if (rc == 0 && ads.count == 0)
        rc = lq_fail(err, LQ_E_INPUT, "%s holds no edits", file);
    else if (rc == 0 && take_ads(edit, &ads, err) < 0)
        rc = lq_fail_prefix(err, "%s", file);
    free(ads.items);
    return rc;
}

/* Blank lines mean nothing in a text that a person has edited. */
static const lq_ad *read_as_one(lq_store *store, const char *path, lq_error *err)
{
    lq_ads ads = { 0 };
    lq_attrs lines = { 0 };
    int rc = lq_ads_read(store, path, LQ_FORM_LONG, lq_request_number, &ads, err);

    for (size_t i = 0; rc == 0 && i < ads.count; i++)
        for (size_t k = 0; rc == 0 && k < lq_ad_count(ads.items[i]); k++)
            rc = LQ_PUSH(&lines, lq_ad_attr_at(ads.items[i], k)) ? 0 : lq_fail_memory(err);

    const lq_ad *ad = rc < 0 ? NULL : lq_ad_new(store, lines.items, lines.count, err);

    free(ads.items);
    free(lines.items);
    return ad;
}

static void expect(lq_edit *edit, const lq_attr *old)
{
    lq_assignment *assignment = old ? lq_assignments_find(&edit->all, lq_attr_name(old)) : NULL;

    if (assignment) {
        assignment->expects = true;
        assignment->expected = old;
    }
}

int lq_edit_read_changes(lq_edit *edit, const char *original, const char *path, lq_error *err)
{
    const lq_ad *before = read_as_one(edit->store, original, err),
                *after = before ? read_as_one(edit->store, path, err) : NULL;

    if (!after)
        return -1;
    if (lq_ad_count(after) == 0)
        return lq_fail(err, LQ_E_INPUT, "%s is empty", path);
    for (size_t i = 0; i < lq_ad_count(before); i++) {
        const lq_name *name = lq_ad_name_at(before, i);
        lq_assignment removal = { .name = name, .typed = name, .origin = edit->origin };

        if (lq_ad_get(after, name))
            continue;
        if (lq_assignments_put(&edit->all, &removal, err) < 0)
            return -1;
        expect(edit, lq_ad_attr_at(before, i));
    }
    for (size_t i = 0; i < lq_ad_count(after); i++) {
        const lq_attr *attr = lq_ad_attr_at(after, i), *old = lq_ad_get(before, lq_attr_name(attr));

        if (old && lq_same_meaning(old, attr))
            continue;
        if (set_for_all(edit, attr, err) < 0)
            return lq_fail_prefix(err, "%s", path);
        expect(edit, old);
    }
    return 0;
}
