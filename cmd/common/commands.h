/* The suite. Each is defined in the folder of its name. */
#ifndef CMD_COMMANDS_H
#define CMD_COMMANDS_H

#include "common/cli.h"

extern const struct command cmd_better_analyze, cmd_q, cmd_qctl, cmd_qedit, cmd_qshell, cmd_qslots,
    cmd_submit;

#endif
