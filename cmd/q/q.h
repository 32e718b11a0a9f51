#ifndef Q_Q_H
#define Q_Q_H

#include "common/cli.h"

extern const struct command cmd_q;

#endif
