/* Ads for unit tests. */
#ifndef SUPPORT_ADS_H
#define SUPPORT_ADS_H

#include "queue/classad.h"

/* cmocka fixtures that make *state a store. */
int open_store(void **state);
int close_store(void **state);

/* An ad of these lines, not yet parsed. Aborts on failure. */
const lq_ad *ad_of(lq_store *store, const char *lines);

#endif
