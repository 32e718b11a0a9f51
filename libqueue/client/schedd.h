#ifndef CLIENT_SCHEDD_H
#define CLIENT_SCHEDD_H

#include "auth/peer.h"
#include "client/query.h"

struct lq_schedd {
    lq_peer peer;
    lq_buf name, my_jobs;
};

#endif
