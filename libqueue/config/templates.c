/*
 * `use CATEGORY : name`. Most templates set up daemons and change nothing that a client reads; their
 * names are here only for `if defined use`. No argument of any template reaches a client's settings.
 */
#include <stdlib.h>

#include "config/builtin.h"

#define AUTO_USE "AUTO_USE_"

const lq_template lq_templates[] = {
    { "ROLE", "Personal", "CONDOR_HOST = 127.0.0.1\nCOLLECTOR_HOST = $(CONDOR_HOST):0" },
    { "ROLE", "get_htcondor_central_manager get_htcondor_execute get_htcondor_submit",
      "use SECURITY : get_htcondor_idtokens" },
    { "ROLE", "CentralManager Execute Submit", "" },

    { "SECURITY", "With_Authentication",
      "SEC_DEFAULT_AUTHENTICATION = required\n"
      "SEC_DEFAULT_INTEGRITY = required" },
    { "SECURITY", "Strong",
      "use SECURITY : With_Authentication\n"
      "SEC_DEFAULT_ENCRYPTION = required" },
    { "SECURITY", "FIPS",
      "use SECURITY : Strong\n"
      "FIPS = True\n"
      "SEC_DEFAULT_CRYPTO_METHODS = AES,3DES" },
    { "SECURITY", "recommended_v9_0",
      "use SECURITY : Strong\n"
      "SECURITY_MODEL = 9.0\n"
      "SEC_READ_AUTHENTICATION = OPTIONAL\n"
      "SEC_READ_ENCRYPTION = OPTIONAL\n"
      "SEC_READ_INTEGRITY = OPTIONAL" },
    { "SECURITY", "recommended recommended_v24_0 User_Based",
      "use SECURITY : Strong\n"
      "SECURITY_MODEL = 24.0\n"
      "SEC_CLIENT_AUTHENTICATION = OPTIONAL\n"
      "SEC_READ_AUTHENTICATION = OPTIONAL" },
    { "SECURITY", "get_htcondor_idtokens",
      "use SECURITY : recommended\n"
      "TRUST_DOMAIN = $(CONDOR_HOST)\n"
      "SEC_CLIENT_AUTHENTICATION_METHODS = $(SEC_DEFAULT_AUTHENTICATION_METHODS),ANONYMOUS\n"
      "SEC_READ_AUTHENTICATION_METHODS = $(SEC_DEFAULT_AUTHENTICATION_METHODS),ANONYMOUS" },
    { "SECURITY", "Host_Based", "" },

    { "FEATURE", "AssignAccountingGroup",
      "IMMUTABLE_JOB_ATTRS = $(IMMUTABLE_JOB_ATTRS) AcctGroup AcctGroupUser AccountingGroup" },
    { "FEATURE", "HPC_ANNEX",
      "ispersonal = member(\"$(COLLECTOR_HOST)\", { \"127.0.0.1:0\", \"$(FULL_HOSTNAME):0\" })\n"
      "if $INT(ispersonal)\n"
      "COLLECTOR_HOST = $(FULL_HOSTNAME):$(COLLECTOR_PORT)\n"
      "endif" },
    { "FEATURE", "KRB", "SEC_CREDENTIAL_PRODUCER = $(LIBEXEC)/cred_producer_krb" },
    { "FEATURE",
      "ADSTASH AssignProjectName ChildCollector CommonCloudAttributesAWS CommonCloudAttributesGoogle "
      "ContinuousCronHook DefaultCheckpointDestination GANGLIA GPUs GPUsMonitor JobsHaveInstanceIDs "
      "LIBRARIAN METRICD Monitor OAUTH OneShotCronHook PartitionableSlot PelicanCache PelicanRetryPolicy "
      "PeriodicCronHook Policy_Expr_Fragments Policy_Hours_To_Start Remote_Config Remote_Runtime_Config "
      "ScheddCronContinuous ScheddCronOneShot ScheddCronPeriodic ScheddUsermapFile SetJobAttrFromUsermap "
      "StartdCronContinuous StartdCronOneShot StartdCronPeriodic StaticSlots TestingMode_Policy_Values "
      "UWCS_Desktop_Policy_Values",
      "" },

    { "POLICY", "Always_Run_Jobs", "NEGOTIATOR_CONSIDER_PREEMPTION = False" },
    { "POLICY", "OnlyRegisteredCheckpointDestinations",
      "IMMUTABLE_JOB_ATTRS = $(IMMUTABLE_JOB_ATTRS) CheckpointDestinationValid" },
    { "POLICY",
      "Desktop Desktop_Hours Desktop_Idle Hold_If_Cpus_Exceeded Hold_If_Disk_Exceeded "
      "Hold_If_Memory_Exceeded Hold_If_Runtime_Exceeds Limit_Job_Runtimes Preempt_If "
      "Preempt_If_Cpus_Exceeded Preempt_If_Disk_Exceeded Preempt_If_Memory_Exceeded "
      "Preempt_If_Runtime_Exceeds Startd_Publish_CpusUsage UWCS_Desktop Want_Hold_If",
      "" },

    { "EXPERIMENTAL", "CollectorNode HAD HADFixedPort HADReplication HADSharedPort", "" },
};

const size_t lq_template_count = LQ_COUNT(lq_templates);

/* An empty name matches any. */
static const lq_template *find_template(lq_str category, lq_str name)
{
    for (size_t i = 0; i < lq_template_count; i++) {
        lq_str names = lq_str_of(lq_templates[i].names), known;

        while (lq_is_word(category, lq_templates[i].category) && lq_str_next_item(&names, " ", &known))
            if (name.len == 0 || lq_str_casecmp(name, known) == 0)
                return &lq_templates[i];
    }
    return NULL;
}

bool lq_template_exists(lq_str category, lq_str name)
{
    return find_template(category, name) != NULL;
}

/* An unknown template may come from a newer HTCondor, so it is never an error. */
static int apply(lq_reader *reader, lq_str category, lq_str name, lq_place place, lq_error *err)
{
    const lq_template *known = find_template(category, name);

    if (known)
        return lq_reader_read_text(reader, lq_str_of(known->text), place, err);
    if (lq_is_word(category, "SECURITY") || lq_is_word(category, "ROLE"))
        lq_macros_warn(reader->macros, place, "ignoring the unknown template %.*s:%.*s", LQ_STR_ARG(category),
                       LQ_STR_ARG(name));
    return 0;
}

int lq_cut_template(lq_str *rest, lq_str *name, lq_str *arguments, lq_error *err)
{
    size_t at = 0;

    *name = lq_cut_word(rest, ",(");
    for (size_t open = 0; at < rest->len && (open > 0 || (at == 0 && rest->ptr[0] == '(')); at++) {
        open += rest->ptr[at] == '(';
        open -= rest->ptr[at] == ')';
        if (open > 0 && at + 1 == rest->len)
            return lq_fail(err, LQ_E_INPUT, "the template's arguments lack a closing parenthesis");
    }
    *arguments = at > 0 ? (lq_str){ rest->ptr + 1, at - 2 } : LQ_STR("");
    *rest = lq_str_trim(lq_str_from(*rest, at));
    *rest = lq_str_trim(lq_str_from(*rest, lq_str_has_caseprefix(*rest, LQ_STR(","))));
    return 0;
}

static int use(lq_reader *reader, const lq_statement *s, lq_error *err)
{
    lq_buf category = { 0 };
    int rc = lq_macros_expand(reader->macros, s->words, &category, err);

    if (rc == 0 && category.len == 0)
        rc = lq_fail(err, LQ_E_INPUT, "'use' needs a category, as in 'use ROLE : Submit'");
    for (lq_str rest = s->value, name, arguments; rc == 0 && rest.len > 0;)
        if ((rc = lq_cut_template(&rest, &name, &arguments, err)) == 0 && name.len > 0)
            rc = apply(reader, lq_buf_view(&category), name, s->place, err);
    lq_buf_free(&category);
    return rc;
}

static int statement(lq_reader *reader, lq_lines *lines, const lq_statement *s, lq_error *err)
{
    if (s->op == LQ_OP_NONE) {
        if (s->line.ptr[0] == '[' && s->words.len == 0)
            return 0; /* a section's heading */
        return lq_fail(err, LQ_E_INPUT, "expected NAME = VALUE, not '%.*s'", LQ_STR_ARG(s->line));
    }
    if (s->op == LQ_OP_COLON && lq_is_word(s->name, "use"))
        return use(reader, s, err);
    if (s->words.len > 0)
        lq_macros_warn(reader->macros, s->place, "ignoring '%.*s' after the name %.*s", LQ_STR_ARG(s->words),
                       LQ_STR_ARG(s->name));
    if (s->op == LQ_OP_COLON && !lq_is_word(s->name, "RunBenchmarks"))
        lq_macros_warn(reader->macros, s->place, "':' is obsolete; set %.*s with '='", LQ_STR_ARG(s->name));
    return lq_reader_assign(reader, lines, s, err);
}

/* HTCondor's tools read on past a function that fails, so such a file may be in use. */
const lq_dialect lq_config_dialect = { statement, .lenient = true };

static int auto_use(lq_reader *reader, const lq_macro *macro, lq_error *err)
{
    lq_str name = lq_str_from(macro->name, strlen(AUTO_USE)), category;
    lq_buf trigger = { 0 };
    bool holds = false;

    if (!lq_str_cut(&name, '_', &category) || name.len == 0)
        return 0;

    int rc = lq_macros_expand_name(reader->macros, macro->name, &trigger, err);

    if (rc == 0 && trigger.len > 0)
        rc = lq_reader_test(reader, lq_buf_view(&trigger), &holds, err);
    lq_buf_free(&trigger);
    if (rc < 0 && err->code != LQ_E_INPUT)
        return -1;
    if (rc < 0)
        lq_macros_warn(reader->macros, macro->place, "%s", err->message);
    return rc == 0 && holds ? apply(reader, category, name, macro->place, err) : 0;
}

static int by_name(const void *a, const void *b)
{
    return lq_str_casecmp((*(const lq_macro *const *)a)->name, (*(const lq_macro *const *)b)->name);
}

int lq_templates_auto_use(lq_reader *reader, lq_error *err)
{
    const lq_table *table = &reader->macros->table;
    struct {
        const lq_macro **items;
        size_t count, cap;
    } asked = { 0 };
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < table->cap; i++) {
        const lq_macro *macro = table->hashes[i] != 0 ? table->items[i] : NULL;

        if (macro && lq_str_has_caseprefix(macro->name, LQ_STR(AUTO_USE)) && !LQ_PUSH(&asked, macro))
            rc = lq_fail_memory(err);
    }
    if (asked.count > 1)
        qsort(asked.items, asked.count, sizeof *asked.items, by_name);
    for (size_t i = 0; rc == 0 && i < asked.count; i++)
        rc = auto_use(reader, asked.items[i], err);
    free(asked.items);
    return rc;
}
