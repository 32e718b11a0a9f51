/* Parsing addresses. */
#include "cedar/address.h"

#include <ctype.h>
#include <stdlib.h>

enum { MAX_ADDRESS = 4096 };

typedef struct {
    lq_str alternatives, sock, alias, network, private_address, broker;
} parameters;

/* Cut *text at the first `separator`, and return what follows it. */
static lq_str split(lq_str *text, char separator)
{
    const char *at = memchr(text->ptr, separator, text->len);
    lq_str rest = at ? lq_str_from(*text, (size_t)(at - text->ptr) + 1) : LQ_STR("");

    if (at)
        text->len = (size_t)(at - text->ptr);
    return rest;
}

/* Undo percent-encoding. False if it does not fit or is not printable. */
static bool decode(char *out, size_t size, lq_str text)
{
    size_t len = 0;

    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];

        if (c == '%') {
            if (text.len - i < 3 || !isxdigit((unsigned char)text.ptr[i + 1]) ||
                !isxdigit((unsigned char)text.ptr[i + 2]))
                return false;
            c = (char)strtol((char[]){ text.ptr[i + 1], text.ptr[i + 2], '\0' }, NULL, 16);
            i += 2;
        }
        if (len + 1 == size || !isgraph((unsigned char)c))
            return false;
        out[len++] = c;
    }
    out[len] = '\0';
    return true;
}

static bool parse_endpoint(lq_endpoint *endpoint, lq_str text, uint16_t default_port)
{
    lq_str port;
    uint32_t number = 0;

    if (text.len > 0 && text.ptr[0] == '[') {
        if (!memchr(text.ptr, ']', text.len))
            return false;
        text = lq_str_from(text, 1);

        lq_str after = split(&text, ']');

        port = split(&after, ':');
        if (after.len > 0)
            return false;
    } else {
        port = split(&text, ':');
    }
    for (size_t i = 0; i < port.len; i++)
        if (!isdigit((unsigned char)port.ptr[i]) ||
            (number = number * 10 + (uint32_t)(port.ptr[i] - '0')) > UINT16_MAX)
            return false;
    endpoint->port = port.len > 0 ? (uint16_t)number : default_port;
    return text.len > 0 && endpoint->port > 0 && decode(endpoint->host, sizeof endpoint->host, text);
}

/* They are numbers, with each colon written as a dash. */
static bool add_alternatives(lq_address *address, lq_str list)
{
    char text[LQ_HOST_SIZE];

    for (lq_str item; address->count < LQ_MAX_ENDPOINTS && lq_str_next_item(&list, "+", &item);) {
        lq_endpoint *next = &address->endpoints[address->count];

        if (!decode(text, sizeof text, item))
            return false;
        for (char *dash = text; (dash = strchr(dash, '-'));)
            *dash = ':';
        if (!parse_endpoint(next, lq_str_of(text), 0))
            return false;
        if (next->port != address->endpoints->port || strcmp(next->host, address->endpoints->host) != 0)
            address->count++;
    }
    return true;
}

static bool parse(lq_address *address, parameters *found, lq_str text, uint16_t default_port)
{
    const struct {
        const char *name;
        lq_str *value;
    } known[] = { { "addrs", &found->alternatives },
                  { "sock", &found->sock },
                  { "alias", &found->alias },
                  { "PrivNet", &found->network },
                  { "PrivAddr", &found->private_address },
                  { "CCBID", &found->broker } };

    if (text.len == 0 || text.len > MAX_ADDRESS || (text.ptr[0] == '<') != (text.ptr[text.len - 1] == '>'))
        return false;
    if (text.ptr[0] == '<')
        text = (lq_str){ text.ptr + 1, text.len - 2 };

    lq_str rest = split(&text, '?');

    for (lq_str name; lq_str_next_item(&rest, "&;", &name);) {
        lq_str value = split(&name, '=');

        for (size_t i = 0; i < LQ_COUNT(known); i++)
            if (lq_str_equal(name, lq_str_of(known[i].name)))
                *known[i].value = value;
    }
    address->count = 1;
    return parse_endpoint(address->endpoints, text, default_port) &&
           decode(address->sock, sizeof address->sock, found->sock) &&
           decode(address->alias, sizeof address->alias, found->alias) &&
           (found->alternatives.len == 0 || add_alternatives(address, found->alternatives));
}

int lq_address_parse(lq_address *address, lq_str text, uint16_t default_port, const char *network,
                     lq_error *err)
{
    char decoded[MAX_ADDRESS];
    parameters found = { 0 };
    bool ok = parse(address, &found, lq_str_trim(text), default_port);
    bool same_network =
        ok && network && decode(decoded, sizeof decoded, found.network) && strcmp(decoded, network) == 0;

    if (same_network && found.private_address.len > 0) {
        parameters inner = { .sock = found.sock, .alias = found.alias };

        ok = decode(decoded, sizeof decoded, found.private_address) &&
             parse(address, &inner, lq_str_of(decoded), 0);
    }
    if (!ok)
        return lq_fail(err, LQ_E_INPUT, "\"%.*s\" is not an address of the form HOST:PORT", LQ_STR_ARG(text));
    if (found.broker.len > 0 && !same_network)
        return lq_fail(err, LQ_E_NETWORK,
                       "%s can be reached only through a connection broker (CCB), which is not supported; "
                       "run this on that machine",
                       address->endpoints->host);
    return 0;
}

void lq_endpoint_print(lq_buf *out, const lq_endpoint *endpoint)
{
    lq_buf_printf(out, strchr(endpoint->host, ':') ? "[%s]:%u" : "%s:%u", endpoint->host, endpoint->port);
}
