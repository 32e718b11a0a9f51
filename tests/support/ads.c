#include "support/ads.h"

#include <stdlib.h>

int open_store(void **state)
{
    lq_error err;

    *state = lq_store_new(&err);
    return *state ? 0 : -1;
}

int close_store(void **state)
{
    lq_store_free(*state);
    return 0;
}

const lq_ad *ad_of(lq_store *store, const char *lines)
{
    lq_attrs attrs = { 0 };
    lq_str rest = lq_str_of(lines), line;
    lq_error err;

    while (lq_str_next_line(&rest, &line)) {
        const lq_attr *attr = lq_attr_from_line(store, line, &err);

        if (!attr || !LQ_PUSH(&attrs, attr))
            abort();
    }

    const lq_ad *ad = lq_ad_new(store, attrs.items, attrs.count, &err);

    if (!ad)
        abort();
    free(attrs.items);
    return ad;
}
