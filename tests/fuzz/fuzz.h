/* The fuzz targets, and the sandbox in which they run. docs/testing.md says how to run them. */
#ifndef FUZZ_FUZZ_H
#define FUZZ_FUZZ_H

#include "queue/classad.h"

/* The input is not NUL-terminated. The store is new, and is freed afterwards. */
typedef void fuzz_function(lq_str input, lq_store *store);

typedef struct {
    const char *name; /* also of its folder in inputs/ */
    fuzz_function *run;
} fuzz_target;

/* Ends with { 0 }. */
extern const fuzz_target fuzz_targets[];
fuzz_function fuzz_address, fuzz_ads, fuzz_config, fuzz_edits, fuzz_expr, fuzz_format, fuzz_ids, fuzz_journal,
    fuzz_submit, fuzz_wire, fuzz_words;

void fuzz_run(const fuzz_target *target, lq_str input);

/* Aborts, which both the fuzzer and the replay report. */
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *condition);
/* A NUL-terminated copy in the store. */
char *fuzz_text(lq_store *store, lq_str text);
/* Require that a refusal says something. True if `rc` is not one. */
bool fuzz_accepted(int rc, const lq_error *err);

/*
 * Move into a new temporary folder, which is removed at exit, and replace the environment. It holds `item`,
 * `folder/item` and `program`.
 */
void sandbox_open(void);
/* While this is on, files outside that folder, commands, name services and the network are all refused. */
void sandbox_confine(bool on);
/* Write a file there, and return its name. */
const char *sandbox_write(const char *name, lq_str text);

#endif
