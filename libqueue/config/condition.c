/* What may follow `if`: a boolean, a number, `defined NAME` or `version >= X.Y.Z`, each with or without `!`.
 */
#include <ctype.h>
#include <stdlib.h>

#include "config/builtin.h"

enum { VERSION_PARTS = 3, MAX_VERSION_DIGITS = 6 };

static bool parse_boolean(lq_str word, bool *value)
{
    *value = lq_is_word(word, "true") || lq_is_word(word, "yes") || lq_is_word(word, "t");
    return *value || lq_is_word(word, "false") || lq_is_word(word, "no") || lq_is_word(word, "f");
}

/* Only white space and a NUL may follow `word`. */
static bool parse_number(lq_str word, bool *value)
{
    char *end;

    *value = strtod(word.ptr, &end) != 0;
    return word.len > 0 && end == word.ptr + word.len && strspn(word.ptr, "0123456789.eE+-") == word.len;
}

/* How many parts the text starts with. */
static size_t parse_version(lq_str *text, int parts[VERSION_PARTS])
{
    size_t count = 0;

    for (size_t at = 0; count < VERSION_PARTS; at = 1) {
        size_t first = at;

        for (parts[count] = 0;
             at < text->len && at - first < MAX_VERSION_DIGITS && isdigit((unsigned char)text->ptr[at]); at++)
            parts[count] = parts[count] * 10 + (text->ptr[at] - '0');
        if (at == first)
            break;
        count++;
        *text = lq_str_from(*text, at);
        if (text->len == 0 || text->ptr[0] != '.')
            break;
    }
    return count;
}

/* Parts that the condition leaves out are not compared. */
static int compare_version(lq_reader *reader, lq_str text, int *order, lq_error *err)
{
    int wanted[VERSION_PARTS] = { 0 }, ours[VERSION_PARTS] = { 0 };
    lq_macro *version;

    text = lq_str_from(text, lq_str_has_caseprefix(text, LQ_STR("v")));

    size_t count = parse_version(&text, wanted);

    if (count < 2 || (text.len > 0 && text.ptr[0] != '.'))
        return lq_fail(err, LQ_E_INPUT, "a version is written as 24.0 or 24.0.1");
    if (lq_macros_find(reader->macros, LQ_STR("CONDOR_VERSION"), &version, err) < 0)
        return -1;
    text = reader->version ? lq_str_of(reader->version) : version ? version->value : LQ_STR("");
    if (parse_version(&text, ours) < 2)
        return lq_fail(err, LQ_E_INPUT, "CONDOR_VERSION is not a version");
    *order = 0;
    for (size_t i = 0; i < count && *order == 0; i++)
        *order = ours[i] - wanted[i];
    return 0;
}

static int test_version(lq_reader *reader, lq_str text, bool *holds, lq_error *err)
{
    static const struct {
        const char *sign;
        bool if_less, if_equal, if_greater;
    } comparisons[] = {
        { "<=", true, true, false }, { ">=", false, true, true }, { "==", false, true, false },
        { "!=", true, false, true }, { "<", true, false, false }, { ">", false, false, true },
        { "=", false, true, false },
    };

    for (size_t i = 0; i < LQ_COUNT(comparisons); i++) {
        lq_str sign = lq_str_of(comparisons[i].sign);
        int order;

        if (!lq_str_has_caseprefix(text, sign))
            continue;
        if (compare_version(reader, lq_str_trim(lq_str_from(text, sign.len)), &order, err) < 0)
            return -1;
        *holds = order < 0   ? comparisons[i].if_less
                 : order > 0 ? comparisons[i].if_greater
                             : comparisons[i].if_equal;
        return 0;
    }
    return lq_fail(err, LQ_E_INPUT, "a comparison such as >= must follow 'version'");
}

/* `defined $(NAME)` leaves a value here, so a boolean or a number counts as defined. */
static int test_defined(lq_reader *reader, lq_str text, bool *holds, lq_error *err)
{
    lq_str rest = text, category;
    lq_macro *macro;
    bool ignored;

    if (lq_is_word(lq_cut_word(&rest, ""), "use") && rest.len > 0) {
        lq_str_cut(&rest, ':', &category);
        *holds = lq_template_exists(lq_str_trim(category), lq_str_trim(rest));
        return 0;
    }
    *holds = parse_number(text, &ignored);
    if (*holds)
        return 0;
    if (lq_macro_name_span(text) < text.len)
        return lq_fail(err, LQ_E_INPUT, "a single name must follow 'defined'");
    if (lq_macros_find(reader->macros, text, &macro, err) < 0)
        return -1;
    *holds = macro ? macro->value.len > 0 : parse_boolean(text, &ignored);
    if (!macro && !*holds)
        reader->macros->drew |= LQ_DREW_MISSING;
    return 0;
}

static int test(lq_reader *reader, lq_str text, bool *holds, lq_error *err)
{
    lq_str rest = text, word = lq_cut_word(&rest, "<>=!");

    *holds = false;
    if (text.len == 0 || parse_boolean(text, holds) || parse_number(text, holds))
        return 0;
    if (lq_is_word(word, "version"))
        return test_version(reader, rest, holds, err);
    if (lq_is_word(word, "defined"))
        return test_defined(reader, rest, holds, err);
    return lq_fail(err, LQ_E_INPUT,
                   "give a boolean, a number, 'defined' or 'version'; for an expression, define NAME as it "
                   "and test $INT(NAME)");
}

int lq_reader_test(lq_reader *reader, lq_str condition, bool *holds, lq_error *err)
{
    lq_buf expanded = { 0 };

    if (condition.len == 0)
        return lq_fail(err, LQ_E_INPUT, "the condition is missing");

    int rc = lq_macros_expand(reader->macros, condition, &expanded, err);

    if (rc == 0) {
        lq_str text = lq_str_trim(lq_str_of(lq_buf_cstr(&expanded)));
        bool negated = text.ptr[0] == '!';

        if (test(reader, lq_str_trim(lq_str_from(text, negated)), holds, err) < 0)
            rc = lq_fail_prefix(err, "'%.*s' is not a valid condition", LQ_STR_ARG(text));
        else
            *holds = *holds != negated;
    }
    lq_buf_free(&expanded);
    return rc;
}
