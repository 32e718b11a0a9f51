/* Who wrote each part of a job's Requirements. */
#ifndef JOB_AUTHOR_H
#define JOB_AUTHOR_H

#include "job/locate.h"

/* Of one operand of the block's chain. */
lq_author lq_block_author(const lq_block *block, size_t index);
/* Append the operands of && in an expression, through any parentheses. */
int lq_conjuncts(const lq_expr *expr, lq_author author, lq_conditions *conditions, lq_error *err);

/* Append one more operand to a chain of &&, in parentheses if it needs them. */
void lq_print_operand(lq_buf *chain, const lq_expr *expr);

#endif
