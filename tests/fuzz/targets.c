#include <stdio.h>
#include <stdlib.h>

#include "fuzz/fuzz.h"

const fuzz_target fuzz_targets[] = {
    { "address", fuzz_address }, { "ads", fuzz_ads },         { "config", fuzz_config },
    { "edits", fuzz_edits },     { "expr", fuzz_expr },       { "format", fuzz_format },
    { "ids", fuzz_ids },         { "journal", fuzz_journal }, { "submit", fuzz_submit },
    { "wire", fuzz_wire },       { "words", fuzz_words },     { 0 },
};

void fuzz_run(const fuzz_target *target, lq_str input)
{
    lq_error err;
    lq_store *store = lq_store_new(&err);

    REQUIRE(store);
    sandbox_confine(true);
    target->run(input, store);
    sandbox_confine(false);
    lq_store_free(store);
}

void fuzz_fail(const char *file, int line, const char *condition)
{
    sandbox_confine(false);
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
    abort();
}

char *fuzz_text(lq_store *store, lq_str text)
{
    char *copy = lq_arena_text(lq_store_arena(store), text);

    REQUIRE(copy);
    return copy;
}

bool fuzz_accepted(int rc, const lq_error *err)
{
    REQUIRE(rc >= 0 || (err->code != 0 && err->message[0] != '\0'));
    return rc >= 0;
}
