/* Where a daemon listens. */
#ifndef CEDAR_ADDRESS_H
#define CEDAR_ADDRESS_H

#include "queue/buf.h"

enum { LQ_HOST_SIZE = 256, LQ_MAX_ENDPOINTS = 8 };

typedef struct {
    char host[LQ_HOST_SIZE]; /* a name or a number, without brackets */
    uint16_t port;
} lq_endpoint;

typedef struct {
    lq_endpoint endpoints[LQ_MAX_ENDPOINTS]; /* to try in turn; at least one */
    size_t count;
    char sock[LQ_HOST_SIZE];  /* the id behind a shared port, or "" */
    char alias[LQ_HOST_SIZE]; /* the name that the daemon goes by, or "" */
    int banned_family;        /* AF_INET or AF_INET6 to pass over such numbers; the caller's to set */
} lq_address;

/*
 * Read "<host:port?parameters>", with or without the brackets. The port may be left out unless
 * `default_port` is 0. `network` is our PRIVATE_NETWORK_NAME, or NULL.
 */
int lq_address_parse(lq_address *address, lq_str text, uint16_t default_port, const char *network,
                     lq_error *err);
/* "host:port", with an IPv6 number in brackets. */
void lq_endpoint_print(lq_buf *out, const lq_endpoint *endpoint);

/* The endpoint's numbers, for freeaddrinfo. `canonical` asks for a name's ai_canonname too. */
struct addrinfo *lq_host_numbers(const lq_endpoint *endpoint, bool canonical, int timeout_ms, lq_error *err);
/* A non-blocking socket to the first endpoint that answers. */
int lq_address_connect(const lq_address *address, int timeout_ms, lq_error *err);
/* The other end of a socket, as a number, and whether it is on this machine. */
int lq_socket_peer(int fd, lq_endpoint *peer, bool *is_local, lq_error *err);

#endif
