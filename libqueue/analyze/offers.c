/* The values that the slots have, and the names that they lack. */
#include "analyze/matcher.h"

#include "classad/tree.h"

enum { LONGEST_VALUE = 200 };

static void consider_name(const lq_name *name, const lq_name *other, lq_slip *slip, size_t *allowed)
{
    if (other->len + *allowed < name->len || name->len + *allowed < other->len || other->key == name->key)
        return;
    for (size_t slips = 1; slips <= *allowed; slips++)
        if (lq_within_slips(lq_name_str(name), lq_name_str(other), slips)) {
            slip->meant = other->text;
            *allowed = slips - 1;
        }
}

/* The nearest name, among the slots' and then the job's. */
static void find_meant(lq_matcher *m, lq_slip *slip, const lq_ad *job)
{
    size_t allowed = slip->name->len < 6 ? slip->name->len / 3 : 2;
    const lq_ad *last = NULL;

    for (size_t i = 0; i <= m->count && allowed > 0; i++) {
        const lq_ad *ad = i < m->count ? lq_slot_view(m, i, LQ_NOW) : job;

        for (size_t k = 0; k < lq_ad_count(ad); k++)
            if (!last || k >= lq_ad_count(last) || lq_ad_name_at(last, k) != lq_ad_name_at(ad, k))
                consider_name(slip->name, lq_ad_name_at(ad, k), slip, &allowed);
        last = ad;
    }
}

static bool is_slip_of(const void *item, const void *key)
{
    return ((const lq_slip *)item)->name == key;
}

/* Before GPUs had nested ads, their properties had prefixes. */
static const char *device_property(const lq_name *name)
{
    static const char *const prefixes[] = { "CUDA", "OCL" };

    for (size_t i = 0; i < LQ_COUNT(prefixes); i++)
        if (lq_str_has_caseprefix(lq_name_str(name), lq_str_of(prefixes[i])) &&
            lq_list_has(
                LQ_STR("Capability ClockMhz ComputeUnits CoresPerCU DeviceName DriverVersion ECCEnabled "
                       "GlobalMemoryMb MaxSupportedVersion"),
                lq_str_of(name->text + strlen(prefixes[i]))))
            return name->text + strlen(prefixes[i]);
    return NULL;
}

static lq_slip slip_for(lq_matcher *m, const lq_name *name, const lq_ad *job)
{
    lq_slip *slip = lq_table_find(&m->slips, name->hash, is_slip_of, name);

    if (slip)
        return *slip;
    slip = lq_take_copy(lq_kept(m), &(lq_slip){ name, device_property(name) }, sizeof *slip);
    slip->device_property = slip->meant;
    if (!slip->meant)
        find_meant(m, slip, job);
    m->wants_whole_ads |= !slip->meant || slip->device_property;
    lq_must_have_memory(&m->tracer.guard, lq_table_add(&m->slips, name->hash, slip));
    return *slip;
}

/* Only what the term itself names: a job's formulas often ask whether something is defined. */
lq_slip lq_slip_in(lq_matcher *m, const lq_term *term, const lq_ad *job)
{
    const lq_reads *reads = term->reads;
    lq_slip found = { 0 };

    for (size_t i = 0; i < reads->other.count + reads->bare.count && !found.meant; i++) {
        bool bare = i >= reads->other.count;
        const lq_name *name = bare ? reads->bare.items[i - reads->other.count] : reads->other.items[i];

        if (lq_some_slot_has(m, name) || lq_word_of(name) != LQ_WORD_NONE ||
            (bare && (lq_ad_get(job, name) || reads->traits & LQ_READS_IN_CONTEXT)))
            continue;

        lq_slip slip = slip_for(m, name, job);

        found = !found.name || slip.meant ? slip : found;
    }
    return found;
}

static void count_value(lq_offer *offer, const lq_attr *attr, size_t slots)
{
    size_t at = offer->distinct < LQ_COMMON_VALUES ? offer->distinct : LQ_COMMON_VALUES;

    offer->distinct++;
    for (; at > 0 && offer->common[at - 1].slots < slots; at--)
        if (at < LQ_COMMON_VALUES)
            offer->common[at] = offer->common[at - 1];
    if (at < LQ_COMMON_VALUES) {
        offer->common[at].text = lq_attr_text(attr).ptr;
        offer->common[at].slots = slots;
    }
}

static lq_offer offer_of(lq_matcher *m, const lq_name *name, const lq_ad *job)
{
    lq_offer offer = { .name = name, .least = NAN, .most = NAN, .most_now = NAN };
    const lq_result *values = lq_numbers_of(m, lq_term_from(m, true, "MY.'%s'", name->text), job);
    const lq_split *split = values->split;
    size_t *slots = lq_take(&m->work, split->classes.count, sizeof *slots);
    bool numeric = true;

    for (size_t i = 0; i < m->count; i++) {
        slots[split->class_of[lq_view_index(m, i, LQ_EMPTY)]]++;
        if (!lq_slot_hindrance(m, i))
            offer.most_now = fmax(offer.most_now, lq_number_at(values, i));
    }
    for (size_t i = 0; i < split->classes.count; i++) {
        const lq_attr *attr = lq_ad_get(m->views.items[split->classes.items[i]], name);

        offer.lacking += attr ? 0 : slots[i];
        if (!attr || slots[i] == 0)
            continue;
        count_value(&offer, attr, slots[i]);
        numeric &= !isnan(values->numbers[i]) && !lq_attr_bool(attr, &(bool){ false });
        offer.least = fmin(offer.least, values->numbers[i]);
        offer.most = fmax(offer.most, values->numbers[i]);
    }
    if (!numeric)
        offer.least = offer.most = offer.most_now = NAN;
    return offer;
}

/* What the term names of each side. */
static void sort_names(lq_matcher *m, const lq_term *term, const lq_ad *job, lq_names *of_job,
                       lq_names *of_slot)
{
    const lq_reads *reads = term->reads;

    for (size_t i = 0; i < reads->own.count; i++)
        lq_note_name(&m->work, term->of_slot ? of_slot : of_job, reads->own.items[i]);
    for (size_t i = 0; i < reads->other.count; i++)
        lq_note_name(&m->work, term->of_slot ? of_job : of_slot, reads->other.items[i]);
    for (size_t i = 0; i < reads->bare.count; i++) {
        const lq_name *name = reads->bare.items[i];
        bool is_slots = term->of_slot ? lq_some_slot_has(m, name) : !lq_ad_get(job, name);

        lq_note_name(&m->work, is_slots ? of_slot : of_job, name);
    }
}

LQ_GUARDED static void find_offers(lq_matcher *m, const lq_ad *job, const lq_criterion *criterion,
                                   lq_offers *offers)
{
    lq_names of_job = { 0 }, of_slot = { 0 };

    *offers = (lq_offers){ 0 };
    if (criterion->request)
        LQ_APPEND(&m->work, &of_slot, lq_joined_name(&m->work, "", lq_request_resource(criterion->request)));
    else
        sort_names(m, criterion->term, job, &of_job, &of_slot);
    for (size_t i = 0; i < of_slot.count; i++)
        if (lq_name_is_plain(lq_name_str(of_slot.items[i])) && lq_some_slot_has(m, of_slot.items[i])) {
            lq_offer offer = offer_of(m, of_slot.items[i], job);

            LQ_APPEND(&m->work, offers, offer);
        }
}

int lq_criterion_offers(lq_matcher *m, const lq_analysis *analysis, const lq_criterion *criterion,
                        lq_offers *offers, lq_error *err)
{
    LQ_GUARD(&m->tracer.guard, err);
    find_offers(m, analysis->job, criterion, offers);
    return 0;
}

static void print_values(lq_matcher *m, const lq_names *names, const lq_ad *ad, const lq_ad *other,
                         lq_buf *out, size_t start)
{
    for (size_t i = 0; i < names->count; i++) {
        const lq_attr *attr = lq_ad_get(ad, names->items[i]);
        lq_value value = lq_attr_value(m, attr, ad, other);

        lq_buf_printf(out, "%s%s = ", out->len > start ? ", " : "", names->items[i]->text);
        /* A formula such as RequireGPUs has no value by itself. */
        if (attr && (value.type == LQ_UNDEFINED || value.type >= LQ_LIST))
            lq_buf_printf(out, "%.*s", LONGEST_VALUE, lq_attr_text(attr).ptr);
        else if (value.type == LQ_REAL)
            lq_buf_printf(out, "%.15g", value.real);
        else
            lq_value_print(out, &value, LQ_SYNTAX_OLD);
    }
}

LQ_GUARDED static void print_both_sides(lq_matcher *m, const lq_term *term, const lq_ad *job,
                                        const lq_ad *slot, lq_buf *out)
{
    lq_names of_job = { 0 }, of_slot = { 0 };
    size_t start = out->len;

    sort_names(m, term, job, &of_job, &of_slot);
    print_values(m, &of_job, job, slot, out, start);
    if (slot)
        print_values(m, &of_slot, slot, job, out, start);
}

int lq_criterion_values(lq_matcher *m, const lq_analysis *analysis, const lq_criterion *criterion,
                        ptrdiff_t slot, bool when_empty, lq_buf *out, lq_error *err)
{
    LQ_GUARD(&m->tracer.guard, err);
    print_both_sides(m, criterion->term, analysis->job,
                     slot < 0 ? NULL : lq_slot_view(m, (size_t)slot, when_empty ? LQ_EMPTY : LQ_NOW), out);
    return 0;
}
