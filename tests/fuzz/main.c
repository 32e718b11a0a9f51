/* libFuzzer's way in. $HTQ_FUZZ_TARGET names the target. */
#include <stdlib.h>

#include "fuzz/fuzz.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const fuzz_target *target = fuzz_targets;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    const char *name = getenv("HTQ_FUZZ_TARGET");

    (void)argc;
    (void)argv;
    while (name && target->name && strcmp(target->name, name) != 0)
        target++;
    REQUIRE(name && target->name);
    sandbox_open();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_run(target, (lq_str){ (const char *)data, size });
    return 0;
}
