#include "edit/keyword.h"

#include <stdlib.h>

#include "edit/assign.h"
#include "edit/value.h"

bool lq_is_plain_keyword(const lq_name *word)
{
    return !lq_str_has_caseprefix(lq_name_str(word), LQ_STR("request_")) &&
           lq_keyword_exists(lq_name_str(word));
}

static int inputs(const lq_settings *settings, lq_names *reads, lq_names *writes, lq_error *err)
{
    lq_names ignored = { 0 };
    int rc = lq_settings_inputs(settings, reads ? reads : &ignored, writes, err);

    free(ignored.items);
    return rc < 0 && err->code == LQ_E_INPUT ? lq_fail_prefix(err, "correct the submit file and use -from")
                                             : rc;
}

int lq_keyword_attributes(const lq_name *keyword, lq_names *names, lq_error *err)
{
    lq_setting setting = { lq_name_str(keyword), LQ_STR("1") };

    return inputs(&(lq_settings){ &setting, 1, 1 }, NULL, names, err);
}

static int gather(const lq_edit *edit, lq_settings *settings, lq_error *err)
{
    for (size_t i = 0; i < edit->keywords.count; i++) {
        const lq_assignment *item = &edit->keywords.items[i];

        if (item->text.len == 0)
            return lq_fail(err, LQ_E_INPUT, "the value of %s is empty; to remove an attribute, use -unset",
                           item->keyword->text);
        if (!LQ_PUSH(settings, ((lq_setting){ lq_name_str(item->keyword), item->text })))
            return lq_fail_memory(err);
    }
    return 0;
}

int lq_keyword_inputs(const lq_edit *edit, lq_names *reads, lq_names *writes, lq_error *err)
{
    lq_settings settings = { 0 };
    int rc = gather(edit, &settings, err);

    if (rc == 0 && settings.count > 0)
        rc = inputs(&settings, reads, writes, err);
    free(settings.items);
    return rc;
}

static int put(lq_assignments *list, const lq_name *name, const lq_attr *value, lq_error *err)
{
    lq_assignment assignment = { .name = name, .typed = name, .value = value };
    lq_names refs = { 0 };
    int rc = lq_expr_of(value) ? lq_expr_refs(lq_expr_of(value), LQ_REF_BARE | LQ_REF_MY, &refs, err) : 0;

    assignment.relative = lq_names_has(&refs, name);
    assignment.text = value ? lq_attr_text(value) : (lq_str){ 0 };
    free(refs.items);
    return rc < 0 ? -1 : lq_assignments_put(list, &assignment, err);
}

int lq_keyword_assignments(const lq_edit *edit, const lq_ad *job, lq_assignments *list, lq_error *err)
{
    lq_settings settings = { 0 };
    lq_attrs set = { 0 };
    lq_names unset = { 0 };
    int rc = gather(edit, &settings, err);

    if (rc == 0 && settings.count > 0)
        rc = lq_settings_apply(&settings, edit->site, job, edit->store, &set, &unset, err);
    for (size_t i = 0; rc == 0 && i < set.count; i++)
        rc = put(list, lq_attr_name(set.items[i]), set.items[i], err);
    for (size_t i = 0; rc == 0 && i < unset.count; i++)
        rc = lq_ad_get(job, unset.items[i]) ? put(list, unset.items[i], NULL, err) : 0;
    free(settings.items);
    free(set.items);
    free(unset.items);
    return rc;
}
