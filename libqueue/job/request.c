/* The names of requests, and their units. */
#include "job/request.h"

#include <ctype.h>

enum { KIB = 1 << 10, MIB = 1 << 20, LONGEST_SLIP = 16 };

static const struct standard {
    const char *name;
    const char *keyword; /* submit's */
    int64_t unit;        /* in bytes; 0 if it is no size */
} standards[] = {
    { "RequestCpus", "request_cpus", 0 },
    { "RequestGPUs", "request_gpus", 0 },
    { "RequestMemory", "request_memory", MIB },
    { "RequestDisk", "request_disk", KIB },
    { "Requirements", NULL, 0 },
    { "RequireGPUs", NULL, 0 },
    { "GPUsMinCapability", NULL, 0 },
    { "GPUsMaxCapability", NULL, 0 },
    { "GPUsMinMemory", NULL, MIB },
    { "GPUsMinRuntime", NULL, 0 },
};

static bool is_named(lq_str name, const char *other)
{
    return other && lq_str_casecmp(name, lq_str_of(other)) == 0;
}

static const struct standard *standard_of(lq_str name)
{
    for (size_t i = 0; i < LQ_COUNT(standards); i++)
        if (is_named(name, standards[i].name) || is_named(name, standards[i].keyword))
            return &standards[i];
    return NULL;
}

static bool tag_after(lq_str name, lq_str prefix, lq_str *tag)
{
    if (name.len < prefix.len + 2 || !lq_str_has_caseprefix(name, prefix) || name.ptr[prefix.len] == '_')
        return false;
    *tag = lq_str_from(name, prefix.len);
    return true;
}

bool lq_request_tag(lq_str name, lq_str *tag)
{
    return tag_after(name, LQ_STR("Request"), tag);
}

bool lq_filter_tag(lq_str name, lq_str *tag)
{
    return !is_named(name, "Requirements") && tag_after(name, LQ_STR("Require"), tag);
}

void lq_request_spelling(lq_buf *out, lq_str name)
{
    const struct standard *standard = standard_of(name);
    lq_str tag;

    if (standard)
        lq_buf_text(out, standard->name);
    else if (tag_after(name, LQ_STR("request_"), &tag))
        lq_buf_printf(out, "Request%.*s", LQ_STR_ARG(tag));
    else
        lq_buf_str(out, name);
}

lq_resource lq_resource_of(lq_str tag)
{
    static const char *const tags[] = { [LQ_DISK] = "Disk", [LQ_MEMORY] = "Memory", [LQ_CPUS] = "Cpus" };
    lq_resource resource = LQ_DISK;

    while (resource < LQ_OTHER_RESOURCE && !is_named(tag, tags[resource]))
        resource++;
    return resource;
}

bool lq_request_is_basic(lq_str tag)
{
    return lq_resource_of(tag) != LQ_OTHER_RESOURCE;
}

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Whether so many letters added, left out, changed or swapped turn one word into the other. */
static bool within(lq_str a, lq_str b, size_t slips)
{
    while (a.len > 0 && b.len > 0 && same_letter(a.ptr[0], b.ptr[0])) {
        a = lq_str_from(a, 1);
        b = lq_str_from(b, 1);
    }
    if (a.len == 0 || b.len == 0)
        return a.len + b.len <= slips;
    if (slips-- == 0)
        return false;
    if (a.len > 1 && b.len > 1 && same_letter(a.ptr[0], b.ptr[1]) && same_letter(a.ptr[1], b.ptr[0]) &&
        within(lq_str_from(a, 2), lq_str_from(b, 2), slips))
        return true;
    return within(lq_str_from(a, 1), b, slips) || within(a, lq_str_from(b, 1), slips) ||
           within(lq_str_from(a, 1), lq_str_from(b, 1), slips);
}

const char *lq_request_near_miss(lq_str name)
{
    lq_str tag, meant;

    if (!lq_request_tag(name, &tag) || standard_of(name) || tag.len > LONGEST_SLIP)
        return NULL;
    if (is_named(tag, "gpu_memory") || is_named(tag, "gpus_memory"))
        return "GPUsMinMemory";
    for (size_t i = 0; i < LQ_COUNT(standards); i++) {
        /* The first letter must agree, since TPUs and NPUs are resources of their own. */
        if (!lq_request_tag(lq_str_of(standards[i].name), &meant) || !same_letter(tag.ptr[0], meant.ptr[0]))
            continue;
        if ((tag.len >= 3 && lq_str_has_caseprefix(meant, tag)) || within(tag, meant, meant.len / 3))
            return standards[i].name;
    }
    return NULL;
}

/* A decimal number in thousandths: submit ignores any further digits. */
static bool take_thousandths(lq_str *text, int64_t *thousandths)
{
    static const int64_t largest = INT64_MAX / 100;
    int64_t place = 0; /* of the next digit after the point, times 10 */
    bool digits = false;

    for (*thousandths = 0; text->len > 0 && *thousandths < largest; *text = lq_str_from(*text, 1)) {
        char c = text->ptr[0];

        if (c == '.' && place == 0) {
            place = 1000;
            continue;
        }
        if (!isdigit((unsigned char)c))
            break;
        digits = true;
        if (place == 0)
            *thousandths = *thousandths * 10 + (int64_t)(c - '0') * 1000;
        else if (place > 1)
            *thousandths += (c - '0') * (place /= 10);
    }
    return digits;
}

/* The bytes in K, MB, GiB and so on; 0 for other text. */
static int64_t suffix_bytes(lq_str suffix)
{
    static const char letters[] = { 'k', 'm', 'g', 't' };
    const char *letter = memchr(letters, tolower((unsigned char)suffix.ptr[0]), sizeof letters);
    lq_str rest = lq_str_from(suffix, 1);

    if (!letter || !(rest.len == 0 || is_named(rest, "b") || is_named(rest, "ib")))
        return 0;
    return (int64_t)KIB << 10 * (letter - letters);
}

void lq_request_size(lq_str name, lq_str text, lq_buf *number)
{
    const struct standard *standard = standard_of(name);
    int64_t thousandths, scaled;

    text = lq_str_trim(text);

    bool quoted = text.len >= 2 && text.ptr[0] == '"' && text.ptr[text.len - 1] == '"';

    if (quoted)
        text = lq_str_trim((lq_str){ text.ptr + 1, text.len - 2 });
    if (!standard || standard->unit == 0 || !take_thousandths(&text, &thousandths))
        return;
    text = lq_str_trim(text);
    /* A plain number for the attribute itself is stored as typed; submit's keyword rounds it up. */
    if (text.len == 0 && !quoted && !is_named(name, standard->keyword))
        return;

    int64_t bytes = text.len > 0 ? suffix_bytes(text) : standard->unit;

    /* In KiB, so that no real size overflows. */
    if (bytes > 0 && !__builtin_mul_overflow(thousandths, bytes / KIB, &scaled)) {
        int64_t divisor = standard->unit / KIB * 1000;

        lq_buf_int(number, scaled / divisor + (scaled % divisor != 0));
    }
}
