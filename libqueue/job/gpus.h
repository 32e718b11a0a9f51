/* RequireGPUs: the user's test of a device, then a term for each of GPUsMinMemory and its kin. */
#ifndef JOB_GPUS_H
#define JOB_GPUS_H

#include "job/view.h"

bool lq_is_gpu_limit(const lq_name *name);
int lq_gpu_limits_add(lq_names *names, lq_error *err);
/* Fill view->out->gpu_filter if the terms no longer agree with the limits. */
int lq_gpu_filter_rederive(lq_view *view, const lq_names *edited, lq_error *err);
/* Append a new job's RequireGPUs, or nothing if its limits add no term. */
int lq_gpu_filter_generate(lq_view *view, lq_buf *out, lq_error *err);

#endif
