/* Ads from a file or a URL. */
#include "queue/pool.h"

int lq_ads_load(lq_store *store, const char *source, lq_form form, lq_value_hook *hook, lq_ads *ads,
                lq_error *err)
{
    return lq_ads_read(store, source, form, hook, ads, err);
}
