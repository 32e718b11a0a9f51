/* One attribute in each form, without what comes between attributes. */
#ifndef FORMAT_ATTRIBUTE_H
#define FORMAT_ATTRIBUTE_H

#include "queue/expr.h"

typedef void lq_attribute_printer(lq_buf *out, const lq_name *name, const lq_attr *attr);

lq_attribute_printer lq_print_long, lq_print_new, lq_print_json, lq_print_json_line, lq_print_xml;

/* The value alone. One that does not parse is printed as it came, so that it cannot hide the rest. */
void lq_print_value(lq_buf *out, const lq_attr *attr, lq_syntax syntax);

#endif
