/*
 * Expansion rewrites text in place: the leftmost complete reference gives way to its value, and the
 * result is read again. That is how $(A_$(B)) works, and HTCondor's files depend on it.
 */
#include <ctype.h>

#include "config/functions.h"

/* Work is counted in bytes read. */
enum { REFERENCE_COST = 256, CALL_COST = 4096, MOVED_BYTES_PER_UNIT = 8 };

typedef struct {
    size_t len;            /* from the $ to the closing parenthesis; 0 if this is no reference */
    size_t skip;           /* where the search goes on if it is not replaced */
    size_t seen;           /* how much text was read to decide */
    lq_str name, body;     /* $name(body) */
    lq_function *function; /* NULL for a plain $(body) */
} reference;

typedef enum { ALL_BUT_DOLLAR, ONLY_DOLLAR, ONLY_SELF } selection;

typedef struct {
    lq_macros *macros;
    lq_buf *out;
    size_t start;      /* of our text in `out` */
    size_t base_depth; /* the frames below this belong to callers */
    selection selection;
    lq_str self, bare_self;
    unsigned keep; /* LQ_DREW_ bits */
    bool kept;
    lq_buf result, scratch;
} rewriter;

/* Step over NAME or NAME:default. A default may hold a few more characters, and any in parentheses. */
static size_t skip_name_and_default(lq_str text, size_t at, size_t *seen)
{
    bool in_default = false;

    while ((at += lq_macro_name_span(lq_str_from(text, at))) < text.len) {
        char c = text.ptr[at];

        if (c == '(' && in_default) {
            const char *close = memchr(text.ptr + at, ')', text.len - at);

            if (!close) {
                *seen = text.len;
                return at;
            }
            at = (size_t)(close - text.ptr);
        } else if (c != ':' && !(in_default && strchr("$ ,\\", c))) {
            break;
        }
        in_default = true;
        at++;
    }
    *seen = at + 1;
    return at;
}

/* `text` starts with a $. $$(...) is left for match time. */
static reference scan(lq_str text)
{
    size_t open = text.len > 1 && text.ptr[1] == '$' ? 2 : 1, close;

    while (open < text.len && (isalnum((unsigned char)text.ptr[open]) || text.ptr[open] == '_'))
        open++;

    reference ref = { .skip = open, .seen = open + 1, .name = { text.ptr + 1, open - 1 } };

    if (open == text.len || text.ptr[open] != '(' ||
        (open > 1 && !(ref.function = lq_function_find(ref.name))))
        return ref;
    if (!ref.function || lq_str_equal(ref.name, LQ_STR("ENV"))) {
        close = skip_name_and_default(text, open + 1, &ref.seen);
    } else {
        const char *found = memchr(text.ptr + open, ')', text.len - open);

        close = found ? (size_t)(found - text.ptr) : text.len;
        ref.seen = close + 1;
    }
    if (close < text.len && text.ptr[close] == ')') {
        ref.len = ref.skip = close + 1;
        ref.body = (lq_str){ text.ptr + open + 1, close - open - 1 };
    }
    return ref;
}

static bool is_selected(const rewriter *r, const reference *ref)
{
    lq_str body = ref->body, name;

    if (r->selection != ONLY_SELF)
        return (!ref->function && lq_is_word(body, "DOLLAR")) == (r->selection == ONLY_DOLLAR);
    lq_str_cut(&body, ':', &name);
    return (!ref->function || ref->function == lq_function_path) &&
           (lq_str_casecmp(name, r->self) == 0 || lq_str_casecmp(name, r->bare_self) == 0);
}

static int fail_in(const lq_macro *macro, lq_error *err)
{
    lq_error_add_prefix(err, "%.*s", LQ_STR_ARG(macro->name));
    return lq_place_fail(macro->place, err);
}

/* A limit is the fault of no one step, so name the outermost definition that has a line. */
static int fail_limit(const lq_macros *macros, lq_error *err)
{
    for (size_t i = 0; i < macros->depth; i++)
        if (macros->frames[i].macro->place.line > 0)
            return fail_in(macros->frames[i].macro, err);
    return macros->depth > 0 ? fail_in(macros->frames[0].macro, err) : -1;
}

static int spend(lq_macros *macros, size_t cost, lq_error *err)
{
    if (cost <= macros->fuel) {
        macros->fuel -= cost;
        return 0;
    }
    lq_error_set(err, LQ_E_INPUT, "expanding takes too many steps; do macros double at every level?");
    return fail_limit(macros, err);
}

static int enter(lq_macros *macros, lq_macro *macro, size_t tail, lq_error *err)
{
    if (macro->active) {
        const lq_macro *last = macros->frames[macros->depth - 1].macro;
        const lq_macro *blamed = macro->place.line > 0 ? macro : last;
        const lq_macro *other = blamed == macro ? last : macro;

        lq_error_set(err, LQ_E_INPUT, "%.*s refers to itself%s%.*s", LQ_STR_ARG(blamed->name),
                     other == blamed ? "" : " through ", other == blamed ? 0 : (int)other->name.len,
                     other->name.ptr);
        return lq_place_fail(blamed->place, err);
    }
    if (macros->depth == LQ_MACRO_MAX_DEPTH) {
        lq_error_set(err, LQ_E_INPUT, "macros are nested more than %d deep", LQ_MACRO_MAX_DEPTH);
        return fail_limit(macros, err);
    }
    macro->active = true;
    macros->frames[macros->depth].macro = macro;
    macros->frames[macros->depth++].tail = tail;
    return 0;
}

/* Leave the definitions above `depth` whose text ends before the last `tail` bytes. */
static void leave(lq_macros *macros, size_t depth, size_t tail)
{
    while (macros->depth > depth && macros->frames[macros->depth - 1].tail > tail)
        macros->frames[--macros->depth].macro->active = false;
}

static void leave_all(lq_macros *macros, size_t depth)
{
    while (macros->depth > depth)
        macros->frames[--macros->depth].macro->active = false;
}

static int call_function(rewriter *r, const reference *ref, lq_error *err)
{
    lq_macros *macros = r->macros;
    lq_call call = { macros, ref->name, ref->body, &r->result, &r->scratch, false };

    r->scratch.len = 0;
    if (spend(macros, CALL_COST, err) < 0)
        return -1;
    if (ref->function(&call, err) == 0)
        return lq_buf_check(&r->scratch, err);
    if (!call.refused)
        return -1;
    lq_error_add_prefix(err, "$%.*s(%.*s)", LQ_STR_ARG(ref->name), LQ_STR_ARG(ref->body));
    if (macros->depth > 0)
        fail_in(macros->frames[macros->depth - 1].macro, err);
    if (!macros->lenient)
        return -1;
    lq_macros_warn(macros, *macros->lenient, "%s", err->message);
    r->result.len = 0;
    return 0;
}

/* Whether a partial expansion leaves this reference alone. A function that fails may do better later. */
static bool is_kept(rewriter *r, const reference *ref)
{
    lq_macros *macros = r->macros;
    lq_str body = ref->body, name;
    lq_macro *macro;
    lq_error ignored;

    if (r->keep == 0)
        return false;
    macros->drew = 0;
    r->result.len = 0;
    lq_str_cut(&body, ':', &name);

    int rc = ref->function ? call_function(r, ref, &ignored) : lq_macros_find(macros, name, &macro, &ignored);
    bool kept = rc < 0 || (macros->drew & r->keep) != 0;

    r->kept = r->kept || kept;
    return kept;
}

static int value_of(rewriter *r, const reference *ref, size_t tail, lq_str *value, lq_error *err)
{
    lq_str fallback = ref->body, name;
    lq_macro *macro;

    r->result.len = 0;
    if (r->selection == ONLY_DOLLAR) {
        *value = LQ_STR("$");
        return 0;
    }
    if (ref->function) {
        if (call_function(r, ref, err) < 0)
            return -1;
    } else {
        bool has_fallback = lq_str_cut(&fallback, ':', &name);

        if (lq_macros_find(r->macros, name, &macro, err) < 0)
            return -1;
        if (!macro && !has_fallback)
            r->macros->drew |= LQ_DREW_MISSING;
        if (macro && macro->value.len > 0) {
            *value = macro->value;
            return enter(r->macros, macro, tail, err);
        }
        lq_buf_str(&r->result, fallback);
    }
    *value = (lq_str){ r->result.len > 0 ? r->result.data : "", r->result.len };
    return lq_buf_check(&r->result, err);
}

static int replace(rewriter *r, size_t at, const reference *ref, lq_error *err)
{
    lq_buf *out = r->out;
    size_t tail = out->len - at - ref->len;
    lq_str value;

    leave(r->macros, r->base_depth, tail);
    if (value_of(r, ref, tail, &value, err) < 0 ||
        spend(r->macros, REFERENCE_COST + (value.len + tail) / MOVED_BYTES_PER_UNIT, err) < 0)
        return -1;
    if (at - r->start + value.len + tail > LQ_MACRO_MAX_VALUE) {
        lq_error_set(err, LQ_E_INPUT, "the value grows past the limit of %d MiB", LQ_MACRO_MAX_VALUE >> 20);
        return r->selection == ONLY_SELF ? -1 : fail_limit(r->macros, err);
    }
    if (!lq_buf_reserve(out, value.len))
        return lq_fail_memory(err);
    memmove(out->data + at + value.len, out->data + at + ref->len, tail);
    memcpy(out->data + at, value.ptr, value.len);
    out->len = at + value.len + tail;
    return 0;
}

static int rewrite(rewriter *r, selection which, lq_error *err)
{
    lq_buf *out = r->out;
    /* What was decided before `resume` rests on no text after it, so a replacement cannot change it. */
    size_t at = r->start, resume = at, seen = at;
    const char *dollar;

    r->selection = which;
    while (at < out->len && (dollar = memchr(out->data + at, '$', out->len - at))) {
        at = (size_t)(dollar - out->data);

        reference ref = scan((lq_str){ dollar, out->len - at });

        if (spend(r->macros, ref.seen, err) < 0)
            return -1;
        if (at >= seen)
            resume = at;
        if (ref.len > 0 && is_selected(r, &ref) && !is_kept(r, &ref)) {
            if (replace(r, at, &ref, err) < 0)
                return -1;
            at = seen = resume;
        } else {
            seen = at + ref.seen > seen ? at + ref.seen : seen;
            at += ref.skip;
        }
    }
    return 0;
}

static int run(rewriter *r, lq_str text, lq_error *err)
{
    r->start = r->out->len;
    r->base_depth = r->macros->depth;
    lq_buf_str(r->out, text);

    int rc = lq_buf_check(r->out, err);

    if (rc == 0)
        rc = rewrite(r, r->self.ptr ? ONLY_SELF : ALL_BUT_DOLLAR, err);
    if (rc == 0 && !r->self.ptr && r->keep == 0)
        rc = rewrite(r, ONLY_DOLLAR, err);
    leave_all(r->macros, r->base_depth);
    lq_buf_free(&r->result);
    lq_buf_free(&r->scratch);
    return rc;
}

int lq_macros_expand(lq_macros *macros, lq_str text, lq_buf *out, lq_error *err)
{
    return run(&(rewriter){ .macros = macros, .out = out }, text, err);
}

int lq_macros_expand_partly(lq_macros *macros, lq_str text, unsigned keep, lq_buf *out, lq_error *err)
{
    rewriter r = { .macros = macros, .out = out, .keep = keep };

    return run(&r, text, err) < 0 ? -1 : r.kept;
}

int lq_macros_expand_macro(lq_macros *macros, lq_macro *macro, lq_buf *out, lq_error *err)
{
    size_t depth = macros->depth;

    if (enter(macros, macro, 0, err) < 0)
        return -1;

    /* Whoever asked will read the value, perhaps as an expression. */
    int rc = spend(macros, macro->value.len, err) < 0 ? -1 : lq_macros_expand(macros, macro->value, out, err);

    leave_all(macros, depth);
    return rc;
}

int lq_macros_expand_name(lq_macros *macros, lq_str name, lq_buf *out, lq_error *err)
{
    lq_macro *macro;

    if (lq_macros_find(macros, name, &macro, err) < 0)
        return -1;
    if (!macro)
        macros->drew |= LQ_DREW_MISSING;
    return macro ? lq_macros_expand_macro(macros, macro, out, err) : 0;
}

int lq_macros_expand_self(lq_macros *macros, lq_str name, lq_str text, lq_buf *out, lq_error *err)
{
    rewriter r = { .macros = macros, .out = out, .self = name, .bare_self = name };
    lq_str bare = name, prefix;

    if (lq_str_cut(&bare, '.', &prefix) && prefix.len > 0 && bare.len > 0)
        for (size_t i = 0; i < LQ_COUNT(macros->prefixes); i++)
            if (lq_str_casecmp(prefix, macros->prefixes[i]) == 0)
                r.bare_self = bare;
    return run(&r, text, err);
}
