#include "support/unit.h"

#include <stdlib.h>

#include "queue/job.h"
#include "support/ads.h"

#define PLATFORM "(TARGET.Arch == \"X86_64\") && (TARGET.OpSys == \"LINUX\")"
#define MEMORY "(TARGET.Memory >= RequestMemory)"
#define GPUS "(TARGET.GPUs >= RequestGPUs)"
#define TRANSFER "(TARGET.HasFileTransfer)"
#define PLAIN PLATFORM " && " MEMORY " && " TRANSFER
#define WITH_GPUS PLATFORM " && " MEMORY " && " GPUS " && " TRANSFER

static void sizes_are_whole_numbers_of_the_unit(void **state)
{
    static const char *const cases[][3] = {
        { "RequestMemory", "4GB", "4096" },
        { "requestmemory", " 1.5 g ", "1536" },
        { "RequestMemory", "100K", "1" },
        { "RequestMemory", ".5GiB", "512" },
        { "RequestMemory", "\"4GB\"", "4096" },
        { "RequestMemory", "1.0009G", "1024" },
        { "request_memory", "2.5", "3" },
        { "RequestMemory", "2.5", "" },
        { "RequestDisk", "900T", "966367641600" },
        { "GPUsMinMemory", "16gb", "16384" },
        { "RequestMemory", "4096B", "" },
        { "RequestMemory", "2*1G", "" },
        { "RequestMemory", "1,5G", "" },
        { "RequestMemory", "1.2.3G", "" },
        { "RequestMemory", "-4G", "" },
        { "RequestMemory", "G", "" },
        { "RequestMemory", "\"\"", "" },
        { "RequestMemory", "99999999999999T", "" },
        { "RequestMemory", "99999999999999999999999K", "" },
        { "RequestCpus", "4G", "" },
        { "RequestCpus", "\"4\"", "4" },
        { "request_gpus", "\"4a\"", "" },
        { "GPUsMinRuntime", "12.1", "12010" },
        { "GPUsMinRuntime", "12010", "" },
    };

    (void)state;
    for (size_t i = 0; i < LQ_COUNT(cases); i++) {
        lq_buf number = { 0 };

        lq_request_number(lq_str_of(cases[i][0]), lq_str_of(cases[i][1]), &number);
        assert_string_equal(lq_buf_cstr(&number), cases[i][2]);
        lq_buf_free(&number);
    }
}

static void slips_are_told_from_other_resources(void **state)
{
    static const char *const cases[][2] = {
        { "RequestMemroy", "RequestMemory" },
        { "Requestmem", "RequestMemory" },
        { "RequestMemery", "RequestMemory" },
        { "RequestCpu", "RequestCpus" },
        { "RequestCups", "RequestCpus" },
        { "Requestgpu", "RequestGPUs" },
        { "RequestDisks", "RequestDisk" },
        { "Requestgpu_memory", "GPUsMinMemory" },
        { "requestMEMORY", "" },
        { "RequestTPUs", "" },
        { "RequestMatlab", "" },
        { "RequestDB", "" },
        { "RequestVirtualMemory", "" },
    };

    (void)state;
    for (size_t i = 0; i < LQ_COUNT(cases); i++) {
        const char *meant = lq_request_near_miss(lq_str_of(cases[i][0]));

        assert_string_equal(meant ? meant : "", cases[i][1]);
    }
}

static lq_derivation after_gpu_request(lq_store *store, const char *lines)
{
    lq_buf text = { 0 };
    lq_names edited = { 0 };
    lq_derivation derivation;
    lq_error err;

    lq_buf_printf(&text, "RequestMemory = 128\nRequestGPUs = 1\n%s", lines);
    assert_int_equal(lq_names_add(&edited, LQ_STR("RequestGPUs"), &err), 0);
    assert_int_equal(lq_rederive(store, ad_of(store, lq_buf_cstr(&text)), &edited, &derivation, &err), 0);
    lq_buf_free(&text);
    free(edited.items);
    return derivation;
}

static void the_block_is_found_by_position(void **state)
{
    static const char *const cases[][2] = {
        { "Requirements = " PLAIN, WITH_GPUS },
        { "Requirements = " WITH_GPUS, "" },
        { "Requirements = " PLAIN " && " PLATFORM " && " MEMORY, WITH_GPUS " && " PLATFORM " && " MEMORY },
        { "Requirements = (" PLAIN ") && " MEMORY, "(" WITH_GPUS ") && " MEMORY },
        { "Requirements = (" PLAIN ") && " MEMORY " && " TRANSFER,
          "(" PLAIN ") && " MEMORY " && " GPUS " && " TRANSFER },
        { "Requirements = (" PLATFORM " && " MEMORY ") && " MEMORY,
          "(" PLATFORM " && " MEMORY ") && " MEMORY " && " GPUS },
        { "Requirements = (" PLATFORM " && " GPUS ") && (TARGET.OpSys == \"LINUX\")", "" },
        { "Requirements = A && (B) && " TRANSFER " && " PLATFORM,
          "A && (B) && " TRANSFER " && " PLATFORM " && " GPUS },
        { "Requirements = A || ((" PLAIN ") && B)", "A || ((" WITH_GPUS ") && B)" },
        { "Requirements = MY.Moved && B\nMoved = " PLAIN, WITH_GPUS },
        { "Requirements = TARGET.Moved && B\nMoved = " PLAIN, "" },
        { "Requirements = (" PLAIN ") || (" PLAIN ")", "" },
        { "Requirements = A && B\nA = B && Requirements\nB = A", "" },
        { "Requirements = 1 +", "" },
        { "Other = 1", "" },
        { "JobUniverse = 9\nGridResource = \"batch slurm\"\nRequirements = (" PLAIN ")", "" },
    };

    for (size_t i = 0; i < LQ_COUNT(cases); i++) {
        lq_derivation derivation = after_gpu_request(*state, cases[i][0]);
        const lq_attr *value = derivation.requirements.value;

        assert_string_equal(value ? lq_attr_text(value).ptr : "", cases[i][1]);
        assert_false(derivation.guessed);
        lq_derivation_free(&derivation);
    }
}

static void a_very_long_clause_of_the_user_is_kept(void **state)
{
    lq_buf head = { 0 }, text = { 0 };

    for (int i = 0; i < 5000; i++)
        lq_buf_printf(&head, "%sMachine != \"m%d\"", i > 0 ? " && " : "", i);
    lq_buf_printf(&text, "Requirements = (%s) && " PLAIN, lq_buf_cstr(&head));

    lq_derivation derivation = after_gpu_request(*state, lq_buf_cstr(&text));

    text.len = 0;
    lq_buf_printf(&text, "(%s) && " WITH_GPUS, lq_buf_cstr(&head));
    assert_string_equal(lq_attr_text(derivation.requirements.value).ptr, lq_buf_cstr(&text));
    lq_derivation_free(&derivation);
    lq_buf_free(&head);
    lq_buf_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_are_whole_numbers_of_the_unit),
        cmocka_unit_test(slips_are_told_from_other_resources),
        cmocka_unit_test(the_block_is_found_by_position),
        cmocka_unit_test(a_very_long_clause_of_the_user_is_kept),
    };

    return cmocka_run_group_tests(tests, open_store, close_store);
}
