/*
 * htcondor-restd serves each ad in an envelope: {"classad": {...}, "jobid": "12.3"}, or with "name" and
 * "type". Its projections leave those facts out of the ad, and it spells expressions "/Expr(...)/".
 */
#include "classad/reader.h"

enum { MOST_LABELS = 2, LOOK_AHEAD = 64 };

static bool is_named(const lq_attr *attr, const char *name)
{
    return strcmp(lq_attr_name(attr)->text, name) == 0;
}

int lq_envelope_open(lq_reader *reader, lq_error *err)
{
    const lq_str key = LQ_STR("\"classad\"");

    if (reader->attrs.count > MOST_LABELS)
        return 0;
    for (size_t i = 0; i < reader->attrs.count; i++) {
        const lq_attr *label = reader->attrs.items[i];

        if (!is_named(label, "jobid") && !is_named(label, "name") && !is_named(label, "type"))
            return 0;
    }
    if (reader->rest.len < LOOK_AHEAD && lq_reader_more(reader, err) < 0)
        return -1;
    if (reader->rest.len < key.len || memcmp(reader->rest.ptr, key.ptr, key.len) != 0)
        return 0;

    const char *at = reader->rest.ptr + key.len;

    for (const char *mark = ":{"; *mark; mark++, at++)
        if (*(at += strspn(at, " \t\r\n")) != *mark)
            return 0;
    reader->rest = lq_str_from(reader->rest, (size_t)(at - reader->rest.ptr));
    reader->is_restd = true;
    return 1;
}

static int read_id(lq_reader *reader, size_t index, lq_str id, lq_error *err)
{
    size_t digits = strspn(id.ptr, "0123456789"), more = 0;

    if (digits > 0 && id.ptr[digits] == '.')
        more = strspn(id.ptr + digits + 1, "0123456789");
    if (more == 0 || digits + 1 + more != id.len)
        return lq_fail(err, LQ_E_INPUT, "the jobid \"%.40s\" is not of the form CLUSTER.PROC", id.ptr);

    const lq_attr *cluster =
        lq_attr_from_text(reader->store, LQ_STR("ClusterId"), (lq_str){ id.ptr, digits }, err);

    if (!cluster)
        return -1;
    reader->attrs.items[index] = cluster;
    return lq_reader_add(
        reader, lq_attr_from_text(reader->store, LQ_STR("ProcId"), lq_str_from(id, digits + 1), err), err);
}

int lq_envelope_close(lq_reader *reader, size_t first, size_t end, lq_error *err)
{
    for (size_t i = 0, count = reader->attrs.count; i < count; i++) {
        const lq_attr **label = &reader->attrs.items[i];
        lq_str text;

        if ((i >= first && i < end) || !lq_attr_string(*label, &text))
            continue;
        if (is_named(*label, "jobid")) {
            if (read_id(reader, i, text, err) < 0)
                return -1;
        } else if (is_named(*label, "type")) {
            /* Unless it is told otherwise, /v1/status lists every daemon of the pool beside the slots. */
            if (!lq_is_word(text, "Machine") && !lq_is_word(text, "Slot"))
                count = reader->attrs.count = 0;
            else if (!(*label =
                           lq_attr_from_text(reader->store, LQ_STR("MyType"), lq_attr_text(*label), err)))
                return -1;
        }
    }
    return 0;
}
