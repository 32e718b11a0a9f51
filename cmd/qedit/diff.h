/* What happens to one group of jobs, as text for people and as JSON. */
#ifndef CMD_QEDIT_DIFF_H
#define CMD_QEDIT_DIFF_H

#include "queue/plan.h"

/* Indented lines, safe for a terminal. */
void diff_lines(lq_buf *out, const lq_group *group, bool colour);
/* The members "changes" and "notes" of an object. */
void diff_json(lq_buf *out, const lq_group *group);
/* Append "dropped A, B; added C". */
void diff_clauses(lq_buf *out, const lq_texts *dropped, const lq_texts *added);

#endif
