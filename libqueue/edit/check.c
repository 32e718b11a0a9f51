#include "edit/check.h"

#include <ctype.h>
#include <stdlib.h>

#include "edit/assign.h"
#include "edit/factory.h"
#include "edit/keyword.h"
#include "edit/value.h"

typedef enum { ANY, TEXT, AMOUNT, COUNT, INTEGER, CONDITION } value_kind;

/* The last row lists attributes that a job gains as it runs, or that slots have. */
static const struct {
    value_kind kind;
    const char *wanted, *names;
} standards[] = {
    { TEXT, "a string",
      "AccountingGroup AcctGroup AcctGroupUser Args Arguments Cmd ConcurrencyLimits ContainerImage "
      "DockerImage "
      "Env Environment Err GlobalJobId GridResource HoldReason In Iwd JobBatchName JobDescription NotifyUser "
      "Out "
      "OutputDestination ShouldTransferFiles TransferCheckpoint TransferInput TransferOutput "
      "TransferOutputRemaps UserLog WhenToTransferOutput" },
    { AMOUNT, "a number of 0 or more",
      "GPUsMaxCapability GPUsMinCapability GPUsMinMemory GPUsMinRuntime RequestCpus RequestDisk RequestGPUs "
      "RequestMemory" },
    { COUNT, "a whole number of 0 or more",
      "AllowedExecuteDuration AllowedJobDuration JobLeaseDuration JobMaterializeLimit JobMaterializeMaxIdle "
      "JobMaxRetries JobMaxVacateTime JobNotification JobStatus MaxHosts MaxJobRetirementTime MinHosts "
      "QDate" },
    { INTEGER, "a whole number", "JobPrio" },
    { CONDITION, "an expression",
      "LeaveJobInQueue NiceUser OnExitHold OnExitRemove PeriodicHold PeriodicRelease PeriodicRemove "
      "PeriodicVacate Rank RequireGPUs Requirements StreamErr StreamOut TransferExecutable" },
    { ANY, NULL,
      "Cpus CpusProvisioned CpusUsage Disk DiskProvisioned DiskUsage GPUs GPUsProvisioned ImageSize Memory "
      "MemoryProvisioned MemoryUsage NumJobStarts ProcId ResidentSetSize TotalCpus TotalMemory" },
};

static const char vital[] = "Cmd GlobalJobId Iwd JobStatus QDate RequestCpus RequestDisk RequestMemory "
                            "Requirements ShouldTransferFiles";

/* HTCondor ignores the first where a job has the second. */
static const char *const rivals[][2] = { { "Args", "Arguments" }, { "Env", "Environment" } };

static size_t row_of(const lq_name *name)
{
    size_t row = 0;

    while (row < LQ_COUNT(standards) && !lq_list_has(lq_str_of(standards[row].names), lq_name_str(name)))
        row++;
    return row;
}

static value_kind kind_of(const lq_name *name)
{
    return row_of(name) < LQ_COUNT(standards) ? standards[row_of(name)].kind : ANY;
}

static const char *rival_of(const lq_name *name)
{
    for (size_t i = 0; i < LQ_COUNT(rivals); i++)
        if (lq_is_word(lq_name_str(name), rivals[i][0]))
            return rivals[i][1];
    return NULL;
}

static bool is_transfer_time(const lq_name *name)
{
    return lq_is_word(lq_name_str(name), "WhenToTransferOutput");
}

int lq_check_inputs(const lq_name *name, lq_names *inputs, lq_error *err)
{
    if (is_transfer_time(name))
        return lq_names_add(inputs, LQ_STR("ShouldTransferFiles"), err);
    return rival_of(name) ? lq_names_add(inputs, lq_str_of(rival_of(name)), err) : 0;
}

void lq_suggest_quotes(lq_edit *edit, const lq_assignment *wish)
{
    lq_buf quoted = { 0 };

    if (kind_of(wish->name) != TEXT || wish->op || wish->text.len == 0 || strpbrk(wish->text.ptr, "\r\n"))
        return;
    lq_expr_print_string(&quoted, wish->text);
    if (!quoted.failed)
        lq_edit_suggest(edit, wish, wish->name->text, 0, lq_buf_view(&quoted));
    lq_buf_free(&quoted);
}

static void suggest_name(lq_edit *edit, const lq_assignment *wish, const char *name)
{
    if (wish->text.ptr)
        lq_edit_suggest(edit, wish, name, wish->op, wish->text);
}

static int hint_keyword(lq_draft *draft, const lq_name *word, lq_error *err)
{
    lq_names names = { 0 };
    lq_error ignored;
    int rc = 0;

    if (lq_keyword_attributes(word, &names, &ignored) == 0 && names.count > 0 && !lq_names_has(&names, word))
        rc = lq_draft_note(
            draft, err,
            "%s is a new attribute, which HTCondor ignores; the submit keyword of that name sets %s",
            word->text, names.items[0]->text);
    free(names.items);
    return rc;
}

static int check_new_name(lq_draft *draft, const lq_assignment *wish, lq_error *err)
{
    const lq_name *name = wish->name;
    const char *meant = lq_request_near_miss(lq_name_str(name));

    /* A mistyped request would get a clause that no slot meets, and the job would never run. */
    if (meant && !draft->edit->force) {
        suggest_name(draft->edit, wish, meant);
        return lq_fail(
            err, LQ_E_INPUT,
            "%s would request a resource of that name, which no slot is likely to have; did you mean "
            "%s? If not, add -force",
            name->text, meant);
    }
    if (meant || row_of(name) < LQ_COUNT(standards))
        return 0;
    if (!strchr(name->text, '_') && lq_is_plain_keyword(name))
        return hint_keyword(draft, name, err);
    if (strchr(name->text, '_') && !lq_keyword_exists(lq_name_str(name)) &&
        (meant = lq_keyword_meant(lq_name_str(name))))
        return lq_draft_note(draft, err, "%s is a new attribute; did you mean the submit keyword %s?",
                             name->text, meant);
    for (size_t row = 0; standards[row].kind != ANY; row++)
        for (lq_str rest = lq_str_of(standards[row].names), word; lq_str_next_item(&rest, " ", &word);)
            if (word.len > 4 && lq_within_slips(lq_name_str(name), word, word.len > 9 ? 2 : 1))
                return lq_draft_note(draft, err, "%s is a new attribute; did you mean %.*s?", name->text,
                                     LQ_STR_ARG(word));
    return 0;
}

/* As `a.txt` and `out/a-1` are not. */
static bool may_be_text(const lq_expr *expr)
{
    const lq_expr *scope = expr->kind == LQ_EXPR_REF && expr->count > 0 ? expr->args[0] : NULL;

    if (scope)
        return scope->kind == LQ_EXPR_REF && lq_list_has(LQ_STR("MY TARGET"), lq_name_str(scope->name));
    return expr->kind <= LQ_EXPR_SUBSCRIPT || expr->kind >= LQ_EXPR_ELVIS;
}

/* The first word of a formula that names nothing, on the job or among the standard attributes; or NULL. */
static const lq_name *unknown_word(lq_draft *draft, const lq_expr *expr)
{
    const lq_name *unknown = NULL;
    lq_names words = { 0 };
    lq_error ignored;

    lq_expr_refs(expr, LQ_REF_BARE, &words, &ignored);
    for (size_t i = words.count; i-- > 0;)
        if (!lq_ad_get(draft->edited, words.items[i]) && row_of(words.items[i]) == LQ_COUNT(standards))
            unknown = words.items[i];
    free(words.items);
    return unknown;
}

static bool is_vital(const lq_name *name)
{
    return lq_list_has(lq_str_of(vital), lq_name_str(name));
}

/* A formula that has no value yet may get one, unless it is a word or a slip in one that every job needs. */
static bool may_gain_value(lq_draft *draft, const lq_assignment *wish, const lq_expr *expr, lq_type type)
{
    bool is_word = expr->kind == LQ_EXPR_REF && expr->count == 0;

    if (kind_of(wish->name) == TEXT && !may_be_text(lq_expr_unwrap(expr)))
        return false;
    if (type == LQ_ERROR && is_vital(wish->name))
        return false;
    return (wish->grounded && !wish->relative) || !(is_word || is_vital(wish->name)) ||
           !unknown_word(draft, expr);
}

static bool suits(value_kind kind, const lq_value *value, bool is_formula)
{
    double number;

    if (kind == TEXT || kind == CONDITION)
        return (value->type == LQ_STRING) == (kind == TEXT);
    return lq_value_number(value, &number) && (kind == INTEGER || number >= 0) &&
           (kind == AMOUNT || is_formula || value->type == LQ_INT);
}

static void suggest_value(lq_edit *edit, const lq_assignment *wish, value_kind kind, const lq_value *value)
{
    lq_str inside = value->type == LQ_STRING ? lq_str_trim(value->string) : (lq_str){ 0 };
    lq_error ignored;
    const lq_expr *expr = inside.len > 0 ? lq_expr_parse(edit->store, inside, LQ_SYNTAX_OLD, &ignored) : NULL;

    if (kind == TEXT)
        lq_suggest_quotes(edit, wish);
    else if (wish->relative)
        return;
    else if (expr && (kind == CONDITION || lq_expr_unwrap(expr)->kind != LQ_EXPR_REF))
        lq_edit_suggest(edit, wish, wish->name->text, 0, inside);
    else if (kind != INTEGER && wish->text.ptr[0] == '-')
        lq_edit_suggest(edit, wish, wish->name->text, '-', lq_str_from(wish->text, 1));
}

static int refuse_type(lq_draft *draft, const lq_assignment *wish, const lq_expr *expr, const lq_value *value,
                       lq_error *err)
{
    const lq_name *unknown = unknown_word(draft, expr);
    bool is_text = kind_of(wish->name) == TEXT;
    lq_buf fault = { 0 };

    suggest_value(draft->edit, wish, kind_of(wish->name), value);
    if (is_text)
        lq_buf_printf(&fault, "%.200s has no quotes", wish->text.ptr);
    else if (unknown && value->type == LQ_UNDEFINED)
        lq_buf_printf(&fault, "the job has no attribute %s", unknown->text);
    else
        lq_buf_text(&fault, value->type == LQ_STRING ? "it would be the string " : "it would be ");
    if (!is_text && !(unknown && value->type == LQ_UNDEFINED))
        lq_value_print(&fault, value, LQ_SYNTAX_OLD);
    lq_fail(err, LQ_E_INPUT, "%s must be %s, but %.300s; add -force to store it all the same",
            wish->name->text, standards[row_of(wish->name)].wanted, lq_buf_cstr(&fault));
    lq_buf_free(&fault);
    return -1;
}

static int check_type(lq_draft *draft, const lq_assignment *wish, const lq_expr *expr, lq_error *err)
{
    enum { FEW_MEGABYTES = 32 };
    value_kind kind = kind_of(wish->name);
    lq_arena scratch = { 0 };
    lq_value value = lq_eval(expr, draft->edited, NULL, &scratch);
    bool is_formula = !lq_expr_is_constant(expr), fine = suits(kind, &value, is_formula);
    const char *name = wish->name->text;
    int rc = 0;

    if (kind == TEXT && !draft->edit->evaluate && lq_is_word(wish->text, name))
        fine = false; /* `Out out` does not mean "as it is" */
    else if (value.type == LQ_UNDEFINED || (value.type == LQ_ERROR && is_formula))
        fine = kind == CONDITION || !is_formula || may_gain_value(draft, wish, expr, value.type);
    if (!fine)
        rc = refuse_type(draft, wish, expr, &value, err);
    else if (kind == AMOUNT && is_vital(wish->name) && value.type == LQ_UNDEFINED &&
             !strcasestr(wish->text.ptr, "TARGET."))
        rc = lq_draft_note(draft, err,
                           "the new %s has no value as yet, and no slot takes the job without one", name);
    else if (strcasecmp(name, "RequestMemory") == 0 && !wish->relative && value.type == LQ_INT &&
             value.integer > 1 && value.integer <= FEW_MEGABYTES && wish->text.len <= 2 &&
             isdigit((unsigned char)wish->text.ptr[wish->text.len - 1]))
        rc = lq_draft_note(draft, err, "a bare number is in MB; for gigabytes, write %sGB", wish->text.ptr);
    lq_arena_free(&scratch);
    return rc;
}

static bool transfers_files(lq_draft *draft)
{
    const lq_name *name = lq_name_of(LQ_STR("ShouldTransferFiles"));
    lq_str answer;

    lq_draft_read(draft, name);
    return name && lq_attr_string(lq_ad_get(draft->edited, name), &answer) && !lq_is_word(answer, "NO");
}

static int check_value(lq_draft *draft, const lq_assignment *wish, const lq_change *change, lq_error *err)
{
    const lq_expr *expr = lq_expr_of(change->after), *bare = expr ? lq_expr_unwrap(expr) : NULL;
    const char *name = wish->name->text, *rival = rival_of(wish->name);
    const lq_name *rival_name = rival ? lq_name_of(lq_str_of(rival)) : NULL;
    bool is_void = !bare || (bare->kind == LQ_EXPR_LITERAL && bare->literal.type <= LQ_ERROR);

    if (is_void && (is_vital(wish->name) || (is_transfer_time(wish->name) && transfers_files(draft))))
        return lq_fail(err, LQ_E_INPUT, "a job cannot run without %s; give it a value, or add -force", name);
    if (!expr || kind_of(wish->name) == ANY)
        return 0;
    if (check_type(draft, wish, expr, err) < 0)
        return -1;
    if (!rival || is_void)
        return 0;
    lq_draft_read(draft, rival_name);
    if (!rival_name || lq_same_meaning(lq_ad_get(draft->edited, rival_name), NULL))
        return 0;
    suggest_name(draft->edit, wish, rival);
    return lq_fail(err, LQ_E_INPUT, "the job has %s, so HTCondor would ignore %s; set %s, or add -force",
                   rival, name, rival);
}

int lq_check_change(lq_draft *draft, const lq_assignment *wish, const lq_change *change, lq_error *err)
{
    lq_buf meant = { 0 };
    int rc = 0;

    /* Its jobs are checked, and they may have what it lacks. */
    if (draft->is_cluster && !lq_is_factory(draft->job))
        return 0;
    if (!change->before && change->after && check_new_name(draft, wish, err) < 0)
        return -1;
    lq_request_spelling(&meant, lq_name_str(wish->name));
    if (change->before && change->after && !meant.failed &&
        !lq_is_word(lq_buf_view(&meant), wish->name->text))
        rc = lq_draft_note(draft, err,
                           "the job has an attribute named %s, which was set and which HTCondor ignores; the "
                           "request is %s",
                           wish->name->text, lq_buf_cstr(&meant));
    lq_buf_free(&meant);
    return rc < 0 ? -1 : draft->edit->force ? 0 : check_value(draft, wish, change, err);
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
    lq_names names = { 0 };
    int rc = lq_edit_names(edit, &names, err);

    for (size_t i = 0; rc == 0 && i < LQ_COUNT(lists); i++) {
        const char *value = NULL;

        rc = lq_config_string(config, lists[i].setting, &value, err);
        for (size_t k = 0; rc == 0 && value && k < names.count; k++)
            if (lq_list_has(lq_str_of(value), lq_name_str(names.items[k])))
                rc = lq_fail(err, LQ_E_DENIED, "%s cannot be edited: it is %s", names.items[k]->text,
                             lists[i].kind);
    }
    free(names.items);
    return rc;
}
