/*
 * Printing whole ads, in any form, as HTCondor 25's tools do.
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
/* As condor_status does: an empty line after each ad of XML, and for each ad that has nothing to show. */
void lq_ad_printer_space(lq_ad_printer *printer);
void lq_ad_printer_add(lq_ad_printer *printer, lq_buf *out, const lq_ad *ad);
/* Close the list. JSON and XML are whole documents even if there was no ad. */
void lq_ad_printer_end(lq_ad_printer *printer, lq_buf *out);
void lq_ad_printer_free(lq_ad_printer *printer);

#endif
