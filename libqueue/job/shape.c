#include "job/shape.h"

#include <ctype.h>

#include "job/request.h"

/*
 * Clauses as they print. @ stands for the request and * for its resource, # for the inside of a string and
 * $ for any rest. The first row of a shape is the one that is written.
 */
const lq_clause_row lq_clause_rows[] = {
    { LQ_SHAPE_AMOUNT, "(TARGET.* >= @)" },
    { LQ_SHAPE_DEVICES, "(countMatches(MY.Require*,TARGET.Available*) >= @)" },
    { LQ_SHAPE_PATTERN, "regexp(@,TARGET.*)" },
    { LQ_SHAPE_DISK_IF_OLD,
      "(versionGE(split(TARGET.CondorVersion)[1],\"25.12.0\") || (TARGET.Disk >= RequestDisk))",
      "RequestDisk" },
    { LQ_SHAPE_DISK_USAGE, "(TARGET.Disk >= DiskUsage)", "RequestDisk" },
    { LQ_SHAPE_TOTAL_DISK, "(TARGET.TotalDisk >= DiskUsage)", "RequestDisk" },
    { LQ_SHAPE_VM, "(TARGET.TotalMemory >= MY.JobVMMemory)", "RequestMemory" },
    { LQ_SHAPE_VM, "(TARGET.VM_Memory >= MY.JobVMMemory)", "RequestMemory" },
    { LQ_SHAPE_VM, "TARGET.VM_HardwareVT", "RequestMemory" },
    { LQ_SHAPE_VM, "TARGET.VM_Networking", "RequestMemory" },
    { LQ_SHAPE_VM, "stringListIMember(JobVMNetworkingType,TARGET.VM_Networking_Types,\",\")",
      "RequestMemory" },
    { LQ_SHAPE_PLATFORM, "(TARGET.Arch == \"#\")", .trait = LQ_TRAIT_BINARY, .unless = "Arch" },
    { LQ_SHAPE_PLATFORM, "(TARGET.OpSys == \"#\")", .trait = LQ_TRAIT_NATIVE,
      .unless = "OpSys OpSysAndVer OpSysLongName OpSysShortName OpSysName OpSysLegacy" },
    { LQ_SHAPE_PLATFORM, "TARGET.HasJava", .trait = LQ_TRAIT_JAVA },
    { LQ_SHAPE_PLATFORM, "TARGET.HasDocker", .trait = LQ_TRAIT_DOCKER },
    { LQ_SHAPE_PLATFORM, "StringListMember(My.DockerNetworkType,TARGET.DockerNetworks)",
      .trait = LQ_TRAIT_DOCKER_NETWORK },
    { LQ_SHAPE_PLATFORM, "TARGET.HasContainer", .trait = LQ_TRAIT_CONTAINER },
    { LQ_SHAPE_PLATFORM, "TARGET.HasDockerURL", .trait = LQ_TRAIT_DOCKER_IMAGE },
    { LQ_SHAPE_PLATFORM, "TARGET.HasDockerRepo" },
    { LQ_SHAPE_PLATFORM, "TARGET.HasSIF", .trait = LQ_TRAIT_SIF_IMAGE },
    { LQ_SHAPE_PLATFORM, "TARGET.HasSandboxImage", .trait = LQ_TRAIT_FOLDER_IMAGE },
    { LQ_SHAPE_PLATFORM, "(TARGET.HasVM =?= true)" },
    { LQ_SHAPE_PLATFORM, "(TARGET.VM_Type == MY.JobVMType)" },
    { LQ_SHAPE_PLATFORM, "(TARGET.VM_AvailNum > 0)" },
    { LQ_SHAPE_PLATFORM, "((MY.VM_CkptMac =?= undefined) || $" },
    { LQ_SHAPE_TRANSFER, LQ_SAME_FILE_SYSTEM },
    { LQ_SHAPE_TRANSFER, "(" LQ_SAME_FILE_SYSTEM " || (TARGET.Has$" },
    { LQ_SHAPE_TRANSFER, "(" LQ_HAS_TRANSFER ")" },
    { LQ_SHAPE_TRANSFER, "(" LQ_HAS_TRANSFER " && $" },
    { LQ_SHAPE_TRANSFER, "(" LQ_HAS_PLUGINS "$" },
    { LQ_SHAPE_FEATURE, "TARGET.HasTDP", .trait = LQ_TRAIT_TOOL_DAEMON, .unless = "HasTDP" },
    { LQ_SHAPE_FEATURE, "TARGET.HasEncryptExecuteDirectory", .trait = LQ_TRAIT_ENCRYPTED_FOLDER,
      .unless = "EncryptExecuteDirectory" },
    { LQ_SHAPE_FEATURE, "TARGET.HasMPI", .trait = LQ_TRAIT_MPI, .unless = "HasMPI" },
    { LQ_SHAPE_FEATURE, "TARGET.HasPerFileEncryption", .trait = LQ_TRAIT_ENCRYPTED_FILES,
      .unless = "HasPerFileEncryption" },
    { LQ_SHAPE_FEATURE, "versioncmp(split(TARGET.CondorVersion)[1],\"8.9.7\") >= 0",
      .trait = LQ_TRAIT_NEWER_TRANSFER },
    { LQ_SHAPE_FEATURE, "TARGET.HasCommonFilesTransfer >= 2", .trait = LQ_TRAIT_COMMON_FILES },
    { LQ_SHAPE_FEATURE, "TARGET.HasJobDeferral", .trait = LQ_TRAIT_DEFERRED_ON_SLOT },
    { LQ_SHAPE_FEATURE,
      "(((time() + ScheddInterval) >= (DeferralTime - DeferralPrepTime)) && (time() < (DeferralTime + "
      "DeferralWindow)))",
      .trait = LQ_TRAIT_DEFERRED },
    { LQ_SHAPE_FEATURE, "TARGET.HasSelfCheckpointTransfers", .trait = LQ_TRAIT_CHECKPOINTS,
      .unless = "HasSelfCheckpointTransfers" },
    { LQ_SHAPE_FEATURE, "CUDAVersion <= TARGET.CUDAMaxSupportedVersion", .trait = LQ_TRAIT_CUDA },
    { LQ_SHAPE_FEATURE, "TARGET.OCU =?= true", .trait = LQ_TRAIT_OCU },
    { 0 }
};

static lq_str take_word(lq_str *text)
{
    lq_str word = { text->ptr, 0 };

    while (word.len < text->len && (isalnum((unsigned char)word.ptr[word.len]) || word.ptr[word.len] == '_'))
        word.len++;
    *text = lq_str_from(*text, word.len);
    return word;
}

/* Every * and @ of a clause must be about the same resource. */
static bool agree(lq_str *tag, lq_str found)
{
    if (!tag->ptr)
        *tag = found;
    return lq_str_casecmp(*tag, found) == 0;
}

static bool matches(const char *pattern, lq_str text, lq_str *request)
{
    lq_str tag = { 0 }, found;

    for (; *pattern && *pattern != '$'; pattern++) {
        if (*pattern == '*') {
            if (!agree(&tag, take_word(&text)))
                return false;
        } else if (*pattern == '@') {
            *request = take_word(&text);
            if (!lq_request_tag(*request, &found) || !agree(&tag, found))
                return false;
        } else if (*pattern == '#') {
            while (text.len > 0 && text.ptr[0] != '"')
                text = lq_str_from(text, 1);
        } else if (lq_str_has_caseprefix(text, (lq_str){ pattern, 1 })) {
            text = lq_str_from(text, 1);
        } else {
            return false;
        }
    }
    return *pattern == '$' || text.len == 0;
}

static bool recognise(lq_clause *clause, lq_str text)
{
    for (const lq_clause_row *row = lq_clause_rows; row->text; row++) {
        lq_str request = row->request ? lq_str_of(row->request) : (lq_str){ 0 };

        if (matches(row->text, text, &request)) {
            clause->shape = row->shape;
            return !request.ptr || (clause->request = lq_name_of(request));
        }
    }
    return true;
}

int lq_clauses_recognise(lq_clauses *clauses, lq_error *err)
{
    lq_buf text = { 0 };
    bool ok = true;

    for (size_t i = 0; ok && i < clauses->count; i++) {
        text.len = 0;
        lq_expr_print(&text, clauses->items[i].expr, LQ_SYNTAX_OLD);
        ok = !text.failed && recognise(&clauses->items[i], lq_buf_view(&text));
    }
    lq_buf_free(&text);
    return ok ? 0 : lq_fail_memory(err);
}

static int split_chain(const lq_expr *expr, lq_expr_kind op, lq_clauses *clauses, lq_error *err)
{
    size_t first = clauses->count;

    /* The chain leans left, so its operands are met from the right. */
    for (bool more = true; more;) {
        more = expr->kind == op;
        if (!LQ_PUSH(clauses, ((lq_clause){ .expr = more ? expr->args[1] : expr })))
            return lq_fail_memory(err);
        if (more)
            expr = expr->args[0];
    }
    for (size_t last = clauses->count - 1; first < last; first++, last--) {
        lq_clause swapped = clauses->items[first];

        clauses->items[first] = clauses->items[last];
        clauses->items[last] = swapped;
    }
    return 0;
}

int lq_clauses_inside(const lq_expr *expr, lq_clauses *clauses, lq_error *err)
{
    bool opens = expr->kind == LQ_EXPR_PARENS || expr->kind == LQ_EXPR_TERNARY ||
                 (expr->kind == LQ_EXPR_CALL && strcasecmp(expr->name->text, "ifThenElse") == 0);

    if (expr->kind == LQ_EXPR_AND || expr->kind == LQ_EXPR_OR)
        return split_chain(expr, expr->kind, clauses, err);
    for (size_t i = 0; opens && i < expr->count; i++)
        if (!LQ_PUSH(clauses, ((lq_clause){ .expr = expr->args[i] })))
            return lq_fail_memory(err);
    return 0;
}

int lq_clause_order(const lq_clause *a, const lq_clause *b)
{
    lq_str tag_a = lq_request_resource(a->request), tag_b = lq_request_resource(b->request);
    int order = (int)lq_resource_of(tag_a) - (int)lq_resource_of(tag_b);

    return order != 0 ? order : lq_str_casecmp(tag_a, tag_b);
}

void lq_shape_print(lq_buf *out, lq_shape shape, const lq_name *request)
{
    const lq_clause_row *row = lq_clause_rows;

    while (row->shape != shape)
        row++;
    for (const char *c = row->text; *c; c++) {
        if (*c == '*')
            lq_buf_str(out, lq_request_resource(request));
        else if (*c == '@')
            lq_buf_str(out, lq_name_str(request));
        else
            lq_buf_char(out, *c);
    }
}
