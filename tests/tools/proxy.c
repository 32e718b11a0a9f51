/*
 * proxy PORT RULE...: forward loopback connections to 127.0.0.1:PORT, and step in at chosen messages.
 * It prints its own port, and ends when its standard input does. docs/testing.md describes the rules.
 */
#include <arpa/inet.h>
#include <err.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cedar/wait.h"

enum { MAX_LINKS = 16, MAX_RULES = 16, HEADER = 5, CHUNK = 1 << 16 };
/* Two integers and a tag: no other encrypted request has this size. */
enum { COMMIT_SIZE = HEADER + 8 + 8 + 16, COMMIT = -1 };

/* Those from CUT_REPLY on take an argument. */
typedef enum { CUT, CUT_AFTER, STALL, CORRUPT, CUT_REPLY, STALL_REPLY, CORRUPT_REPLY, RUN } action;

typedef struct {
    action action;
    bool writers;    /* count only connections that write to the queue */
    long connection; /* 0 for each */
    long message;
    char *argument;
} rule;

/* Bytes on their way through the delay. An empty chunk is the end of the stream. */
typedef struct chunk {
    struct chunk *next;
    int64_t due;
    size_t len;
    char bytes[];
} chunk;

typedef struct {
    chunk *first, *last;
    int64_t opens; /* nothing sets out before then */
    bool ended;
} lane;

typedef struct {
    lane up, down;
    int client, server; /* 0 when the place is free */
    long number, writer_number, messages;
    size_t replied;
    lq_buf requests, replies;
    size_t allowed;   /* how much of the requests may be forwarded */
    size_t scanned;   /* how much is whole packets */
    long reply_limit; /* bytes before the fault, or -1 */
    action fault;
    bool stalled;
    bool ending; /* nothing more is taken from the client */
} link_state;

static rule rules[MAX_RULES];
static size_t rule_count;
static link_state links[MAX_LINKS];
static long connections, writers, delay_ms;
static FILE *census; /* gets a line for each connection: its number, messages and bytes of reply */

static void parse_rules(char **args)
{
    static const char *const words[] = { [CUT] = "cut",
                                         [CUT_AFTER] = "cut-after",
                                         [STALL] = "stall",
                                         [CORRUPT] = "corrupt",
                                         [CUT_REPLY] = "cut-reply",
                                         [STALL_REPLY] = "stall-reply",
                                         [CORRUPT_REPLY] = "corrupt-reply",
                                         [RUN] = "run" };

    while (*args) {
        rule next = { 0 };
        char *at = args[1];

        if (at && strcmp(args[0], "delay") == 0) {
            delay_ms = strtol(at, NULL, 10);
            args += 2;
            continue;
        }
        if (at && strcmp(args[0], "census") == 0) {
            if (!(census = fopen(at, "we")))
                err(1, "cannot write %s", at);
            args += 2;
            continue;
        }
        while (next.action <= RUN && strcmp(args[0], words[next.action]) != 0)
            next.action++;
        if (next.action > RUN || !at || !strchr(at, ':') || (next.action >= CUT_REPLY && !args[2]) ||
            rule_count == MAX_RULES)
            errx(2, "bad rule: %s", args[0]);
        next.writers = strncmp(at, "write", 5) == 0;
        next.connection = strtol(at + (next.writers ? 5 : 0), NULL, 10);
        at = strchr(at, ':') + 1;
        next.message = strcmp(at, "commit") == 0 ? COMMIT : strtol(at, NULL, 10);
        next.argument = args[2];
        rules[rule_count++] = next;
        args += next.action >= CUT_REPLY ? 3 : 2;
    }
}

static struct sockaddr_in loopback(uint16_t port)
{
    return (struct sockaddr_in){ .sin_family = AF_INET,
                                 .sin_port = htons(port),
                                 .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
}

static void open_link(int listener, uint16_t port)
{
    struct sockaddr_in target = loopback(port);
    link_state *link = links;

    while (link->client)
        if (++link == links + MAX_LINKS)
            errx(1, "too many connections");
    *link = (link_state){ .up.opens = lq_now_ms() + delay_ms, /* TCP's own round trip */
                          .client = accept4(listener, NULL, NULL, SOCK_CLOEXEC),
                          .server = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0),
                          .number = ++connections,
                          .reply_limit = -1 };
    if (link->client < 0 || connect(link->server, (struct sockaddr *)&target, sizeof target) < 0)
        err(1, "cannot connect");
    setsockopt(link->client, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
    setsockopt(link->server, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
}

static void drop_first(lane *way)
{
    chunk *first = way->first;

    way->first = first->next;
    free(first);
}

static void close_link(link_state *link)
{
    if (census)
        fprintf(census, "%ld %ld %zu\n", link->number, link->messages, link->replied);
    while (link->up.first)
        drop_first(&link->up);
    while (link->down.first)
        drop_first(&link->down);
    close(link->client);
    close(link->server);
    lq_buf_free(&link->requests);
    lq_buf_free(&link->replies);
    link->client = 0;
}

static void run_shell(char *command)
{
    char shell[] = "bash", option[] = "-c";
    pid_t child;
    int status;

    if (posix_spawnp(&child, shell, NULL, NULL, (char *[]){ shell, option, command, NULL }, environ) != 0 ||
        waitpid(child, &status, 0) < 0 || status != 0)
        errx(1, "this failed: %s", command);
}

/* The message from `allowed` to `scanned` is whole. */
static void apply_rules(link_state *link)
{
    static const char write_command[] = "Command = 1112";
    size_t start = link->allowed, size = link->scanned - start;

    if (++link->messages <= 2 &&
        memmem(link->requests.data + start, size, write_command, sizeof write_command))
        link->writer_number = ++writers;
    link->allowed = link->scanned;
    for (const rule *r = rules; r < rules + rule_count; r++) {
        long number = r->writers ? link->writer_number : link->number;

        if (number == 0 || (r->connection != 0 && r->connection != number) ||
            (r->message == COMMIT ? size != COMMIT_SIZE : r->message != link->messages))
            continue;
        if (r->action == RUN) {
            run_shell(r->argument);
        } else if (r->action >= CUT_REPLY) {
            link->fault = r->action;
            link->reply_limit = strtol(r->argument, NULL, 10);
        } else if (r->action == CORRUPT) {
            link->requests.data[link->scanned - 1] ^= 1;
        } else {
            link->allowed = r->action == CUT_AFTER ? link->allowed : start;
            link->stalled = r->action == STALL;
            link->ending = r->action != STALL;
            link->fault = r->action == STALL ? STALL_REPLY : CUT_REPLY;
            link->reply_limit = 0;
        }
    }
}

static void receive(int fd, lane *way)
{
    static char bytes[CHUNK];
    ssize_t got = read(fd, bytes, sizeof bytes);
    size_t len = got > 0 ? (size_t)got : 0;
    chunk *next = malloc(sizeof *next + len);
    int64_t now = lq_now_ms();

    if (!next)
        err(1, "cannot keep %zu bytes", len);
    *next = (chunk){ .due = (now > way->opens ? now : way->opens) + delay_ms / 2, .len = len };
    memcpy(next->bytes, bytes, len);
    *(way->first ? &way->last->next : &way->first) = next;
    way->last = next;
    way->ended = len == 0;
}

/* Append what has come through the delay. False once the stream has ended. */
static bool take(lane *way, lq_buf *buf)
{
    for (int64_t now = lq_now_ms(); way->first && way->first->due <= now; drop_first(way))
        lq_buf_add(buf, way->first->bytes, way->first->len);
    return way->first || !way->ended;
}

/* How many of the first `limit` bytes have left the buffer. Those for a peer that is gone are dropped. */
static size_t give(int fd, lq_buf *buf, size_t limit)
{
    if (limit == 0)
        return 0;

    ssize_t sent = send(fd, buf->data, limit, MSG_DONTWAIT | MSG_NOSIGNAL);
    size_t gone = sent >= 0 ? (size_t)sent : errno == EAGAIN ? 0 : limit;

    memmove(buf->data, buf->data + gone, buf->len -= gone);
    return gone;
}

static void take_requests(link_state *link)
{
    bool open = take(&link->up, &link->requests);

    while (!link->ending && !link->stalled && link->requests.len - link->scanned >= HEADER) {
        const char *packet = link->requests.data + link->scanned;
        uint32_t size;

        memcpy(&size, packet + 1, sizeof size);
        if (link->requests.len - link->scanned - HEADER < ntohl(size))
            break;
        link->scanned += HEADER + (size_t)ntohl(size);
        if (packet[0])
            apply_rules(link);
    }
    link->ending |= !open;
}

/* The replies from `before` on are new. */
static void harm_replies(link_state *link, size_t before)
{
    if (link->replies.len - before <= (size_t)link->reply_limit) {
        link->reply_limit -= (long)(link->replies.len - before);
    } else if (link->fault == CORRUPT_REPLY) {
        link->replies.data[before + (size_t)link->reply_limit] ^= '\x81';
        link->reply_limit = -1;
    } else {
        link->replies.len = before + (size_t)link->reply_limit;
        link->reply_limit = 0;
        link->stalled = link->fault == STALL_REPLY;
        link->ending |= link->fault == CUT_REPLY;
    }
}

/* The client is cut off only once the daemon has hung up, so that by then it has done all that it will. */
static void serve(link_state *link, bool client_ready, bool server_ready)
{
    size_t before = link->replies.len;

    if (client_ready && !link->ending && !link->up.ended)
        receive(link->client, &link->up);
    if (server_ready && !link->down.ended)
        receive(link->server, &link->down);
    if (!link->ending)
        take_requests(link);

    size_t gone = give(link->server, &link->requests, link->allowed);
    bool server_gone = !take(&link->down, &link->replies);

    link->allowed -= gone;
    link->scanned -= gone;
    link->replied += link->replies.len - before;
    if (link->reply_limit >= 0)
        harm_replies(link, before);
    give(link->client, &link->replies, link->replies.len);
    if (link->ending && link->allowed == 0)
        shutdown(link->server, SHUT_WR);
    if (server_gone && link->replies.len == 0 && (link->ending || !link->stalled))
        close_link(link);
}

static struct pollfd interest(int fd, bool reads, bool writes)
{
    return (struct pollfd){ fd && (reads || writes) ? fd : -1,
                            (short)((reads ? POLLIN : 0) | (writes ? POLLOUT : 0)), 0 };
}

static void relay(int listener, uint16_t port)
{
    for (;;) {
        struct pollfd watched[2 + 2 * MAX_LINKS] = { { STDIN_FILENO, POLLIN, 0 }, { listener, POLLIN, 0 } };
        struct pollfd *pair = watched + 2;
        bool in_flight = false;

        for (link_state *link = links; link < links + MAX_LINKS; link++, pair += 2) {
            pair[0] = interest(link->client, !link->ending && !link->up.ended, link->replies.len > 0);
            pair[1] = interest(link->client ? link->server : 0, !link->down.ended, link->allowed > 0);
            in_flight |= (link->up.first && !link->ending) || link->down.first;
        }
        if (poll(watched, LQ_COUNT(watched), in_flight ? 1 : -1) < 0 || watched[0].revents)
            return;
        for (size_t i = 0; i < MAX_LINKS; i++)
            if (links[i].client)
                serve(&links[i], watched[2 + 2 * i].revents & ~POLLOUT,
                      watched[3 + 2 * i].revents & ~POLLOUT);
        if (watched[1].revents)
            open_link(listener, port);
    }
}

int main(int argc, char **argv)
{
    struct sockaddr_in self = loopback(0);
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

    if (argc < 2)
        errx(2, "usage: proxy PORT RULE...");
    parse_rules(argv + 2);
    if (bind(listener, (struct sockaddr *)&self, sizeof self) < 0 || listen(listener, MAX_LINKS) < 0 ||
        getsockname(listener, (struct sockaddr *)&self, &(socklen_t){ sizeof self }) < 0)
        err(1, "cannot listen");
    printf("%u\n", ntohs(self.sin_port));
    fflush(stdout);
    /* What the rules' commands print must not go to whoever read the port. */
    dup2(STDERR_FILENO, STDOUT_FILENO);
    relay(listener, (uint16_t)strtoul(argv[1], NULL, 10));
    for (link_state *link = links; link < links + MAX_LINKS; link++)
        if (link->client)
            close_link(link);
    return 0;
}
