/*
 * configval [-subsystem NAME] [-local-name NAME] SETTING...: print settings, as condor_config_val does.
 * configval -defaults, configval -templates: list the names that are built in.
 */
#include <stdio.h>

#include "config/builtin.h"
#include "queue/config.h"

static int list_defaults(void)
{
    for (size_t i = 0; i < lq_default_count; i++)
        puts(lq_defaults[i].name);
    return 0;
}

static int list_templates(void)
{
    for (size_t i = 0; i < lq_template_count; i++)
        for (lq_str rest = lq_str_of(lq_templates[i].names), name; lq_str_next_item(&rest, " ", &name);)
            printf("%s:%.*s\n", lq_templates[i].category, LQ_STR_ARG(name));
    return 0;
}

static const char *option(char ***args, const char *name, const char *fallback)
{
    if (!(*args)[0] || !(*args)[1] || strcmp((*args)[0], name) != 0)
        return fallback;
    *args += 2;
    return (*args)[-1];
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "-defaults") == 0)
        return list_defaults();
    if (argc == 2 && strcmp(argv[1], "-templates") == 0)
        return list_templates();
    argv++;

    const char *subsystem = option(&argv, "-subsystem", "TOOL"), *value;
    const char *local_name = option(&argv, "-local-name", NULL);
    lq_error err;
    lq_config *config = lq_config_load_named(subsystem, local_name, &err);
    int rc = config ? 0 : -1;

    if (config)
        fprintf(stderr, "%.*s", LQ_STR_ARG(lq_config_warnings(config)));
    for (; *argv && rc == 0; argv++)
        if ((rc = lq_config_string(config, *argv, &value, &err)) == 0)
            puts(value ? value : "");
    if (rc < 0)
        fprintf(stderr, "%s\n", err.message);
    lq_config_free(config);
    return rc < 0;
}
