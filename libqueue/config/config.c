/* Loading the configuration, step by step, and reading its settings. */
#include "queue/config.h"

#include <stdlib.h>
#include <unistd.h>

#include "config/builtin.h"
#include "config/functions.h"
#include "config/search.h"

#define ENV_PREFIX "_CONDOR_"

enum { LOCAL_NAME, SUBSYSTEM };

struct lq_config {
    lq_macros macros;
};

static int define_defaults(lq_macros *macros, lq_error *err)
{
    for (size_t i = 0; i < lq_default_count; i++)
        if (!lq_macros_set(macros, lq_str_of(lq_defaults[i].name), lq_str_of(lq_defaults[i].value),
                           LQ_BUILT_IN, err))
            return -1;
    return 0;
}

static int define_identity(lq_macros *macros, lq_error *err)
{
    lq_str subsystem = macros->prefixes[SUBSYSTEM], local = macros->prefixes[LOCAL_NAME];

    if (!lq_macros_set(macros, LQ_STR("SUBSYSTEM"), subsystem, LQ_BUILT_IN, err))
        return -1;
    return lq_macros_set(macros, LQ_STR("LOCALNAME"), local.len > 0 ? local : subsystem, LQ_BUILT_IN, err)
               ? 0
               : -1;
}

/* The files' `if version` needs this one variable before the others are read. */
static int read_version(lq_macros *macros, lq_error *err)
{
    const char *version = getenv(ENV_PREFIX "CONDOR_VERSION");

    return version ? lq_macros_assign(macros, LQ_STR("CONDOR_VERSION"), lq_str_of(version), LQ_BUILT_IN, err)
                   : 0;
}

static int read_environment(lq_macros *macros, lq_error *err)
{
    static const lq_place place = { "the environment", 0 };

    for (char **entry = environ; entry && *entry; entry++) {
        if (strncasecmp(*entry, ENV_PREFIX, strlen(ENV_PREFIX)) != 0)
            continue;

        lq_str value = lq_str_of(*entry + strlen(ENV_PREFIX)), name;

        lq_str_cut(&value, '=', &name);
        name = lq_str_trim(name);
        value = lq_str_from(value, strspn(value.ptr, " \t\r\n"));
        if (name.len > 0 && lq_macros_assign(macros, name, value, place, err) < 0)
            return lq_place_fail(place, err);
    }
    return 0;
}

static int compute_domain(lq_macros *macros, lq_macro *macro, lq_error *err)
{
    lq_buf value = { 0 };
    int rc = lq_macros_expand_macro(macros, macro, &value, err);

    if (rc == 0 && value.len == 0)
        macro->value = LQ_STR("$(FULL_HOSTNAME)");
    lq_buf_free(&value);
    return rc;
}

/* A domain that comes out empty is the host's name. Finding out may need the resolver, so it waits. */
static int guard_domains(lq_macros *macros, lq_error *err)
{
    static const char *const names[] = { "UID_DOMAIN", "FILESYSTEM_DOMAIN" };

    for (size_t i = 0; i < LQ_COUNT(names); i++) {
        lq_macro *macro;

        if (lq_macros_find(macros, lq_str_of(names[i]), &macro, err) < 0)
            return -1;
        if (macro)
            macro->compute = compute_domain;
    }
    return 0;
}

/*
 * As in HTCondor, a file cannot see what is detected in a later step, and the last steps replace
 * whatever the files said of the host and the process.
 */
static int load(lq_macros *macros, lq_error *err)
{
    static const struct {
        int (*define)(lq_macros *macros, lq_error *err);
        int (*read)(lq_reader *reader, lq_error *err);
    } steps[] = {
        { .define = define_defaults },      { .define = read_version },
        { .define = define_identity },      { .define = lq_detect_platform },
        { .define = lq_detect_home },       { .read = lq_search_root },
        { .define = lq_detect_host_names }, { .read = lq_search_local },
        { .read = lq_search_user },         { .define = read_environment },
        { .define = define_identity },      { .define = lq_detect_host_names },
        { .define = lq_detect_home },       { .define = lq_detect_addresses },
        { .define = lq_detect_process },    { .define = guard_domains },
        { .read = lq_templates_auto_use },
    };
    lq_reader reader = { .macros = macros, .dialect = &lq_config_dialect };

    lq_macros_refuel(macros);
    for (size_t i = 0; i < LQ_COUNT(steps); i++)
        if ((steps[i].define ? steps[i].define(macros, err) : steps[i].read(&reader, err)) < 0)
            return -1;
    return lq_buf_check(&macros->warnings, err);
}

static int set_prefix(lq_macros *macros, size_t which, const char *text, lq_error *err)
{
    lq_str *prefix = &macros->prefixes[which];

    *prefix = lq_str_of(text ? text : "");
    return (prefix->ptr = lq_macros_keep(macros, *prefix, err)) ? 0 : -1;
}

lq_config *lq_config_load_named(const char *subsystem, const char *local_name, lq_error *err)
{
    lq_config *config = calloc(1, sizeof *config);

    if (!config) {
        (void)lq_fail_memory(err);
        return NULL;
    }
    if (set_prefix(&config->macros, SUBSYSTEM, subsystem, err) == 0 &&
        set_prefix(&config->macros, LOCAL_NAME, local_name, err) == 0 && load(&config->macros, err) == 0)
        return config;
    lq_config_free(config);
    return NULL;
}

lq_config *lq_config_load(const char *subsystem, lq_error *err)
{
    return lq_config_load_named(subsystem, NULL, err);
}

void lq_config_free(lq_config *config)
{
    if (config)
        lq_macros_free(&config->macros);
    free(config);
}

lq_macros *lq_config_macros(lq_config *config)
{
    return &config->macros;
}

lq_str lq_config_warnings(lq_config *config)
{
    return lq_buf_view(&config->macros.warnings);
}

bool lq_config_is_default(lq_config *config, const char *name)
{
    const lq_macro *macro = lq_macros_peek(&config->macros, lq_str_of(name));

    return !macro || strcmp(macro->place.file, LQ_BUILT_IN.file) == 0;
}

/* *found is NULL if the setting is undefined or empty; otherwise its memo is the value. */
static int look_up(lq_config *config, const char *name, const lq_macro **found, lq_error *err)
{
    lq_macros *macros = &config->macros;
    lq_macro *macro;

    *found = NULL;
    lq_macros_refuel(macros);
    if (lq_macros_find(macros, lq_str_of(name), &macro, err) < 0)
        return -1;
    if (macro && !macro->memo) {
        lq_buf value = { 0 };

        if (lq_macros_expand_macro(macros, macro, &value, err) == 0)
            macro->memo = lq_macros_keep(macros, lq_buf_view(&value), err);
        lq_buf_free(&value);
        if (!macro->memo)
            return -1;
    }
    if (macro && macro->memo[0] != '\0')
        *found = macro;
    return 0;
}

int lq_config_string(lq_config *config, const char *name, const char **value, lq_error *err)
{
    const lq_macro *macro;
    int rc = look_up(config, name, &macro, err);

    *value = macro ? macro->memo : NULL;
    return rc;
}

static int check_type(int converted, const lq_macro *macro, const char *type, lq_error *err)
{
    if (converted != 0)
        return converted < 0 ? -1 : 0;
    lq_error_set(err, LQ_E_INPUT, "%.*s must be %s, not '%s'", LQ_STR_ARG(macro->name), type, macro->memo);
    return lq_place_fail(macro->place, err);
}

int lq_config_bool(lq_config *config, const char *name, bool *value, lq_error *err)
{
    const lq_macro *macro;
    int rc = look_up(config, name, &macro, err);

    return macro ? check_type(lq_text_to_bool(macro->memo, value, err), macro, "true or false", err) : rc;
}

int lq_config_int(lq_config *config, const char *name, int64_t *value, lq_error *err)
{
    const lq_macro *macro;
    int rc = look_up(config, name, &macro, err);

    return macro ? check_type(lq_text_to_int(macro->memo, value, err), macro, "an integer", err) : rc;
}
