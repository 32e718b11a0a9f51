/* What a configuration knows without being told: defaults, templates and facts about this host. */
#ifndef CONFIG_BUILTIN_H
#define CONFIG_BUILTIN_H

#include "config/reader.h"

#define LQ_BUILT_IN ((lq_place){ "built-in", 0 })

typedef struct {
    const char *name, *value;
} lq_default;

extern const lq_default lq_defaults[];
extern const size_t lq_default_count;

typedef struct {
    const char *category;
    const char *names; /* separated by spaces */
    const char *text;  /* what each of them does to the settings that a client reads */
} lq_template;

extern const lq_template lq_templates[];
extern const size_t lq_template_count;

/* For `if defined use CATEGORY:name`, even in a submit file. The name may be empty. */
bool lq_template_exists(lq_str category, lq_str name);

/* Configuration's own statements: `use`, and the forms of assignment that only it tolerates. */
extern const lq_dialect lq_config_dialect;
/* Apply the templates that AUTO_USE_<category>_<name> settings ask for. */
int lq_templates_auto_use(lq_reader *reader, lq_error *err);

/* Each of these defines macros that are computed on first use. */
int lq_detect_platform(lq_macros *macros, lq_error *err);
int lq_detect_home(lq_macros *macros, lq_error *err);
int lq_detect_process(lq_macros *macros, lq_error *err);
/* These two go by the network settings as they are now. */
int lq_detect_host_names(lq_macros *macros, lq_error *err);
int lq_detect_addresses(lq_macros *macros, lq_error *err);

/* Define `name`, to be computed with this context. */
int lq_detect_later(lq_macros *macros, const char *name, lq_macro_compute *compute, const void *context,
                    lq_error *err);
/* Make the text in `value` the macro's, unless nothing was found, and free the buffer. */
int lq_detect_finish(lq_macros *macros, lq_macro *macro, lq_buf *value, lq_error *err);
/* Append a user's home folder, or nothing if there is no such user. NULL is the effective user. */
void lq_detect_home_of(const char *user, lq_buf *out);

#endif
