/* Edits that are well-formed, but would ruin a job or be ignored. */
#include "queue/edit.h"
#include "queue/expr.h"

static const struct {
    const char *name;
    bool vital;  /* no job runs without it */
    bool string; /* it holds one */
} standards[] = {
    { "Requirements", true, false }, { "RequestCpus", true, false },  { "RequestMemory", true, false },
    { "RequestDisk", true, false },  { "RequestGPUs", false, false }, { "RequireGPUs", false, false },
    { "JobStatus", true, false },    { "Cmd", true, true },           { "Iwd", true, true },
    { "GlobalJobId", true, true },   { "QDate", true, false },
};

static int check_assignment(const lq_assignment *assignment, lq_error *err)
{
    const char *name = assignment->name->text;
    const lq_expr *expr = assignment->value ? lq_expr_unwrap(lq_attr_expr(assignment->value, NULL)) : NULL;

    if (expr && expr->kind != LQ_EXPR_LITERAL)
        return 0;

    lq_type type = expr ? expr->literal.type : LQ_UNDEFINED;

    for (size_t i = 0; i < LQ_COUNT(standards); i++) {
        if (strcasecmp(name, standards[i].name) != 0)
            continue;
        if (standards[i].vital && (type == LQ_UNDEFINED || type == LQ_ERROR))
            return lq_fail(
                err, LQ_E_INPUT, "a job cannot run without %s; give it a value, or add -force%s", name,
                expr || strncmp(name, "Request", 7) != 0
                    ? ""
                    : ". To remove a stray attribute such as request_memory, write +request_memory");
        if (!standards[i].string && type == LQ_STRING)
            return lq_fail(err, LQ_E_INPUT,
                           "a job whose %s is a string cannot run; leave out the inner quotes, or add -force",
                           name);
    }
    return 0;
}

int lq_edit_check(const lq_edit *edit, lq_error *err)
{
    for (size_t i = 0; !edit->force && i < edit->count; i++)
        if (check_assignment(&edit->items[i], err) < 0)
            return -1;
    return 0;
}

int lq_edit_check_policy(const lq_edit *edit, lq_config *config, lq_error *err)
{
    static const struct {
        const char *setting, *kind;
    } lists[] = {
        { "SYSTEM_IMMUTABLE_JOB_ATTRS", "immutable" },
        { "IMMUTABLE_JOB_ATTRS", "immutable" },
        { "SYSTEM_SECURE_JOB_ATTRS", "set by the schedd alone" },
        { "SECURE_JOB_ATTRS", "set by the schedd alone" },
    };

    for (size_t i = 0; i < LQ_COUNT(lists); i++) {
        const char *value;

        if (lq_config_string(config, lists[i].setting, &value, err) < 0)
            return -1;
        for (size_t k = 0; value && k < edit->count; k++)
            if (lq_list_has(lq_str_of(value), lq_name_str(edit->items[k].name)))
                return lq_fail(err, LQ_E_DENIED, "%s cannot be edited: it is %s", edit->items[k].name->text,
                               lists[i].kind);
    }
    return 0;
}
