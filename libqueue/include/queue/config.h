/* HTCondor's configuration, as a client tool sees it. */
#ifndef QUEUE_CONFIG_H
#define QUEUE_CONFIG_H

#include "queue/buf.h"

typedef struct lq_config lq_config;

/* Read the files and the environment. `subsystem` is the prefix that applies: "TOOL" or "SUBMIT". */
lq_config *lq_config_load(const char *subsystem, lq_error *err);
/* The same for a daemon with a local name, whose prefix comes before that of the subsystem. */
lq_config *lq_config_load_named(const char *subsystem, const char *local_name, lq_error *err);
void lq_config_free(lq_config *config);

/* What was doubtful in the files, and their own `warning` lines: one on each line, with its place. */
lq_str lq_config_warnings(lq_config *config);

/* The expanded value, which the configuration owns; NULL if it is undefined or empty. */
int lq_config_string(lq_config *config, const char *name, const char **value, lq_error *err);
/* These leave *value alone if the setting is undefined or empty, and fail if it has another type. */
int lq_config_bool(lq_config *config, const char *name, bool *value, lq_error *err);
int lq_config_int(lq_config *config, const char *name, int64_t *value, lq_error *err);

/* Whether the setting is undefined, or has the value that is built in. */
bool lq_config_is_default(lq_config *config, const char *name);

#endif
