#ifndef CMD_QEDIT_REPORT_H
#define CMD_QEDIT_REPORT_H

#include "qedit/request.h"

/* Say what the plan did or would do: stock's lines and the diff, or JSON; and notes on standard error. */
int report_plan(struct cli *cli, const struct request *request, const lq_plan *plan, lq_error *err);

#endif
