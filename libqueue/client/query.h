/* Queries as the text that daemons take. */
#ifndef CLIENT_QUERY_H
#define CLIENT_QUERY_H

#include "cedar/stream.h"
#include "queue/client.h"
#include "queue/expr.h"

/* Starts as { 0 }. */
typedef struct {
    bool flat; /* set first for the schedd's query command: see lq_ids_flat_constraint */
    const lq_query *query;
    const lq_expr *parsed; /* the query's own constraint, or NULL */
    lq_buf constraint;     /* may let other ids through: filter with lq_query_takes */
    lq_buf projection;     /* empty for whole ads */
} lq_query_text;

/* `always` are names to add to a projection, split by spaces. Free the text even if this fails. */
int lq_query_prepare(lq_query_text *text, const lq_query *query, const char *always, lq_store *store,
                     lq_error *err);
void lq_query_text_free(lq_query_text *text);
/* Send it as an ad, after any lines that `ad` has. */
void lq_query_send(lq_stream *stream, lq_query_text *text, lq_buf *ad);
bool lq_query_takes(const lq_query *query, const lq_ad *job);

/* Add an ad that the stream gave, or fail the stream. */
void lq_keep_ad(lq_stream *stream, lq_ads *ads, const lq_ad *ad);
/* Sort the ads from `first` on by id. */
int lq_sort_from(lq_ads *ads, size_t first, lq_error *err);

#endif
