/* This host's names and addresses, by HTCondor's rules. The resolver is asked only when a name is needed. */
#include <arpa/inet.h>
#include <fnmatch.h>
#include <ifaddrs.h>
#include <limits.h>
#include <net/if.h>
#include <netdb.h>
#include <unistd.h>

#include "config/builtin.h"
#include "config/functions.h"

enum { GIVEN_NAME, DEFAULT_DOMAIN, NO_DNS, INTERFACE, ENABLE_IPV4, ENABLE_IPV6, SETTING_COUNT };

/* The settings, not yet expanded, at the moment when the macros were defined. */
typedef struct {
    lq_str values[SETTING_COUNT];
} snapshot;

/* How good an address is for others to reach us at. */
typedef enum { ABSENT, IPV6_LINK_LOCAL, LOOPBACK, IPV4_LINK_LOCAL, PRIVATE, PUBLIC } rank;

typedef struct {
    char text[INET6_ADDRSTRLEN];
    rank rank;
    bool is_up;
} address;

typedef struct {
    lq_buf values[SETTING_COUNT];
    int switches[SETTING_COUNT]; /* 1 for true, 0 for false, -1 for anything else, such as "auto" */
    address ipv4, ipv6;
} network;

static rank rank_ipv4(const struct in_addr *addr)
{
    uint32_t ip = ntohl(addr->s_addr);

    if (ip >> 24 == 127)
        return LOOPBACK;
    if (ip >> 16 == (169U << 8 | 254))
        return IPV4_LINK_LOCAL;
    return ip >> 24 == 10 || ip >> 20 == (172U << 4 | 1) || ip >> 16 == (192U << 8 | 168) ? PRIVATE : PUBLIC;
}

static rank rank_ipv6(const struct in6_addr *addr)
{
    if (IN6_IS_ADDR_LINKLOCAL(addr))
        return IPV6_LINK_LOCAL;
    if (IN6_IS_ADDR_LOOPBACK(addr))
        return LOOPBACK;
    return (addr->s6_addr[0] & 0xfe) == 0xfc ? PRIVATE : PUBLIC;
}

static address address_of(int family, const void *addr, bool is_up)
{
    address made = { .rank = family == AF_INET ? rank_ipv4(addr) : rank_ipv6(addr), .is_up = is_up };

    inet_ntop(family, addr, made.text, sizeof made.text);
    return made;
}

static bool is_wanted(lq_str patterns, const char *interface, const char *ip)
{
    for (lq_str item; lq_str_next_item(&patterns, ", \t", &item);) {
        char pattern[NI_MAXHOST] = "";

        memcpy(pattern, item.ptr, item.len < sizeof pattern ? item.len : 0);
        if (fnmatch(pattern, interface, FNM_CASEFOLD) == 0 || fnmatch(pattern, ip, FNM_CASEFOLD) == 0)
            return true;
    }
    return false;
}

static void consider(network *net, const struct ifaddrs *entry)
{
    int family = entry->ifa_addr ? entry->ifa_addr->sa_family : AF_UNSPEC;
    const void *socket = entry->ifa_addr;
    bool is_up = entry->ifa_flags & IFF_UP;
    address *best = family == AF_INET ? &net->ipv4 : &net->ipv6, found;

    if (family == AF_INET && net->switches[ENABLE_IPV4] != 0)
        found = address_of(family, &((const struct sockaddr_in *)socket)->sin_addr, is_up);
    else if (family == AF_INET6 && net->switches[ENABLE_IPV6] != 0)
        found = address_of(family, &((const struct sockaddr_in6 *)socket)->sin6_addr, is_up);
    else
        return;
    if (is_wanted(lq_buf_view(&net->values[INTERFACE]), entry->ifa_name, found.text) &&
        (found.is_up != best->is_up ? found.is_up : found.rank > best->rank))
        *best = found;
}

static void find_addresses(network *net)
{
    const char *interface = lq_buf_cstr(&net->values[INTERFACE]);
    struct ifaddrs *entries;
    union {
        struct in_addr ipv4;
        struct in6_addr ipv6;
    } given;

    if (inet_pton(AF_INET, interface, &given) == 1) {
        net->ipv4 = address_of(AF_INET, &given, true);
    } else if (inet_pton(AF_INET6, interface, &given) == 1) {
        net->ipv6 = address_of(AF_INET6, &given, true);
    } else if (getifaddrs(&entries) == 0) {
        for (const struct ifaddrs *entry = entries; entry; entry = entry->ifa_next)
            consider(net, entry);
        freeifaddrs(entries);
    }
    /* Beside a protocol that reaches other hosts, one that does not is dropped unless it was asked for. */
    if (net->ipv6.rank >= PRIVATE && net->ipv4.rank < PRIVATE && net->switches[ENABLE_IPV4] != 1)
        net->ipv4 = (address){ 0 };
    if (net->ipv4.rank >= PRIVATE && net->ipv6.rank < PRIVATE && net->switches[ENABLE_IPV6] != 1)
        net->ipv6 = (address){ 0 };
}

static const char *main_address(const network *net)
{
    return net->ipv4.rank != ABSENT ? net->ipv4.text : net->ipv6.text;
}

static void canonical_name(lq_buf *out)
{
    struct addrinfo hints = { .ai_flags = AI_CANONNAME, .ai_socktype = SOCK_STREAM }, *found = NULL;
    char name[HOST_NAME_MAX + 1] = "";

    gethostname(name, sizeof name - 1);
    if (getaddrinfo(name, NULL, &hints, &found) != 0) {
        lq_buf_text(out, name);
        return;
    }
    lq_buf_text(out, found->ai_canonname ? found->ai_canonname : name);
    freeaddrinfo(found);
}

static void full_name(network *net, lq_buf *out)
{
    lq_str domain = lq_buf_view(&net->values[DEFAULT_DOMAIN]);

    if (net->values[GIVEN_NAME].len > 0) {
        lq_buf_str(out, lq_buf_view(&net->values[GIVEN_NAME]));
    } else if (net->switches[NO_DNS] == 1) {
        find_addresses(net);
        lq_buf_repeat(out, '0', main_address(net)[0] == ':');
        for (const char *c = main_address(net); *c; c++)
            lq_buf_add(out, *c == '.' || *c == ':' ? "-" : c, 1);
    } else {
        canonical_name(out);
    }
    if (domain.len > 0 && !strchr(lq_buf_cstr(out), '.')) {
        lq_buf_repeat(out, '.', domain.ptr[0] != '.');
        lq_buf_str(out, domain);
    }
}

static void describe(network *net, lq_str name, lq_buf *out)
{
    if (lq_is_word(name, "HOSTNAME") || lq_is_word(name, "FULL_HOSTNAME")) {
        full_name(net, out);
        if (lq_is_word(name, "HOSTNAME"))
            out->len = strcspn(lq_buf_cstr(out), ".");
        return;
    }
    find_addresses(net);
    if (lq_is_word(name, "IP_ADDRESS"))
        lq_buf_text(out, main_address(net));
    else if (lq_is_word(name, "IP_ADDRESS_IS_IPV6"))
        lq_buf_text(out, strchr(main_address(net), ':') ? "true" : "false");
    else
        lq_buf_text(out, lq_is_word(name, "IPV4_ADDRESS") ? net->ipv4.text : net->ipv6.text);
}

static int read_setting(lq_macros *macros, lq_str raw, size_t which, network *net, lq_error *err)
{
    bool value = false;
    int rc = lq_macros_expand(macros, raw, &net->values[which], err);

    if (rc == 0 && (which == NO_DNS || which == ENABLE_IPV4 || which == ENABLE_IPV6))
        rc = lq_text_to_bool(lq_buf_cstr(&net->values[which]), &value, err);
    net->switches[which] = rc > 0 ? value : -1;
    return rc < 0 ? -1 : 0;
}

static int compute_with(lq_macros *macros, lq_macro *macro, const snapshot *settings, lq_error *err)
{
    network net = { 0 };
    lq_buf value = { 0 };
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < SETTING_COUNT; i++)
        rc = read_setting(macros, settings->values[i], i, &net, err);
    if (rc == 0) {
        describe(&net, macro->name, &value);
        rc = lq_detect_finish(macros, macro, &value, err);
    }
    for (size_t i = 0; i < SETTING_COUNT; i++)
        lq_buf_free(&net.values[i]);
    return rc;
}

/* A setting such as NETWORK_HOSTNAME = $(HOSTNAME).example.org sees what holds without the settings. */
static int compute(lq_macros *macros, lq_macro *macro, lq_error *err)
{
    const snapshot *settings = macro->context;
    snapshot plain = *settings;
    bool has_macros = false;

    for (size_t i = 0; i < SETTING_COUNT; i++) {
        if (memchr(plain.values[i].ptr, '$', plain.values[i].len)) {
            plain.values[i] = i == INTERFACE ? LQ_STR("*") : LQ_STR("");
            has_macros = true;
        }
    }
    if (compute_with(macros, macro, &plain, err) < 0)
        return -1;
    return has_macros ? compute_with(macros, macro, settings, err) : 0;
}

static int define_all(lq_macros *macros, const char *const *names, size_t count, lq_error *err)
{
    static const char *const setting_names[SETTING_COUNT] = { "NETWORK_HOSTNAME", "DEFAULT_DOMAIN_NAME",
                                                              "NO_DNS",           "NETWORK_INTERFACE",
                                                              "ENABLE_IPV4",      "ENABLE_IPV6" };
    snapshot *settings = lq_arena_alloc(&macros->arena, sizeof *settings);

    if (!settings)
        return lq_fail_memory(err);
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        lq_macro *setting;

        if (lq_macros_find(macros, lq_str_of(setting_names[i]), &setting, err) < 0)
            return -1;
        settings->values[i] = setting ? setting->value : LQ_STR("");
    }
    for (size_t i = 0; i < count; i++)
        if (lq_detect_later(macros, names[i], compute, settings, err) < 0)
            return -1;
    return 0;
}

int lq_detect_host_names(lq_macros *macros, lq_error *err)
{
    static const char *const names[] = { "HOSTNAME", "FULL_HOSTNAME" };

    return define_all(macros, names, LQ_COUNT(names), err);
}

int lq_detect_addresses(lq_macros *macros, lq_error *err)
{
    static const char *const names[] = { "IP_ADDRESS", "IP_ADDRESS_IS_IPV6", "IPV4_ADDRESS", "IPV6_ADDRESS" };

    return define_all(macros, names, LQ_COUNT(names), err);
}
