#include "queue/cancel.h"

#include <signal.h>

static volatile sig_atomic_t asked;

void lq_cancel(bool cancelled)
{
    asked = cancelled;
}

int lq_cancel_check(lq_error *err)
{
    return asked ? lq_fail(err, LQ_E_CANCELLED, "cancelled") : 0;
}
