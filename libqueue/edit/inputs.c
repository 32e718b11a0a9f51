#include "edit/inputs.h"

#include <stdlib.h>

#include "edit/assign.h"
#include "edit/check.h"
#include "edit/keyword.h"
#include "edit/recipe.h"
#include "edit/remarks.h"
#include "edit/value.h"

static int add_inputs(const lq_edit *edit, const lq_assignment *item, lq_names *inputs, lq_error *err)
{
    const lq_expr *expr = edit->verbatim ? NULL : lq_expr_of(item->value);

    if (item->keyword && lq_names_add(inputs, lq_name_str(item->keyword), err) < 0)
        return -1;
    return expr ? lq_expr_refs(expr, LQ_REF_BARE | LQ_REF_MY, inputs, err) : 0;
}

static int add_list(const lq_edit *edit, const lq_assignments *list, lq_names *inputs, lq_error *err)
{
    for (size_t i = 0; i < list->count; i++)
        if (add_inputs(edit, &list->items[i], inputs, err) < 0)
            return -1;
    return 0;
}

int lq_edit_inputs(const lq_edit *edit, const lq_target *target, lq_names *inputs, lq_error *err)
{
    const lq_assignments *recipe;
    lq_names names = { 0 };
    bool ok = lq_edit_names(edit, &names, err) == 0 && lq_edit_names(edit, inputs, err) == 0 &&
              lq_keyword_inputs(edit, inputs, inputs, err) == 0 &&
              add_list(edit, &edit->all, inputs, err) == 0 &&
              add_list(edit, &edit->keywords, inputs, err) == 0 &&
              (edit->no_derive || edit->verbatim ||
               (lq_rederive_inputs(&names, inputs, err) == 0 &&
                lq_rederive_inputs(&edit->requests, inputs, err) == 0 &&
                lq_names_add(inputs, LQ_STR("RequestGPUs"), err) == 0)) &&
              lq_remarks_inputs(edit, target, &names, inputs, err) == 0;

    for (size_t i = 0; ok && (recipe = lq_recipe_at(edit->own, i)); i++)
        ok = add_list(edit, recipe, inputs, err) == 0;
    for (size_t i = 0; ok && i < names.count; i++)
        ok = (edit->restores ? lq_add_unrounded : lq_check_inputs)(names.items[i], inputs, err) == 0;
    free(names.items);
    return ok ? 0 : -1;
}

bool lq_edit_reads_all(const lq_edit *edit)
{
    return edit->repair || edit->head.add.count + edit->head.drop.count > 0;
}

static bool removes(const lq_assignments *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (!list->items[i].value)
            return true;
    return false;
}

bool lq_edit_removes(const lq_edit *edit)
{
    const lq_assignments *recipe;

    for (size_t i = 0; (recipe = lq_recipe_at(edit->own, i)); i++)
        if (removes(recipe))
            return true;
    return removes(&edit->all) || edit->keywords.count > 0 || edit->repair;
}
