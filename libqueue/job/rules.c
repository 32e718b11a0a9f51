#include "job/rules.h"

#include <stdlib.h>

#include "job/request.h"

static const lq_value *literal_of(const lq_expr *expr, lq_type type)
{
    expr = expr ? lq_expr_unwrap(expr) : NULL;
    return expr && expr->kind == LQ_EXPR_LITERAL && expr->literal.type == type ? &expr->literal : NULL;
}

bool lq_universe_is(lq_view *view, lq_universe universe)
{
    const lq_value *value = literal_of(lq_view_find(view, "JobUniverse"), LQ_INT);

    return value && value->integer == universe;
}

bool lq_has_generated_clauses(lq_view *view)
{
    if (!lq_universe_is(view, LQ_UNIVERSE_GRID))
        return true;

    const lq_value *resource = literal_of(lq_view_find(view, "GridResource"), LQ_STRING);

    return resource && lq_str_has_caseprefix(resource->string, LQ_STR("condor "));
}

/* Submit does not evaluate the basic requests: any formula gets a clause. */
static bool exceeds(const lq_expr *expr, int64_t floor)
{
    const lq_value *integer = literal_of(expr, LQ_INT), *real = literal_of(expr, LQ_REAL),
                   *boolean = literal_of(expr, LQ_BOOL);

    if (integer)
        return integer->integer > floor;
    if (real)
        return real->real > (double)floor;
    return boolean ? boolean->boolean > floor : expr != NULL;
}

int lq_release_of(const char *version)
{
    char *rest;
    long major = strtol(version + strcspn(version, "0123456789"), &rest, 10);
    long minor = *rest == '.' ? strtol(rest + 1, NULL, 10) : 0;

    return major < 1000 && minor >= 0 && minor < 100 ? (int)LQ_RELEASE(major, minor) : 0;
}

static bool submitted_since(lq_view *view, int release)
{
    const lq_value *version = literal_of(lq_view_find(view, "SubmitVersion"), LQ_STRING);

    return version && lq_release_of(version->string.ptr) >= release;
}

static lq_shape disk_shape(lq_view *view, const lq_expr *request, bool mentioned, lq_shape present)
{
    bool vm = lq_universe_is(view, LQ_UNIVERSE_VM);

    if (mentioned && present != LQ_SHAPE_DISK_IF_OLD)
        return request && !vm ? LQ_SHAPE_AMOUNT : LQ_SHAPE_NONE;
    if (!request)
        return vm ? LQ_SHAPE_TOTAL_DISK : LQ_SHAPE_DISK_USAGE;
    if (!exceeds(request, 0))
        return LQ_SHAPE_NONE;
    if (present == LQ_SHAPE_AMOUNT || present == LQ_SHAPE_DISK_IF_OLD)
        return present;
    return lq_universe_is(view, LQ_UNIVERSE_VANILLA) && submitted_since(view, LQ_RELEASE(25, 12))
               ? LQ_SHAPE_DISK_IF_OLD
               : LQ_SHAPE_AMOUNT;
}

static lq_shape other_shape(lq_view *view, const lq_expr *request, lq_str tag)
{
    lq_value value = lq_view_eval(view, request);

    if (value.type == LQ_STRING)
        return value.string.len > 0 ? LQ_SHAPE_PATTERN : LQ_SHAPE_NONE;
    if (value.type == LQ_UNDEFINED || (value.type == LQ_INT && value.integer > 0) ||
        (value.type == LQ_REAL && value.real > 0))
        return lq_view_get(view, lq_view_name(view, "Require", tag)) ? LQ_SHAPE_DEVICES : LQ_SHAPE_AMOUNT;
    return LQ_SHAPE_NONE;
}

lq_shape lq_shape_wanted(lq_view *view, const lq_name *request, bool mentioned, lq_shape present)
{
    const lq_expr *expr = lq_view_get(view, request);
    lq_str tag = lq_request_resource(request);
    /* A clause that is there shows that the mention is a transform's, which submit never saw. */
    bool suppressed = mentioned && present == LQ_SHAPE_NONE;

    switch (lq_resource_of(tag)) {
    case LQ_DISK:
        return disk_shape(view, expr, mentioned, present);
    case LQ_MEMORY:
        return exceeds(expr, 1) && !lq_universe_is(view, LQ_UNIVERSE_VM) ? LQ_SHAPE_AMOUNT : LQ_SHAPE_NONE;
    case LQ_CPUS:
        return exceeds(expr, 1) && !suppressed && !lq_universe_is(view, LQ_UNIVERSE_GRID) ? LQ_SHAPE_AMOUNT
                                                                                          : LQ_SHAPE_NONE;
    default:
        return expr && !suppressed ? other_shape(view, expr, tag) : LQ_SHAPE_NONE;
    }
}
