/* Which files make up the configuration, and in what order. */
#ifndef CONFIG_SEARCH_H
#define CONFIG_SEARCH_H

#include "config/reader.h"

/* CONDOR_CONFIG, or the first of the standard places. */
int lq_search_root(lq_reader *reader, lq_error *err);
/* LOCAL_CONFIG_DIR, LOCAL_CONFIG_FILE, and LOCAL_CONFIG_DIR again if they changed it. */
int lq_search_local(lq_reader *reader, lq_error *err);
int lq_search_user(lq_reader *reader, lq_error *err);

#endif
