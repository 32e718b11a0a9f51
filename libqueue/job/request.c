/* The names of requests, and their units. */
#include "job/request.h"

#include <ctype.h>

#include "queue/expr.h"

enum { KIB = 1 << 10, MIB = 1 << 20, LONGEST_SLIP = 16 };

typedef enum { AS_TYPED, COUNT, SIZE, RUNTIME } number_form;

static const struct standard {
    const char *name;
    const char *keyword; /* submit's */
    number_form notation;
    int64_t unit; /* of a size, in bytes */
} standards[] = {
    { "RequestCpus", "request_cpus", COUNT, 0 },
    { "RequestGPUs", "request_gpus", COUNT, 0 },
    { "RequestMemory", "request_memory", SIZE, MIB },
    { "RequestDisk", "request_disk", SIZE, KIB },
    { "Requirements", NULL, AS_TYPED, 0 },
    { "RequireGPUs", NULL, AS_TYPED, 0 },
    { "GPUsMinCapability", NULL, AS_TYPED, 0 },
    { "GPUsMaxCapability", NULL, AS_TYPED, 0 },
    { "GPUsMinMemory", NULL, SIZE, MIB },
    { "GPUsMinRuntime", NULL, RUNTIME, 0 },
};

static bool is_keyword_of(const struct standard *standard, lq_str name)
{
    return standard->keyword && lq_is_word(name, standard->keyword);
}

static const struct standard *standard_of(lq_str name)
{
    for (size_t i = 0; i < LQ_COUNT(standards); i++)
        if (lq_is_word(name, standards[i].name) || is_keyword_of(&standards[i], name))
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
    /* A clause must be able to name the resource. */
    return tag_after(name, LQ_STR("Request"), tag) && lq_name_is_plain(*tag) && !lq_is_keyword(*tag);
}

bool lq_request_keyword_tag(lq_str key, lq_str *tag)
{
    return tag_after(key, LQ_STR("request_"), tag);
}

bool lq_filter_tag(lq_str name, lq_str *tag)
{
    return !lq_is_word(name, "Requirements") && tag_after(name, LQ_STR("Require"), tag);
}

void lq_request_spelling(lq_buf *out, lq_str name)
{
    const struct standard *standard = standard_of(name);
    lq_str tag;

    if (standard)
        lq_buf_text(out, standard->name);
    else if (lq_request_keyword_tag(name, &tag))
        lq_buf_printf(out, "Request%.*s", LQ_STR_ARG(tag));
    else
        lq_buf_str(out, name);
}

lq_resource lq_resource_of(lq_str tag)
{
    static const char *const tags[] = { [LQ_DISK] = "Disk", [LQ_MEMORY] = "Memory", [LQ_CPUS] = "Cpus" };
    lq_resource resource = LQ_DISK;

    while (resource < LQ_OTHER_RESOURCE && !lq_is_word(tag, tags[resource]))
        resource++;
    return resource;
}

bool lq_request_is_basic(lq_str tag)
{
    return lq_resource_of(tag) != LQ_OTHER_RESOURCE;
}

bool lq_is_gpus(lq_str tag)
{
    return lq_is_word(tag, "GPUs");
}

bool lq_is_word_ending(lq_str tag)
{
    static const char *const endings[] = { "ed", "er", "ers", "or", "ors", "ing" };
    lq_str word = { tag.ptr, 0 };

    while (word.len < tag.len && islower((unsigned char)tag.ptr[word.len]))
        word.len++;
    for (size_t i = 0; i < LQ_COUNT(endings); i++)
        if (lq_is_word(word, endings[i]))
            return true;
    return false;
}

static const struct {
    const char *tags, *meant;
} other_words[] = {
    { "ncpu ncpus vcpu vcpus cores cpu_cores", "RequestCpus" },
    { "ngpu ngpus", "RequestGPUs" },
    { "ram", "RequestMemory" },
    { "disk_space diskspace", "RequestDisk" },
    { "gpu_memory gpus_memory gpu_mem", "GPUsMinMemory" },
};

const char *lq_request_near_miss(lq_str name)
{
    lq_str tag, meant;

    if (!lq_request_tag(name, &tag) || standard_of(name) || tag.len > LONGEST_SLIP)
        return NULL;
    for (size_t i = 0; i < LQ_COUNT(other_words); i++)
        if (lq_list_has(lq_str_of(other_words[i].tags), tag))
            return other_words[i].meant;
    for (size_t i = 0; i < LQ_COUNT(standards); i++) {
        /* The first letter must agree, since TPUs and NPUs are resources of their own. */
        if (!lq_request_tag(lq_str_of(standards[i].name), &meant) ||
            !lq_str_has_caseprefix(tag, (lq_str){ meant.ptr, 1 }))
            continue;
        if ((tag.len >= 3 && lq_str_has_caseprefix(meant, tag)) || lq_within_slips(tag, meant, meant.len / 3))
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

    if (!letter || !(rest.len == 0 || lq_is_word(rest, "b") || lq_is_word(rest, "ib")))
        return 0;
    return (int64_t)KIB << 10 * (letter - letters);
}

/* A plain number for the attribute itself is stored as typed, unless `round` asks for submit's rounding. */
static void add_size(lq_buf *number, lq_str text, int64_t unit, bool round)
{
    int64_t thousandths, scaled;

    if (!take_thousandths(&text, &thousandths))
        return;
    text = lq_str_trim(text);

    int64_t bytes = text.len > 0 ? suffix_bytes(text) : round ? unit : 0;

    /* In KiB, so that no real size overflows. */
    if (bytes > 0 && !__builtin_mul_overflow(thousandths, bytes / KIB, &scaled)) {
        int64_t divisor = unit / KIB * 1000;

        lq_buf_int(number, scaled / divisor + (scaled % divisor != 0));
    }
}

static int take_digits(lq_str *text, size_t most)
{
    int value = -1;

    for (; most > 0 && text->len > 0 && isdigit((unsigned char)text->ptr[0]);
         most--, *text = lq_str_from(*text, 1))
        value = (value < 0 ? 0 : value * 10) + (text->ptr[0] - '0');
    return value;
}

/* Devices give CUDA 12.1 as 12010. */
static void add_runtime(lq_buf *number, lq_str text)
{
    int major = take_digits(&text, 3), minor = 0;

    if (lq_str_has_caseprefix(text, LQ_STR("."))) {
        text = lq_str_from(text, 1);
        minor = take_digits(&text, 2);
    }
    if (major >= 0 && minor >= 0 && text.len == 0)
        lq_buf_int(number, major * 1000 + minor * 10);
}

void lq_request_number(lq_str name, lq_str text, lq_buf *number)
{
    const struct standard *standard = standard_of(name);
    number_form notation = standard ? standard->notation : AS_TYPED;
    int count;

    text = lq_str_trim(text);

    bool quoted = text.len >= 2 && text.ptr[0] == '"' && text.ptr[text.len - 1] == '"';

    if (quoted)
        text = lq_str_trim((lq_str){ text.ptr + 1, text.len - 2 });
    if (notation == SIZE)
        add_size(number, text, standard->unit, quoted || is_keyword_of(standard, name));
    else if (notation == RUNTIME)
        add_runtime(number, text);
    else if (notation == COUNT && quoted && (count = take_digits(&text, 9)) >= 0 && text.len == 0)
        lq_buf_int(number, count);
}
