#include "common/session.h"

#include <stdlib.h>

#include "queue/clock.h"
#include "queue/pool.h"

/* A schedd keeps its small replies for as long as it lives, so it is replaced now and then. */
enum { COMMANDS_PER_SCHEDD = 250 };

struct known_schedd {
    lq_buf key; /* the name and the pool */
    lq_schedd *schedd;
};

static lq_config *load(struct cli *cli, lq_config **config, const char *subsystem, lq_error *err)
{
    bool warned = cli->session->config || cli->session->submit_config;

    if (*config || !(*config = lq_config_load(subsystem, err)) || warned)
        return *config;
    for (lq_str rest = lq_config_warnings(*config), line; lq_str_next_line(&rest, &line);)
        cli_note(cli, "warning: %.*s", LQ_STR_ARG(line));
    return *config;
}

lq_config *cli_config(struct cli *cli, lq_error *err)
{
    return load(cli, &cli->session->config, "TOOL", err);
}

lq_config *cli_submit_config(struct cli *cli, lq_error *err)
{
    return load(cli, &cli->session->submit_config, "SUBMIT", err);
}

const char *cli_pool(const struct cli *cli, const char *pool)
{
    return pool ? pool : cli->session->pool;
}

static struct known_schedd *entry_for(struct session *session, const char *name, const char *pool)
{
    struct known_schedd entry = { 0 };

    lq_buf_printf(&entry.key, "%d%d%s%c%s", !name, !pool, name ? name : "", '\0', pool ? pool : "");
    for (size_t i = 0; i < session->schedds.count; i++)
        if (!entry.key.failed &&
            lq_str_equal(lq_buf_view(&session->schedds.items[i].key), lq_buf_view(&entry.key))) {
            lq_buf_free(&entry.key);
            return &session->schedds.items[i];
        }
    if (!entry.key.failed && LQ_PUSH(&session->schedds, entry))
        return &session->schedds.items[session->schedds.count - 1];
    lq_buf_free(&entry.key);
    return NULL;
}

lq_schedd *cli_schedd(struct cli *cli, const char *name, const char *pool, lq_error *err)
{
    lq_config *config = cli_config(cli, err);

    if (!config)
        return NULL;
    if ((name || pool) && cli->session->took_selection) {
        lq_fail(err, LQ_E_INPUT,
                "the current selection is not for -name or -pool; name the jobs, or run use");
        return NULL;
    }
    if (!name && !pool)
        name = cli->session->name;
    pool = cli_pool(cli, pool);

    struct known_schedd *entry = entry_for(cli->session, name, pool);

    if (!entry) {
        lq_fail_memory(err);
        return NULL;
    }
    if (!entry->schedd)
        entry->schedd = lq_schedd_locate(config, name, pool, err);
    return entry->schedd;
}

static void trace(void *context, const char *line)
{
    cli_note(context, "debug: %s", line);
}

void cli_debug(struct cli *cli)
{
    if (!cli->session->tracing)
        cli->session->tracing = cli;
    lq_trace_to(trace, cli->session->tracing);
}

int cli_run(struct cli *cli, const struct command *command, char **args)
{
    struct cli inner = *cli;

    inner.command = command;
    inner.args = args;

    int status = command->run(&inner);

    cli_progress_end(&inner);
    if (cli->session->tracing == &inner) {
        lq_trace_to(NULL, NULL);
        cli->session->tracing = NULL;
    }
    return status;
}

static void forget_schedds(struct session *session)
{
    for (size_t i = 0; i < session->schedds.count; i++) {
        lq_buf_free(&session->schedds.items[i].key);
        lq_schedd_free(session->schedds.items[i].schedd);
    }
    session->schedds.count = 0;
}

void session_next_command(struct session *session)
{
    if (++session->commands % COMMANDS_PER_SCHEDD == 0)
        forget_schedds(session);
    session->output_closed = session->took_selection = false;
    session->started_ms = lq_now_ms();
}

void session_free(struct session *session)
{
    forget_schedds(session);
    free(session->schedds.items);
    lq_config_free(session->config);
    lq_config_free(session->submit_config);
    free(session->name);
    free(session->pool);
    selection_free(&session->selection);
}
