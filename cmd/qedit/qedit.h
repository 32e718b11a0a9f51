#ifndef CMD_QEDIT_H
#define CMD_QEDIT_H

#include "common/cli.h"

extern const struct command cmd_qedit;

#endif
