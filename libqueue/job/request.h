#ifndef JOB_REQUEST_H
#define JOB_REQUEST_H

#include "queue/job.h"

/* In the order of their clauses. */
typedef enum { LQ_DISK, LQ_MEMORY, LQ_CPUS, LQ_OTHER_RESOURCE } lq_resource;

/* The resource of an attribute that is known to be a request. */
static inline lq_str lq_request_resource(const lq_name *request)
{
    return lq_str_from(lq_name_str(request), LQ_STR("Request").len);
}

lq_resource lq_resource_of(lq_str tag);
/* As in Requestor or RequestedMemory: submit takes it for a resource, but nobody means one. */
bool lq_is_word_ending(lq_str tag);
/* The resource of an attribute such as RequireGPUs, which says what devices will do. */
bool lq_filter_tag(lq_str name, lq_str *tag);
/* The resource of a keyword such as request_gpus. */
bool lq_request_keyword_tag(lq_str key, lq_str *tag);

#endif
