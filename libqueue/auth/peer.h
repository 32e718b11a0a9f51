/* A daemon that we send commands to, and what is remembered between them. */
#ifndef AUTH_PEER_H
#define AUTH_PEER_H

#include "auth/policy.h"
#include "cedar/address.h"

/* What a handshake agreed on; with it, later connections skip the key exchange and authentication. */
typedef struct {
    const char *id;  /* NULL if there is no session */
    lq_str commands; /* the numbers that it is good for */
    bool authenticated;
    int64_t ends_ms; /* by lq_now_ms */
    uint8_t key[LQ_KEY_SIZE];
} lq_session;

/* Starts as { 0 }. */
typedef struct lq_peer {
    lq_config *config;
    const char *kind;
    const char *address_text;
    const char *version; /* NULL until something has told it */
    lq_address address;
    lq_policy policy;
    int timeout_ms, connect_ms;
    const char *timeout_setting;
    lq_buf label;    /* "the schedd at HOST:PORT" */
    lq_store *store; /* for its small replies */
    lq_session session;
    bool hung_up;       /* during the last handshake */
    int64_t opening_ms; /* how long the last command took to open */

    /* If set, this is asked after a failure to connect. True if it has called lq_peer_move. */
    bool (*find_again)(struct lq_peer *peer);
    const char *sought_name, *sought_pool; /* for find_again */
} lq_peer;

/* `kind` is "schedd" or "collector". Free the peer even if this fails. */
int lq_peer_init(lq_peer *peer, lq_config *config, const char *kind, lq_str address, uint16_t default_port,
                 lq_error *err);
/* Give it another address, and forget its session. A failure changes nothing. */
int lq_peer_move(lq_peer *peer, lq_str address, uint16_t default_port, lq_error *err);
/* A copy that lasts as long as the peer; NULL for empty text, or when memory runs out. */
const char *lq_peer_keep(lq_peer *peer, lq_str text);
void lq_peer_free(lq_peer *peer);

/* Connect and get leave for a command; its payload comes next. `identify` insists on authentication. */
lq_stream *lq_peer_command(lq_peer *peer, int command, bool identify, lq_error *err);
/* As lq_stream_check, and the message names the daemon. */
int lq_peer_check(const lq_peer *peer, const lq_stream *stream, lq_error *err);

/* For peer.c: the two ways to open a command on a new connection. */
typedef struct {
    int command;
    lq_level authentication;
    bool needs_name;

    /* These carry over to a further connection for the same command. */
    int64_t tried;         /* the methods' bits */
    lq_buf reasons;        /* why each failed; the caller frees it */
    bool declined;         /* out: the daemon gave up at a method that it had offered */
    bool may_go_anonymous; /* out: authentication failed, and neither side insists on it */
} lq_request;

int lq_handshake(lq_peer *peer, lq_stream *stream, lq_request *request, lq_error *err);
/* 1 if the daemon took the session up again, 0 if it will not. */
int lq_handshake_resume(lq_peer *peer, lq_stream *stream, int command, lq_error *err);

#endif
