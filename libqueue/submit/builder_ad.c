/*
 * The job being built. Each job starts from its cluster's values, as it does in the schedd. A step's reads
 * and writes are logged, so that for the next job its writes can be repeated without its work.
 */
#include <stdlib.h>

#include "submit/build.h"

enum { STORE_USES = 256 }; /* a store never forgets, so it is replaced now and then */

static bool is_slot(const void *item, const void *key)
{
    lq_str name = lq_name_str(((const lq_slot *)item)->name);

    return lq_str_equal(name, *(const lq_str *)key) || lq_str_casecmp(name, *(const lq_str *)key) == 0;
}

static lq_slot *add_slot(lq_builder *b, lq_str name, uint32_t hash)
{
    lq_slot *slot = lq_arena_copy(&b->lasting, &(lq_slot){ .name = lq_name_of(name) }, sizeof *slot);

    if (!slot || !slot->name || !lq_table_add(&b->slot_index, hash, slot) || !LQ_PUSH(&b->slots, slot)) {
        lq_build_have(b, false);
        return NULL;
    }

    lq_slot **all = b->slots.items;
    size_t low = 0;

    for (size_t high = b->slots.count - 1; low < high;) {
        size_t middle = (low + high) / 2;

        if (strcasecmp(all[middle]->name->text, slot->name->text) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    memmove(all + low + 1, all + low, (b->slots.count - 1 - low) * sizeof *all);
    return all[low] = slot;
}

lq_slot *lq_slot_of(lq_builder *b, lq_str name)
{
    if (b->failed)
        return NULL;

    uint32_t hash = lq_hash_caseless(name);
    lq_slot *slot = lq_table_find(&b->slot_index, hash, is_slot, &name);

    return slot ? slot : add_slot(b, name, hash);
}

static uint64_t serial_of(const lq_slot *slot, bool roughly)
{
    if (!slot->now)
        return 0;
    return roughly && slot->now->literal.type == LQ_INT && slot->now->literal.integer > 1 ? UINT64_MAX
                                                                                          : slot->now->serial;
}

static void note(lq_builder *b, lq_slot *slot, lq_cell *written)
{
    if (b->step->repeatable && (written || slot->seen_in != b->run))
        lq_build_have(b, LQ_PUSH(&b->step->log, ((lq_access){ slot, written, serial_of(slot, false) })));
    slot->seen_in = b->run;
}

static size_t cell_size(const lq_cell *cell)
{
    return sizeof *cell + cell->text.len + 1 +
           (cell->literal.type == LQ_STRING ? cell->literal.string.len + 1 : 0);
}

static lq_str copy_to(char *place, lq_str text)
{
    if (text.len > 0)
        memcpy(place, text.ptr, text.len);
    place[text.len] = '\0';
    return (lq_str){ place, text.len };
}

/* The cell with its texts behind it, in cell_size() bytes. */
static lq_cell *copy_cell(lq_builder *b, lq_cell *copy, const lq_cell *cell)
{
    char *texts = (char *)copy + sizeof *copy;

    *copy = (lq_cell){ cell->name, copy_to(texts, cell->text), cell->literal, ++b->serial };
    if (cell->literal.type == LQ_STRING)
        copy->literal.string = copy_to(texts + cell->text.len + 1, cell->literal.string);
    return copy;
}

static void put(lq_builder *b, const char *name, lq_str text, lq_value literal)
{
    lq_str spelling = lq_str_of(name);
    lq_slot *slot = lq_slot_of(b, spelling);

    if (!slot)
        return;
    if (slot->first && lq_str_equal(slot->first->text, text)) {
        slot->now = slot->first;
    } else {
        /* An attribute keeps the spelling under which this job first got it. */
        bool has_own = slot->now && (slot->now != slot->first || b->id.proc == 0);
        lq_cell cell = { has_own ? slot->now->name : lq_name_of(spelling), text, literal };
        lq_cell *copy = lq_arena_alloc(b->step->repeatable ? &b->step->cells : &b->scratch, cell_size(&cell));

        if (!lq_build_have(b, copy && cell.name))
            return;
        slot->now = copy_cell(b, copy, &cell);
    }
    note(b, slot, slot->now);
}

static void put_printed(lq_builder *b, const char *name, lq_value literal)
{
    if (lq_build_have(b, !b->value.failed))
        put(b, name, lq_buf_view(&b->value), literal);
    b->value.len = 0;
}

void lq_set_value(lq_builder *b, const char *name, lq_value literal)
{
    lq_value_print(&b->value, &literal, LQ_SYNTAX_OLD);
    put_printed(b, name, literal);
}

void lq_set_string(lq_builder *b, const char *name, lq_str text)
{
    lq_set_value(b, name, (lq_value){ LQ_STRING, .string = text.ptr ? text : LQ_STR("") });
}

void lq_set_int(lq_builder *b, const char *name, int64_t number)
{
    lq_set_value(b, name, (lq_value){ LQ_INT, .integer = number });
}

void lq_set_bool(lq_builder *b, const char *name, bool value)
{
    lq_set_value(b, name, (lq_value){ LQ_BOOL, .boolean = value });
}

void lq_set_expr(lq_builder *b, const char *name, const lq_expr *expr)
{
    if (!expr)
        return;
    lq_expr_print(&b->value, expr, LQ_SYNTAX_OLD);
    put_printed(b, name, expr->kind == LQ_EXPR_LITERAL ? expr->literal : (lq_value){ LQ_ERROR });
}

void lq_set_formula(lq_builder *b, const char *name, lq_str text)
{
    put(b, name, text, (lq_value){ LQ_ERROR });
}

const lq_cell *lq_job_get(lq_builder *b, const char *name)
{
    lq_slot *slot = lq_slot_of(b, lq_str_of(name));

    if (!slot)
        return NULL;
    note(b, slot, NULL);
    return slot->now;
}

void lq_job_watch(lq_builder *b, lq_str name)
{
    lq_slot *slot = b->step->repeatable ? lq_slot_of(b, name) : NULL;

    if (slot && slot->seen_in != b->run)
        lq_build_have(b, LQ_PUSH(&b->step->log, ((lq_access){ slot, NULL, serial_of(slot, true), true })));
}

static bool renew_store(lq_builder *b)
{
    if (b->store && ++b->store_uses < STORE_USES)
        return true;
    lq_store_free(b->store);
    b->store_serial++;
    b->store_uses = 0;
    b->store = lq_store_new(&b->error);
    return lq_build_have(b, b->store);
}

static const lq_ad *whole_ad(lq_builder *b)
{
    const lq_attr **lines = lq_arena_alloc(&b->scratch, (b->slots.count + 1) * sizeof *lines);
    size_t count = 0;

    if (b->failed || !lq_build_have(b, lines) || !renew_store(b))
        return NULL;
    for (size_t i = 0; i < b->slots.count; i++) {
        lq_cell *cell = b->slots.items[i]->now;

        if (!cell || cell->name->text[0] == '.')
            continue;
        if (cell->store_serial != b->store_serial)
            cell->attr = lq_attr_from_text(b->store, lq_name_str(cell->name), cell->text, &b->error);
        if (!lq_build_ok(b, cell->attr ? 0 : -1))
            return NULL;
        cell->store_serial = b->store_serial;
        lines[count++] = cell->attr;
    }

    const lq_ad *ad = lq_ad_new(b->store, lines, count, &b->error);

    return lq_build_have(b, ad) ? ad : NULL;
}

bool lq_job_view_open(lq_builder *b, lq_view *view, lq_derivation *notes)
{
    *notes = (lq_derivation){ 0 };
    *view = (lq_view){ .ad = whole_ad(b), .out = notes, .as_written = true };
    view->store = b->store;
    return view->ad != NULL;
}

void lq_job_view_close(lq_builder *b, lq_view *view)
{
    lq_build_have(b, !view->failed);
    /* The rules ask of a request only whether it is above 0 or 1, but a formula may do anything with it. */
    for (size_t i = 0; i < view->out->reads.count; i++) {
        if (view->followed)
            lq_job_get(b, view->out->reads.items[i]->text);
        else
            lq_job_watch(b, lq_name_str(view->out->reads.items[i]));
    }
    lq_derivation_free(view->out);
}

static lq_value value_of(lq_builder *b, const char *name)
{
    const lq_cell *cell = lq_job_get(b, name);
    lq_value value = cell ? cell->literal : (lq_value){ LQ_UNDEFINED };
    lq_derivation notes;
    lq_view view;

    if (value.type != LQ_ERROR || !lq_job_view_open(b, &view, &notes))
        return value;

    const lq_expr *expr = lq_view_find(&view, name);

    if (expr)
        value = lq_view_eval(&view, expr);
    if (value.type == LQ_STRING)
        value.string = lq_build_copy(b, value.string);
    lq_job_view_close(b, &view);
    return value;
}

bool lq_job_bool(lq_builder *b, const char *name, bool otherwise)
{
    lq_value value = value_of(b, name);

    return value.type == LQ_BOOL || value.type == LQ_INT ? lq_value_is_true(&value) : otherwise;
}

int64_t lq_job_int(lq_builder *b, const char *name, int64_t otherwise)
{
    lq_value value = value_of(b, name);

    return value.type == LQ_INT ? value.integer : otherwise;
}

lq_str lq_job_string(lq_builder *b, const char *name)
{
    lq_value value = value_of(b, name);

    return value.type == LQ_STRING ? value.string : (lq_str){ 0 };
}

/* A step logs no read of what it has itself written, so all its reads can be checked before any write. */
static bool repeat(const lq_step *step)
{
    const lq_access *log = step->log.items;

    for (size_t i = 0; i < step->log.count; i++)
        if (!log[i].cell && serial_of(log[i].slot, log[i].roughly) != log[i].serial)
            return false;
    for (size_t i = 0; i < step->log.count; i++)
        if (log[i].cell)
            log[i].slot->now = log[i].cell;
    return true;
}

void lq_step_take(lq_builder *b, lq_step *step)
{
    /* The first job's values move to the cluster, so there is nothing to repeat for it or from it. */
    if (step->repeatable && b->id.proc > 0 && repeat(step))
        return;
    step->repeatable = b->id.proc > 0;
    step->log.count = 0;
    lq_arena_reset(&step->cells);
    b->step = step;
    b->run++;
    step->run(b);
}

void lq_job_keep(lq_builder *b)
{
    for (size_t i = 0; i < b->slots.count; i++) {
        lq_slot *slot = b->slots.items[i];

        if (slot->now == slot->first)
            continue;

        lq_cell *copy = malloc(cell_size(slot->now));

        if (!copy) {
            lq_build_have(b, false);
            return;
        }
        free(slot->first);
        slot->first = slot->now = copy_cell(b, copy, slot->now);
    }
    b->has_cluster = true;
}

void lq_slots_free(lq_builder *b)
{
    for (size_t i = 0; i < b->slots.count; i++)
        free(b->slots.items[i]->first);
    free(b->slots.items);
    lq_table_free(&b->slot_index);
    lq_store_free(b->store);
}
