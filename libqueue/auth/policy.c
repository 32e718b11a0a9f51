#include "auth/policy.h"

#include <ctype.h>
#include <stdio.h>

#define DEFAULT_METHODS "FS,IDTOKENS,KERBEROS,SCITOKENS,SSL"

static const lq_method methods[] = {
    { "CLAIMTOBE", "CLAIMTOBE", 2, lq_prove_claim },
    { "FS", "FS", 4, lq_prove_fs },
    { "FS_REMOTE", "FS_REMOTE", 8, lq_prove_fs_remote },
    { "KERBEROS", "KERBEROS", 64, lq_prove_kerberos },
    { "ANONYMOUS", "ANONYMOUS", 128, lq_prove_anonymous },
    { "SSL", "SSL", 256, lq_prove_ssl },
    { "MUNGE", "MUNGE", 1024, lq_prove_munge },
    { "TOKEN", "IDTOKENS IDTOKEN TOKENS TOKEN", 2048, lq_prove_token },
    { "SCITOKENS", "SCITOKENS SCITOKEN", 4096, lq_prove_scitoken },
};

/* HTCondor looks at the first letter only, and takes yes and no as well. */
static const struct {
    const char *name, *initials;
} levels[] = {
    [LQ_NEVER] = { "NEVER", "NF" },
    [LQ_OPTIONAL] = { "OPTIONAL", "O" },
    [LQ_PREFERRED] = { "PREFERRED", "P" },
    [LQ_REQUIRED] = { "REQUIRED", "RYT" },
};

const char *lq_level_name(lq_level level)
{
    return levels[level].name;
}

static int read_setting(lq_config *config, const char *feature, const char *fallback, const char **value,
                        lq_error *err)
{
    static const char *const scopes[] = { "CLIENT", "DEFAULT" };
    char name[64];

    for (size_t i = 0; i < LQ_COUNT(scopes); i++) {
        snprintf(name, sizeof name, "SEC_%s_%s", scopes[i], feature);
        if (lq_config_string(config, name, value, err) < 0)
            return -1;
        if (*value)
            return 0;
    }
    *value = fallback;
    return 0;
}

static int read_level(lq_config *config, const char *feature, lq_level *level, lq_error *err)
{
    const char *value;

    if (read_setting(config, feature, "OPTIONAL", &value, err) < 0)
        return -1;
    for (*level = LQ_NEVER; *level <= LQ_REQUIRED; (*level)++)
        if (strchr(levels[*level].initials, toupper((unsigned char)value[0])))
            return 0;
    return lq_fail(err, LQ_E_INPUT,
                   "SEC_CLIENT_%s or SEC_DEFAULT_%s is \"%s\", not REQUIRED, PREFERRED, OPTIONAL or NEVER",
                   feature, feature, value);
}

/* These name the daemons that a client may talk to. We cannot apply them, and must not go on as if we had. */
static int check_no_daemon_is_barred(lq_config *config, lq_error *err)
{
    const char *allowed, *denied;
    bool open = false;

    if (lq_config_string(config, "ALLOW_CLIENT", &allowed, err) < 0 ||
        lq_config_string(config, "DENY_CLIENT", &denied, err) < 0)
        return -1;
    for (lq_str rest = lq_str_of(allowed ? allowed : "*"), word; lq_str_next_item(&rest, ", \t\n", &word);)
        open |= lq_list_has(LQ_STR("* *@* */* *@*/*"), word);
    /* Many sites deny these to every level alike. */
    for (lq_str rest = lq_str_of(denied ? denied : ""), word; lq_str_next_item(&rest, ", \t\n", &word);)
        open &= lq_list_has(LQ_STR("anonymous@* unauthenticated@* unmapped@* *@unmapped"), word);
    if (open)
        return 0;
    return lq_fail(err, LQ_E_DENIED,
                   "ALLOW_CLIENT or DENY_CLIENT limits which daemons may be used, and that is not supported; "
                   "to go on without the limit, export _CONDOR_ALLOW_CLIENT='*' _CONDOR_DENY_CLIENT=");
}

int lq_policy_load(lq_policy *policy, lq_config *config, lq_error *err)
{
    const char *ciphers;
    int64_t taken = 0;

    if (check_no_daemon_is_barred(config, err) < 0 ||
        read_level(config, "AUTHENTICATION", &policy->authentication, err) < 0 ||
        read_level(config, "ENCRYPTION", &policy->encryption, err) < 0 ||
        read_level(config, "INTEGRITY", &policy->integrity, err) < 0 ||
        read_setting(config, "AUTHENTICATION_METHODS", DEFAULT_METHODS, &policy->configured, err) < 0 ||
        read_setting(config, "CRYPTO_METHODS", "AES", &ciphers, err) < 0)
        return -1;
    if (!lq_list_has(lq_str_of(ciphers), LQ_STR("AES")))
        return lq_fail(err, LQ_E_INPUT,
                       "SEC_CLIENT_CRYPTO_METHODS or SEC_DEFAULT_CRYPTO_METHODS is \"%s\", and only AES is "
                       "supported",
                       ciphers);
    policy->count = 0;
    for (lq_str rest = lq_str_of(policy->configured), word; lq_str_next_item(&rest, ", \t\n", &word);)
        for (size_t i = 0; i < LQ_COUNT(methods); i++)
            if (!(taken & methods[i].bit) && lq_list_has(lq_str_of(methods[i].spellings), word)) {
                taken |= methods[i].bit;
                policy->methods[policy->count++] = &methods[i];
            }
    return 0;
}
