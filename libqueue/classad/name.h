#ifndef CLASSAD_NAME_H
#define CLASSAD_NAME_H

#include "queue/classad.h"

/* Some spelling of the name, or NULL if none was ever interned, in which case no ad has it. */
const lq_name *lq_name_known(lq_str text);

#endif
