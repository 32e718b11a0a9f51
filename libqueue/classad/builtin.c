#include "classad/builtin.h"

enum { USUAL_ARGS = 6 };

static const lq_builtin *const tables[] = { lq_core_builtins,   lq_string_builtins, lq_string_list_builtins,
                                            lq_regexp_builtins, lq_list_builtins,   lq_number_builtins,
                                            lq_time_builtins,   lq_job_builtins };

const lq_builtin *lq_builtin_at(size_t index)
{
    for (size_t i = 0; i < LQ_COUNT(tables); i++)
        for (const lq_builtin *builtin = tables[i]; builtin->name; builtin++)
            if (index-- == 0)
                return builtin;
    return NULL;
}

const lq_builtin *lq_builtin_named(const lq_name *name)
{
    int initial = name->text[0] | ('a' - 'A');

    for (size_t i = 0; i < LQ_COUNT(tables); i++)
        for (const lq_builtin *builtin = tables[i]; builtin->name; builtin++)
            if (builtin->name[0] == initial && strcasecmp(builtin->name, name->text) == 0)
                return builtin;
    return NULL;
}

/* The letter of the next argument, or 0 if there can be none. */
static char next_letter(const char **signature)
{
    if (**signature == '?')
        ++*signature;
    if (**signature == '*')
        return (*signature)[1];

    char letter = **signature;

    *signature += letter != '\0';
    return letter;
}

static bool convert(lq_evaluation *ev, lq_value *arg, char letter)
{
    switch (letter) {
    case 'S':
        *arg = lq_to_string(ev, arg);
        return arg->type == LQ_STRING;
    case 'R':
        *arg = lq_to_real(arg);
        return arg->type == LQ_REAL;
    case 's':
        return arg->type == LQ_STRING;
    case 'i':
        return arg->type == LQ_INT;
    case 'l':
        return arg->type == LQ_LIST;
    default:
        return true;
    }
}

lq_value lq_call_builtin(lq_evaluation *ev, const lq_expr *expr)
{
    const lq_builtin *builtin = expr->builtin;

    if (!builtin || expr->count < strcspn(builtin->signature, "?*"))
        return LQ_ERROR_VALUE;

    lq_value usual[USUAL_ARGS];
    lq_value *args = expr->count <= USUAL_ARGS ? usual : lq_eval_alloc(ev, expr->count * sizeof *args);
    const char *signature = builtin->signature;
    bool undefined = false, error = false, fitting = true;

    for (uint32_t i = 0; i < expr->count; i++) {
        char letter = next_letter(&signature);

        if (!letter || !args)
            return LQ_ERROR_VALUE;
        args[i] = letter == 'x' ? lq_bool(true) : lq_evaluate(ev, expr->args[i]);
        undefined |= args[i].type == LQ_UNDEFINED;
        error |= args[i].type == LQ_ERROR;
        if (args[i].type == LQ_STRING && !lq_spend(ev, args[i].string.len / LQ_BYTES_PER_STEP))
            return LQ_ERROR_VALUE;
        fitting &= convert(ev, &args[i], letter);
    }
    if (undefined && (builtin->strictness == LQ_UNDEFINING || (builtin->strictness == LQ_STRICT && !error)))
        return LQ_UNDEFINED_VALUE;
    if (!fitting || ev->steps < 0)
        return LQ_ERROR_VALUE;
    return builtin->run(&(lq_call){ ev, expr->args, args, expr->count, builtin->variant });
}
