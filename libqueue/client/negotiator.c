#include "queue/negotiator.h"

#include <stdlib.h>

#include "auth/peer.h"
#include "config/builtin.h"

/* The older of the two commands for this. The other answers with a string that has no end. */
enum { CONFIG_VALUE = 457, PATIENCE_MS = 3000 };

#define NOT_DEFINED LQ_STR("Not defined")

struct lq_negotiator {
    lq_peer peer;
};

lq_negotiator *lq_negotiator_from_ad(lq_config *config, const lq_ad *ad, lq_error *err)
{
    lq_negotiator *negotiator = calloc(1, sizeof *negotiator);

    if (!negotiator) {
        lq_fail_memory(err);
        return NULL;
    }
    if (lq_peer_init(&negotiator->peer, config, "negotiator", lq_reply_text(ad, "MyAddress"), 0, err) < 0) {
        lq_negotiator_free(negotiator);
        return NULL;
    }
    if (negotiator->peer.timeout_ms > PATIENCE_MS)
        negotiator->peer.timeout_ms = PATIENCE_MS;
    return negotiator;
}

void lq_negotiator_free(lq_negotiator *negotiator)
{
    if (negotiator)
        lq_peer_free(&negotiator->peer);
    free(negotiator);
}

int lq_negotiator_setting(lq_negotiator *negotiator, const char *name, lq_store *store, const char **value,
                          lq_error *err)
{
    lq_stream *stream = lq_peer_command(&negotiator->peer, CONFIG_VALUE, false, err);

    if (!stream)
        return -1;
    lq_put_string(stream, lq_str_of(name));
    lq_put_end(stream);

    lq_str text = lq_str_trim(lq_get_string(stream));

    *value = NULL;
    if (text.len > 0 && !lq_str_equal(text, NOT_DEFINED) &&
        !(*value = lq_arena_text(lq_store_arena(store), text)))
        lq_stream_fail(stream, LQ_E_MEMORY, "out of memory");
    lq_get_end(stream);

    int rc = lq_peer_check(&negotiator->peer, stream, err);

    lq_stream_free(stream);
    return rc;
}

const char *lq_negotiator_default(const char *name)
{
    for (size_t i = 0; i < lq_default_count; i++)
        if (strcasecmp(lq_defaults[i].name, name) == 0)
            return lq_defaults[i].value;
    return NULL;
}
