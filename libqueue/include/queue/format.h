/*
 * Printing ads as HTCondor 25's tools do: whole, in any form, or as the columns of -af.
 *
 * Printers remember the text of attributes that they have seen, so the ads must outlive them. Running out
 * of memory marks the output buffer as failed.
 */
#ifndef QUEUE_FORMAT_H
#define QUEUE_FORMAT_H

#include "queue/adfile.h"

typedef struct lq_ad_printer lq_ad_printer;

/*
 * LQ_FORM_AUTO is the long form. `only` lists the attributes to print and must outlive the printer; NULL
 * means all. Secrets, such as claim ids, are never printed.
 */
lq_ad_printer *lq_ad_printer_new(lq_form form, const lq_names *only, lq_error *err);
void lq_ad_printer_add(lq_ad_printer *printer, lq_buf *out, const lq_ad *ad);
/* Close the list. JSON and XML are whole documents even if there was no ad. */
void lq_ad_printer_end(lq_ad_printer *printer, lq_buf *out);
void lq_ad_printer_free(lq_ad_printer *printer);

typedef struct lq_columns lq_columns;

lq_columns *lq_columns_new(lq_error *err);
/* Start one -af option. Its letters apply to the columns that follow, and its separators to all. */
int lq_columns_set_modifiers(lq_columns *columns, const char *letters, lq_error *err);
int lq_columns_add(lq_columns *columns, const char *expression, lq_error *err);
/* The attributes that the columns name. */
const lq_names *lq_columns_names(const lq_columns *columns);
/* Whether they may also read others, as eval() does, and so need whole ads. */
bool lq_columns_read_any(const lq_columns *columns);
/* Fit the columns to all of these ads, and append the headings. It does nothing without `h`. */
void lq_columns_head(lq_columns *columns, lq_buf *out, const lq_ads *ads);
void lq_columns_row(lq_columns *columns, lq_buf *out, const lq_ad *ad);
void lq_columns_free(lq_columns *columns);

#endif
