/* HTCondor 25's defaults for the settings that the suite reads, and for those that files often build on. */
#include "config/builtin.h"

const lq_default lq_defaults[] = {
    /* Reading the configuration */
    { "CONDOR_VERSION", "25.14.1" },
    { "LOCAL_CONFIG_DIR_EXCLUDE_REGEXP", "^((\\..*)|(.*\\.pl)|(.*\\.py)|(.*\\.sh)|(.*~)|(#.*)|(.*\\.rpmsave)|"
                                         "(.*\\.rpmnew)|(.*\\.dpkg-old)|(.*\\.dpkg-dist)|(.*\\.cfsaved))$" },
    { "REQUIRE_LOCAL_CONFIG_FILE", "true" },
    { "USER_CONFIG_FILE", "user_config" },

    /* For conditions and arithmetic */
    { "IsWindows", "false" },
    { "IsCollector", "false" },
    { "IsMaster", "false" },
    { "IsNegotiator", "false" },
    { "IsSchedd", "false" },
    { "IsShadow", "false" },
    { "IsStartd", "false" },
    { "IsStarter", "false" },
    { "IsSubmit", "false" },
    { "IsTool", "false" },
    { "SCHEDD.IsSchedd", "true" },
    { "SUBMIT.IsSubmit", "true" },
    { "TOOL.IsTool", "true" },
    { "MINUTE", "60" },
    { "HOUR", "3600" },
    { "VANILLA", "5" },
    { "MPI", "8" },
    { "VM", "13" },
    { "STANDARD", "1" },
    { "IsVanilla", "(TARGET.JobUniverse == $(VANILLA))" },
    { "IsMPI", "(TARGET.JobUniverse == $(MPI))" },
    { "IsVM", "(TARGET.JobUniverse == $(VM))" },
    { "IsStandard", "(TARGET.JobUniverse == $(STANDARD))" },
    { "NUM_CPUS", "$(DETECTED_CPUS_LIMIT)" },
    { "COUNT_HYPERTHREAD_CPUS", "true" },

    /* Folders */
    { "RELEASE_DIR", "/usr" },
    { "BIN", "$(RELEASE_DIR)/bin" },
    { "SBIN", "$(RELEASE_DIR)/sbin" },
    { "LIB", "$(RELEASE_DIR)/lib" },
    { "LIBEXEC", "$(RELEASE_DIR)/libexec" },
    { "INCLUDE", "$(RELEASE_DIR)/include" },
    { "LOCAL_DIR", "$(TILDE)" },
    { "ETC", "$(LOCAL_DIR)" },
    { "LOG", "$(LOCAL_DIR)/log" },
    { "LOCK", "$(LOG)" },
    { "RUN", "$(LOCK)" },
    { "SPOOL", "$(LOCAL_DIR)/spool" },
    { "EXECUTE", "$(LOCAL_DIR)/execute" },

    /* Finding daemons */
    { "COLLECTOR_HOST", "$(CONDOR_HOST)" },
    { "COLLECTOR_PORT", "9618" },
    { "COLLECTOR_ADDRESS_FILE", "$(LOG)/.collector_address" },
    { "COLLECTOR_SUPER_ADDRESS_FILE", "$(LOG)/.collector_address.super" },
    { "COLLECTOR_USES_SHARED_PORT", "true" },
    { "SCHEDD_ADDRESS_FILE", "$(SPOOL)/.schedd_address" },
    { "SCHEDD_SUPER_ADDRESS_FILE", "$(SPOOL)/.schedd_address.super" },
    { "SCHEDD_DAEMON_AD_FILE", "$(SPOOL)/.schedd_classad" },
    { "USE_SHARED_PORT", "true" },
    { "SHARED_PORT_PORT", "$(COLLECTOR_PORT)" },
    { "SHARED_PORT_DAEMON_AD_FILE", "$(LOCK)/shared_port_ad" },
    { "DAEMON_SOCKET_DIR", "auto" },

    /* The network */
    { "NETWORK_INTERFACE", "*" },
    { "BIND_ALL_INTERFACES", "true" },
    { "NO_DNS", "false" },
    { "ENABLE_IPV4", "auto" },
    { "ENABLE_IPV6", "auto" },
    { "PREFER_IPV4", "true" },
    { "PREFER_OUTBOUND_IPV4", "$(PREFER_IPV4)" },
    { "IGNORE_DNS_PROTOCOL_PREFERENCE", "$(PREFER_IPV4)" },
    { "IGNORE_TARGET_PROTOCOL_PREFERENCE", "$(PREFER_IPV4)" },
    { "PRIVATE_NETWORK_NAME", "$(FULL_HOSTNAME)" },
    { "QUERY_TIMEOUT", "60" },
    { "Q_QUERY_TIMEOUT", "20" },

    /* Domains */
    { "UID_DOMAIN", "$(FULL_HOSTNAME)" },
    { "FILESYSTEM_DOMAIN", "$(FULL_HOSTNAME)" },
    { "TRUST_DOMAIN", "$(UID_DOMAIN)" },
    { "ACCOUNTING_DOMAIN", "$(UID_DOMAIN)" },

    /* Security */
    { "SEC_DEFAULT_AUTHENTICATION_METHODS", "FS,IDTOKENS,KERBEROS,SCITOKENS,SSL" },
    { "SEC_DEFAULT_AUTHENTICATION_TIMEOUT", "20" },
    { "SEC_TCP_SESSION_TIMEOUT", "20" },
    { "SEC_SESSION_DURATION_SLOP", "20" },
    { "SEC_CLAIMTOBE_INCLUDE_DOMAIN", "true" },
    { "SEC_PASSWORD_DIRECTORY", "$(ETC)/passwords.d" },
    { "SEC_PASSWORD_FILE", "$(SEC_PASSWORD_DIRECTORY)/POOL" },
    { "SEC_TOKEN_ISSUER_KEY", "POOL" },
    { "SEC_TOKEN_POOL_SIGNING_KEY_FILE", "$(SEC_PASSWORD_FILE)" },
    { "SEC_TOKEN_SYSTEM_DIRECTORY", "$(ETC)/tokens.d" },
    { "SEC_SYSTEM_KNOWN_HOSTS", "$(ETC)/known_hosts" },
    { "ALLOW_CLIENT", "*" },
    { "FS_ALLOW_UNSAFE", "false" },
    { "TRUST_DOMAIN_CAFILE", "$(ETC)/trust_domain_ca.pem" },
    { "AUTH_SSL_CLIENT_USE_DEFAULT_CAS", "true" },
    { "AUTH_SSL_USE_CLIENT_PROXY_ENV_VAR", "false" },
    { "AUTH_SSL_REQUIRE_CLIENT_CERTIFICATE", "false" },
    { "SSL_SKIP_HOST_CHECK", "false" },
    { "BOOTSTRAP_SSL_SERVER_TRUST", "false" },
    { "BOOTSTRAP_SSL_SERVER_TRUST_PROMPT_USER", "true" },

    /* The negotiator */
    { "CONCURRENCY_LIMIT_DEFAULT", "2308032" },
    { "NEGOTIATOR_CONSIDER_PREEMPTION", "true" },
    { "NEGOTIATOR_DEPTH_FIRST", "false" },
    { "NEGOTIATOR_PRE_JOB_RANK",
      "(10000000 * My.Rank) + (1000000 * (RemoteOwner =?= UNDEFINED)) - (100000 * Cpus) - Memory" },
    { "NEGOTIATOR_POST_JOB_RANK", "(RemoteOwner =?= UNDEFINED) * (ifthenElse(isUndefined(KFlops), 1000, "
                                  "Kflops) - SlotID - 1.0e10*(Offline=?=True))" },

    /* The queue */
    { "CONDOR_Q_DASH_BATCH_IS_DEFAULT", "true" },
    { "CONDOR_Q_ONLY_MY_JOBS", "true" },
    { "CONDOR_Q_SHOW_OLD_SUMMARY", "false" },
    { "CONDOR_Q_USE_V3_PROTOCOL", "true" },
    { "QUEUE_ALL_USERS_TRUSTED", "false" },
    { "QUEUE_SUPER_USERS", "root, condor" },
    { "SYSTEM_IMMUTABLE_JOB_ATTRS", "Owner ClusterId JobUniverse ProcId MyType TargetType User OsUser" },
    { "SYSTEM_SECURE_JOB_ATTRS",
      "x509userProxySubject x509UserProxyEmail x509UserProxyVOName x509UserProxyFirstFQAN x509UserProxyFQAN "
      "TotalSubmitProcs AuthTokenSubject AuthTokenIssuer AuthTokenGroups AuthTokenId AuthTokenScopes "
      "AuthTokenProject OsUser" },
    { "IGNORE_ATTEMPTS_TO_SET_SECURE_JOB_ATTRS", "true" },

    /* Jobs */
    { "JOB_DEFAULT_REQUESTCPUS", "1" },
    { "JOB_DEFAULT_REQUESTMEMORY", "128" },
    { "JOB_DEFAULT_REQUESTDISK", "MAX({1024, (TransferInputSizeMB+1) * 1.25}) * 1024" },
    { "JOB_DEFAULT_LEASE_DURATION", "2400" },
    { "INTERACTIVE_SUBMIT_CMD_OVERRIDE", "/bin/sh" },
    { "INTERACTIVE_SUBMIT_ARGS_OVERRIDE",
      "\"-c 'sleep 180 && while test -d ${_CONDOR_SCRATCH_DIR}/.condor_ssh_to_job_1; do /bin/sleep 3; "
      "done'\"" },
    { "DEFAULT_JOB_MAX_RETRIES", "2" },
    { "NICE_USER_ACCOUNTING_GROUP_NAME", "nice-user" },
    { "CONTAINER_SHARED_FS", "/cvmfs" },
    { "CRED_MIN_TIME_LEFT", "120" },
    { "SIGN_S3_URLS", "true" },
    { "CONTAINER_IMAGES_COMMON_BY_DEFAULT", "false" },
    { "SUBMIT_CONTAINER_NEVER_XFER_ABSOLUTE_CMD", "false" },
    { "SUBMIT_ALLOW_GETENV", "true" },
    { "SUBMIT_GENERATE_CONDOR_C_REQUIREMENTS", "true" },
    { "SUBMIT_GENERATE_CUSTOM_RESOURCE_REQUIREMENTS", "true" },
    { "SUBMIT_PREVENT_MULTI_QUEUE", "true" },
    { "SUBMIT_SEND_RESCHEDULE", "false" },
    { "SUBMIT_SKIP_FILECHECKS", "true" },
    { "WARN_ON_UNUSED_SUBMIT_FILE_MACROS", "true" },
};

const size_t lq_default_count = LQ_COUNT(lq_defaults);
