/* Facts about this machine and process. None is looked up until a value needs it. */
#include <ctype.h>
#include <pwd.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "config/builtin.h"
#include "config/functions.h"

enum { MAX_SYSTEM_FILE = 1 << 16 };
enum { OS_LONG_NAME, OS_NAME, OS_MAJOR, OS_VERSION, OS_NAME_AND_MAJOR };
enum { MEMORY, THREADS, CORES, USER_ID, GROUP_ID, PROCESS_ID, PARENT_ID };

typedef struct {
    const char *name;
    void (*probe)(size_t which, lq_buf *out);
    size_t which;
} fact;

static void uname_field(size_t offset, lq_buf *out)
{
    struct utsname system;

    if (uname(&system) == 0)
        lq_buf_text(out, (const char *)&system + offset);
}

/* HTCondor has names of its own for Linux and for the older processors. */
static void renamed_uname_field(size_t offset, lq_buf *out)
{
    static const lq_default names[] = {
        { "Linux", "LINUX" }, { "x86_64", "X86_64" }, { "i386", "INTEL" }, { "i486", "INTEL" },
        { "i586", "INTEL" },  { "i686", "INTEL" },    { "ppc", "PPC" },    { "ppc64", "PPC64" },
    };

    uname_field(offset, out);
    for (size_t i = 0; i < LQ_COUNT(names); i++) {
        if (lq_is_word(lq_buf_view(out), names[i].name)) {
            out->len = 0;
            lq_buf_text(out, names[i].value);
        }
    }
}

/* Empty if it cannot be read. */
static lq_str system_file(const char *path, lq_buf *text)
{
    lq_error ignored;

    text->len = 0;
    if (lq_buf_read_text(text, path, MAX_SYSTEM_FILE, &ignored) < 0)
        text->len = 0;
    return lq_buf_view(text);
}

static const char *distribution(lq_str description)
{
    static const lq_default names[] = {
        { "red hat", "RedHat" },      { "redhat", "RedHat" },
        { "fedora", "Fedora" },       { "ubuntu", "Ubuntu" },
        { "debian", "Debian" },       { "scientific", "SL" },
        { "centos", "CentOS" },       { "rocky", "Rocky" },
        { "almalinux", "AlmaLinux" }, { "amazon linux", "AmazonLinux" },
        { "opensuse", "openSUSE" },   { "suse", "SUSE" },
    };

    for (size_t i = 0; i < LQ_COUNT(names); i++)
        for (size_t at = 0; at < description.len; at++)
            if (lq_str_has_caseprefix(lq_str_from(description, at), lq_str_of(names[i].name)))
                return names[i].value;
    return NULL;
}

/* The first banner that names a known distribution, less getty's escapes; or else os-release's name. */
static lq_str describe_system(lq_buf *text)
{
    static const char *const banners[] = { "/etc/issue", "/etc/redhat-release", "/etc/system-release",
                                           "/etc/issue.net" };
    lq_str rest, line, name;

    for (size_t i = 0; i < LQ_COUNT(banners); i++) {
        rest = system_file(banners[i], text);
        lq_str_cut(&rest, '\n', &line);
        while ((line = lq_str_trim(line)).len > 2 && line.ptr[line.len - 2] == '\\' &&
               strchr("nl", line.ptr[line.len - 1]))
            line.len -= 2;
        if (distribution(line))
            return line;
    }
    for (rest = system_file("/etc/os-release", text); lq_str_next_line(&rest, &line);)
        if (lq_str_cut(&line, '"', &name) && lq_is_word(name, "PRETTY_NAME=") &&
            lq_str_cut(&line, '"', &name))
            return name;
    return LQ_STR("Unknown");
}

static int64_t take_number(lq_str *text, size_t max_digits)
{
    int64_t number = 0;

    for (; max_digits > 0 && text->len > 0 && isdigit((unsigned char)text->ptr[0]); max_digits--) {
        number = number * 10 + (text->ptr[0] - '0');
        *text = lq_str_from(*text, 1);
    }
    return number;
}

static void operating_system(size_t which, lq_buf *out)
{
    lq_buf text = { 0 };
    lq_str description = describe_system(&text), rest = description;
    const char *name = distribution(description);

    while (rest.len > 0 && !isdigit((unsigned char)rest.ptr[0]))
        rest = lq_str_from(rest, 1);

    int64_t major = take_number(&rest, 9);

    rest = lq_str_from(rest, lq_str_has_caseprefix(rest, LQ_STR(".")));
    if (which == OS_LONG_NAME)
        lq_buf_str(out, description);
    if (which == OS_NAME || which == OS_NAME_AND_MAJOR)
        lq_buf_text(out, name ? name : "LINUX");
    if (which == OS_NAME_AND_MAJOR || (which == OS_MAJOR && major > 0))
        lq_buf_int(out, major);
    if (which == OS_VERSION && major > 0)
        lq_buf_int(out, major * 100 + take_number(&rest, 2));
    out->failed |= text.failed;
    lq_buf_free(&text);
}

/* A core is counted at the first of its threads. */
static int64_t count_cores(lq_buf *out)
{
    int64_t cores = 0, cpus = sysconf(_SC_NPROCESSORS_CONF);
    lq_buf text = { 0 };

    for (int cpu = 0; cpu < cpus; cpu++) {
        char path[96];

        snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu);

        lq_str siblings = system_file(path, &text);

        cores += siblings.len > 0 && take_number(&siblings, 9) == cpu;
    }
    out->failed |= text.failed;
    lq_buf_free(&text);
    return cores > 0 ? cores : sysconf(_SC_NPROCESSORS_ONLN);
}

/* Batch systems tell a job how many processors it may use. */
static void cpu_limit(size_t which, lq_buf *out)
{
    static const char *const variables[] = { "OMP_THREAD_LIMIT", "SLURM_CPUS_ON_NODE" };
    int64_t threads = sysconf(_SC_NPROCESSORS_ONLN), limit = threads;

    (void)which;
    for (size_t i = 0; i < LQ_COUNT(variables); i++) {
        const char *text = getenv(variables[i]);
        int64_t asked = text ? strtol(text, NULL, 10) : 0;

        if (asked > 0 && asked < limit)
            limit = asked;
    }
    if (limit < threads)
        lq_buf_int(out, limit);
    else
        lq_buf_text(out, "$(DETECTED_CPUS)");
}

static void number(size_t which, lq_buf *out)
{
    switch (which) {
    case MEMORY:
        lq_buf_int(out, (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >> 20);
        break;
    case THREADS:
        lq_buf_int(out, sysconf(_SC_NPROCESSORS_ONLN));
        break;
    case CORES:
        lq_buf_int(out, count_cores(out));
        break;
    case USER_ID:
    case GROUP_ID:
        lq_buf_int(out, which == USER_ID ? getuid() : getgid());
        break;
    default:
        lq_buf_int(out, which == PROCESS_ID ? getpid() : getppid());
    }
}

static void is_admin(size_t which, lq_buf *out)
{
    (void)which;
    lq_buf_text(out, geteuid() == 0 ? "true" : "false");
}

void lq_detect_home_of(const char *user, lq_buf *out)
{
    const struct passwd *entry = user ? getpwnam(user) : getpwuid(geteuid());

    if (entry)
        lq_buf_text(out, entry->pw_dir);
}

static void condor_home(size_t which, lq_buf *out)
{
    (void)which;
    lq_detect_home_of("condor", out);
}

static void user_name(size_t which, lq_buf *out)
{
    const struct passwd *entry = getpwuid(geteuid());

    (void)which;
    if (entry)
        lq_buf_text(out, entry->pw_name);
}

int lq_detect_later(lq_macros *macros, const char *name, lq_macro_compute *compute, const void *context,
                    lq_error *err)
{
    const lq_macro *old = lq_macros_get(macros, lq_str_of(name));
    lq_macro *macro = lq_macros_set(macros, lq_str_of(name), old ? old->value : LQ_STR(""), LQ_BUILT_IN, err);

    if (!macro)
        return -1;
    macro->compute = compute;
    macro->context = context;
    return 0;
}

int lq_detect_finish(lq_macros *macros, lq_macro *macro, lq_buf *value, lq_error *err)
{
    const char *kept = lq_buf_check(value, err) < 0 ? NULL : lq_macros_keep(macros, lq_buf_view(value), err);

    if (kept && value->len > 0)
        macro->value = (lq_str){ kept, value->len };
    lq_buf_free(value);
    return kept ? 0 : -1;
}

static int compute_fact(lq_macros *macros, lq_macro *macro, lq_error *err)
{
    const fact *wanted = macro->context;
    lq_buf value = { 0 };

    wanted->probe(wanted->which, &value);
    return lq_detect_finish(macros, macro, &value, err);
}

static int define_facts(lq_macros *macros, const fact *facts, size_t count, lq_error *err)
{
    for (size_t i = 0; i < count; i++)
        if (lq_detect_later(macros, facts[i].name, compute_fact, &facts[i], err) < 0)
            return -1;
    return 0;
}

int lq_detect_platform(lq_macros *macros, lq_error *err)
{
    static const fact facts[] = {
        { "ARCH", renamed_uname_field, offsetof(struct utsname, machine) },
        { "OPSYS", renamed_uname_field, offsetof(struct utsname, sysname) },
        { "OPSYSLEGACY", renamed_uname_field, offsetof(struct utsname, sysname) },
        { "UNAME_ARCH", uname_field, offsetof(struct utsname, machine) },
        { "UNAME_OPSYS", uname_field, offsetof(struct utsname, sysname) },
        { "UTSNAME_MACHINE", uname_field, offsetof(struct utsname, machine) },
        { "UTSNAME_NODENAME", uname_field, offsetof(struct utsname, nodename) },
        { "UTSNAME_RELEASE", uname_field, offsetof(struct utsname, release) },
        { "UTSNAME_SYSNAME", uname_field, offsetof(struct utsname, sysname) },
        { "UTSNAME_VERSION", uname_field, offsetof(struct utsname, version) },
        { "OPSYSLONGNAME", operating_system, OS_LONG_NAME },
        { "OPSYSNAME", operating_system, OS_NAME },
        { "OPSYSSHORTNAME", operating_system, OS_NAME },
        { "OPSYSMAJORVER", operating_system, OS_MAJOR },
        { "OPSYSVER", operating_system, OS_VERSION },
        { "OPSYSANDVER", operating_system, OS_NAME_AND_MAJOR },
        { "DETECTED_MEMORY", number, MEMORY },
        { "DETECTED_CORES", number, THREADS },
        { "DETECTED_CPUS", number, THREADS },
        { "DETECTED_PHYSICAL_CPUS", number, CORES },
        { "DETECTED_CPUS_LIMIT", cpu_limit, 0 },
        { "CondorIsAdmin", is_admin, 0 },
    };

    return define_facts(macros, facts, LQ_COUNT(facts), err);
}

int lq_detect_home(lq_macros *macros, lq_error *err)
{
    static const fact home = { "TILDE", condor_home, 0 };

    return define_facts(macros, &home, 1, err);
}

static int compute_cpus(lq_macros *macros, lq_macro *macro, lq_error *err)
{
    lq_buf setting = { 0 };
    bool counts_threads = true;
    int rc = lq_macros_expand_name(macros, LQ_STR("COUNT_HYPERTHREAD_CPUS"), &setting, err);

    if (rc == 0)
        rc = lq_text_to_bool(lq_buf_cstr(&setting), &counts_threads, err);
    lq_buf_free(&setting);
    macro->value = counts_threads ? LQ_STR("$(DETECTED_CORES)") : LQ_STR("$(DETECTED_PHYSICAL_CPUS)");
    return rc < 0 ? -1 : 0;
}

int lq_detect_process(lq_macros *macros, lq_error *err)
{
    static const fact facts[] = {
        { "USERNAME", user_name, 0 },  { "REAL_UID", number, USER_ID }, { "REAL_GID", number, GROUP_ID },
        { "PID", number, PROCESS_ID }, { "PPID", number, PARENT_ID },
    };

    if (define_facts(macros, facts, LQ_COUNT(facts), err) < 0)
        return -1;
    return lq_detect_later(macros, "DETECTED_CPUS", compute_cpus, NULL, err);
}
