/* The PRINTAS functions for times, sizes and lists, and for slots. */
#include <math.h>
#include <stdlib.h>

#include "format/column.h"

static int64_t whole(const lq_rendering *r)
{
    int64_t value = 0;

    lq_format_int(&r->value, &value);
    return value;
}

static bool date(lq_rendering *r)
{
    lq_format_date(r->out, whole(r));
    return true;
}

static bool duration(lq_rendering *r)
{
    lq_format_duration(r->out, whole(r));
    return true;
}

static bool load(lq_rendering *r)
{
    double real = 0;

    lq_format_real(&r->value, &real);
    lq_buf_printf(r->out, "%.3f", real);
    return true;
}

/* The value counts units of 1024 to this power. */
static bool readable(lq_rendering *r, int power)
{
    static const char *const units[] = { "B ", "KB", "MB", "GB", "TB" };
    size_t unit = 0;
    double size;

    if (r->value.type == LQ_BOOL || !lq_format_real(&r->value, &size)) {
        lq_buf_text(r->out, "        ");
        return true;
    }
    for (size = ldexp(size, 10 * power); size > 1024 && unit + 1 < LQ_COUNT(units); unit++)
        size /= 1024;
    lq_buf_printf(r->out, "%.1f %s", size, units[unit]);
    return true;
}

static bool readable_bytes(lq_rendering *r)
{
    return readable(r, 0);
}

static bool readable_kb(lq_rendering *r)
{
    return readable(r, 1);
}

static bool readable_mb(lq_rendering *r)
{
    return readable(r, 2);
}

/* At most four characters, such as 512M and 1.5G, in the units of a submit file. */
static bool brief(lq_rendering *r, const char *unit)
{
    double size;

    if (!lq_format_real(&r->value, &size))
        return false;
    for (; size >= 999.5 && unit[1]; unit++)
        size /= 1024;
    lq_buf_printf(r->out, "%.*f%c", size < 9.95 && size != floor(size), size, *unit);
    return true;
}

static bool brief_kb(lq_rendering *r)
{
    return brief(r, "KMGTP");
}

static bool brief_mb(lq_rendering *r)
{
    return brief(r, "MGTP");
}

/* The clock's reading, plus or minus the value. */
static bool from_clock(lq_rendering *r, const char *clock, int sign)
{
    int64_t now;

    if (!lq_field_number(r->ad, clock, r->scratch, &now))
        return false;
    r->value = (lq_value){ .type = LQ_REAL, .real = (double)now + sign * (double)whole(r) };
    return true;
}

static bool due_date(lq_rendering *r)
{
    return from_clock(r, "LastHeardFrom", 1);
}

static bool elapsed_time(lq_rendering *r)
{
    return from_clock(r, "LastHeardFrom", -1);
}

static bool activity_time(lq_rendering *r)
{
    if (!from_clock(r, "MyCurrentTime", -1) && !elapsed_time(r))
        return false;
    r->value.real = fmax(r->value.real, 0);
    return true;
}

static lq_str text_of(const lq_rendering *r, const char *name)
{
    lq_value value = name ? lq_field(r->ad, name, r->scratch) : r->value;

    return value.type == LQ_STRING ? value.string : LQ_STR("");
}

/* Each word of the list comes after its letter. */
static char letter_for(lq_str word, const char *list)
{
    for (lq_str rest = lq_str_of(list), item; lq_str_next_item(&rest, " ", &item);)
        if (lq_str_equal(lq_str_from(item, 1), word))
            return item.ptr[0];
    return '\0';
}

static bool activity_code(lq_rendering *r)
{
    static const char states[] =
        "OOwner UUnclaimed MMatched CClaimed PPreempting SShutdown XDelete FBackfill "
        "DDrained",
                      activities[] =
                          "iIdle bBusy rRetiring vVacating sSuspended eBenchmarking kKilling cCleaning";
    lq_str given = text_of(r, NULL);
    bool is_activity = letter_for(given, activities) != '\0';
    char code[] = { letter_for(is_activity ? text_of(r, "State") : given, states),
                    letter_for(is_activity ? given : text_of(r, "Activity"), activities) };

    lq_buf_printf(r->out, "%c%c", code[0] ? code[0] : ' ', code[1] ? code[1] : ' ');
    return is_activity || code[0];
}

static bool activity_or_ocu(lq_rendering *r)
{
    lq_str activity = text_of(r, "Activity");
    lq_value ocu = lq_field(r->ad, "OCU", r->scratch);

    if (activity.len == 0)
        lq_buf_text(r->out, "??");
    else if (lq_value_is_true(&ocu) && lq_str_equal(activity, LQ_STR("Idle")))
        lq_buf_text(r->out, "OCU");
    else
        lq_buf_str(r->out, text_of(r, NULL));
    return true;
}

static bool platform(lq_rendering *r)
{
    bool windows = lq_str_equal(text_of(r, "OpSys"), LQ_STR("WINDOWS"));
    lq_str system = text_of(r, windows ? "OpSysShortName" : "OpSysAndVer");
    const char *arch = text_of(r, "Arch").ptr;

    lq_buf_printf(r->out, "%s/%s",
                  strcmp(arch, "X86_64") == 0 ? "x64"
                  : strcmp(arch, "X86") == 0  ? "x86"
                                              : arch,
                  system.ptr);
    return system.len > 0;
}

/* "$CondorPlatform: X86_64-Debian_12 $" as "x86_64_Debian_12". */
static bool condor_platform(lq_rendering *r)
{
    const char *name = strchr(text_of(r, NULL).ptr, ' ');

    for (size_t i = 1; name && name[i] && !strchr(" .$", name[i]); i++)
        lq_buf_add(r->out, name[i] == '-' ? "_" : i == 1 && name[i] == 'X' ? "x" : name + i, 1);

    const char *windows = strstr(lq_buf_cstr(r->out), "WINDOWS_");

    if (windows)
        r->out->len = (size_t)(windows - r->out->data) + strlen("WINDOWS");
    return name != NULL;
}

/* "$CondorVersion: 25.0.1 DATE BuildID: 7 $" as "25.0.1.7", or "25.0.1" in a narrow column. */
static bool condor_version(lq_rendering *r)
{
    enum { ROOM_FOR_BUILD = 10 };
    lq_str rest = text_of(r, NULL), word = { 0 };
    const char *build = strstr(rest.ptr, " BuildID: ");

    for (int i = 0; i < 2; i++)
        if (!lq_str_next_item(&rest, " ", &word))
            return false;
    lq_buf_str(r->out, word);
    if (build && (r->column->grows || r->column->width >= ROOM_FOR_BUILD)) {
        build += strlen(" BuildID: ");
        lq_buf_printf(r->out, ".%.*s", (int)strcspn(build, "- "), build);
    }
    return true;
}

/* The members of a list, or of a string that is one. With `strings_only`, those of a real list that are. */
static bool members(lq_rendering *r, bool strings_only, lq_texts *texts)
{
    const lq_expr *list = r->value.type == LQ_LIST ? r->value.list.items : NULL;
    lq_str rest = strings_only ? LQ_STR("") : text_of(r, NULL), item;

    for (size_t i = 0; list ? i < list->count : lq_str_next_item(&rest, ", \t\r\n", &item); i++) {
        if (list && list->args[i]->kind == LQ_EXPR_LITERAL && list->args[i]->literal.type == LQ_STRING) {
            item = list->args[i]->literal.string;
        } else if (list && strings_only) {
            continue;
        } else if (list) {
            lq_expr_print(r->out, list->args[i], LQ_SYNTAX_OLD);
            item = lq_buf_view(r->out);
        }

        const char *copy = lq_arena_text(r->scratch, item);

        r->out->len = 0;
        r->out->failed |= !copy || !LQ_PUSH(texts, copy);
    }
    return list || (!strings_only && r->value.type == LQ_STRING);
}

static bool member_count(lq_rendering *r)
{
    lq_texts texts = { 0 };
    bool is_list = members(r, false, &texts);

    r->value = (lq_value){ .type = LQ_INT, .integer = (int64_t)texts.count };
    free(texts.items);
    return is_list;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool join(lq_rendering *r, bool distinct)
{
    lq_texts texts = { 0 };
    bool is_list = members(r, !distinct, &texts);

    if (distinct && texts.count > 1)
        qsort(texts.items, texts.count, sizeof *texts.items, by_text);
    for (size_t i = 0; i < texts.count; i++)
        if (i == 0 || !distinct || strcmp(texts.items[i - 1], texts.items[i]) != 0)
            lq_buf_printf(r->out, "%s%s", i > 0 ? ", " : "", texts.items[i]);
    free(texts.items);
    return is_list;
}

static bool strings_from_list(lq_rendering *r)
{
    return join(r, false);
}

static bool unique(lq_rendering *r)
{
    return join(r, true);
}

static const lq_renderer renderers[] = {
    { "ACTIVITY_CODE", activity_code, .reads = "State Activity" },
    { "ACTIVITY_OR_OCU", activity_or_ocu, .reads = "Activity OCU" },
    { "ACTIVITY_TIME", activity_time, LQ_GIVES_NUMBER, "%T", "MyCurrentTime LastHeardFrom" },
    { "BRIEF_KB", brief_kb },
    { "BRIEF_MB", brief_mb },
    { "CONDOR_PLATFORM", condor_platform },
    { "CONDOR_VERSION", condor_version },
    { "DATE", date, LQ_SPELLS_NUMBER },
    { "DUE_DATE", due_date, LQ_GIVES_NUMBER, "%Y", "LastHeardFrom" },
    { "ELAPSED_TIME", elapsed_time, LQ_GIVES_NUMBER, "%T", "LastHeardFrom" },
    { "LOAD_AVG", load, LQ_SPELLS_NUMBER },
    { "MEMBER_COUNT", member_count, LQ_GIVES_NUMBER, "%d" },
    { "PLATFORM", platform, .reads = "Arch OpSys OpSysAndVer OpSysShortName" },
    { "QDATE", date, LQ_SPELLS_NUMBER, "%Y" },
    { "READABLE_BYTES", readable_bytes, LQ_SPELLS_VALUE },
    { "READABLE_KB", readable_kb, LQ_SPELLS_VALUE },
    { "READABLE_MB", readable_mb, LQ_SPELLS_VALUE },
    { "RUNTIME", duration, LQ_SPELLS_NUMBER },
    { "STRINGS_FROM_LIST", strings_from_list },
    { "TIME", duration, LQ_SPELLS_NUMBER },
    { "UNIQUE", unique },
    { 0 },
};

const lq_renderer *lq_renderer_named(lq_str name, unsigned show)
{
    const lq_renderer *const tables[] = { lq_job_renderers, renderers };

    for (size_t i = 0; i < LQ_COUNT(tables); i++)
        for (const lq_renderer *renderer = tables[i]; renderer->name; renderer++)
            if (lq_str_equal(name, lq_str_of(renderer->name)) && (renderer->when & ~show) == 0)
                return renderer;
    return NULL;
}
