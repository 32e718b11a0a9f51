#include "job/generate.h"

#include <stdlib.h>

#include "job/request.h"

typedef struct {
    lq_view *view;
    const lq_recipe *recipe;
    lq_names mentions; /* of the head */
    lq_buf *out;
    bool continues; /* an expression that is not in `out` */
} writer;

lq_image_kind lq_image_kind_of(lq_str image)
{
    image = lq_str_trim(image);
    if (image.len >= 7 && memcmp(image.ptr, "docker:", 7) == 0)
        return LQ_IMAGE_DOCKER;
    return image.len >= 4 && memcmp(image.ptr + image.len - 4, ".sif", 4) == 0 ? LQ_IMAGE_SIF
                                                                               : LQ_IMAGE_FOLDER;
}

typedef struct {
    const char *name, *others;
} choice;

static const char *choice_of(lq_str text, const choice *choices, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (lq_is_word(text, choices[i].name) || lq_list_has(lq_str_of(choices[i].others), text))
            return choices[i].name;
    return NULL;
}

const char *lq_transfer_mode_of(lq_str text)
{
    static const choice modes[] = { { "YES", "true always" },
                                    { "NO", "false never" },
                                    { "IF_NEEDED", "auto" } };

    return choice_of(text, modes, LQ_COUNT(modes));
}

const char *lq_transfer_time_of(lq_str text)
{
    static const choice times[] = { { "ON_EXIT", "OnExit" },
                                    { "ON_EXIT_OR_EVICT", "always" },
                                    { "ON_SUCCESS", "OnSuccess" },
                                    { "NONE", "null" } };

    return choice_of(text, times, LQ_COUNT(times));
}

static bool is_choice(const char *chosen, const char *name)
{
    return chosen && strcmp(chosen, name) == 0;
}

static lq_value value_of(const writer *w, const char *name)
{
    const lq_expr *expr = lq_view_find(w->view, name);

    if (!expr)
        return (lq_value){ LQ_UNDEFINED };
    return expr->kind == LQ_EXPR_LITERAL ? expr->literal : lq_view_eval(w->view, expr);
}

static bool is_true(const writer *w, const char *name)
{
    lq_value value = value_of(w, name);

    return lq_value_is_true(&value);
}

static lq_str string_of(const writer *w, const char *name)
{
    lq_value value = value_of(w, name);

    return value.type == LQ_STRING ? value.string : (lq_str){ 0 };
}

static bool is_in(const writer *w, lq_universe universe)
{
    return lq_universe_is(w->view, universe);
}

static bool mentions(const writer *w, const char *names)
{
    for (size_t i = 0; names && i < w->mentions.count; i++)
        if (lq_list_has(lq_str_of(names), lq_name_str(w->mentions.items[i])))
            return true;
    return false;
}

static bool has_image(const writer *w, lq_image_kind kind)
{
    if (!w->recipe->container)
        return false;
    if (lq_view_find(w->view, "DockerImage"))
        return kind == LQ_IMAGE_DOCKER;

    lq_str image = string_of(w, "ContainerImage");

    return image.ptr && lq_image_kind_of(image) == kind;
}

static bool has_own_network(const writer *w)
{
    lq_str type = string_of(w, "DockerNetworkType");

    return type.len > 0 && !lq_list_has(LQ_STR("host none nat"), type);
}

static bool encrypts_files(const writer *w)
{
    return lq_view_find(w->view, "EncryptInputFiles") || lq_view_find(w->view, "EncryptOutputFiles") ||
           lq_view_find(w->view, "DontEncryptInputFiles") || lq_view_find(w->view, "DontEncryptOutputFiles");
}

static bool has_trait(const writer *w, lq_trait trait)
{
    const lq_recipe *r = w->recipe;

    switch (trait) {
    case LQ_TRAIT_NONE:
        break;
    case LQ_TRAIT_BINARY:
        return !is_in(w, LQ_UNIVERSE_JAVA);
    case LQ_TRAIT_NATIVE:
        return !r->docker && !r->container && !is_in(w, LQ_UNIVERSE_JAVA);
    case LQ_TRAIT_JAVA:
        return is_in(w, LQ_UNIVERSE_JAVA);
    case LQ_TRAIT_DOCKER:
        return r->docker;
    case LQ_TRAIT_DOCKER_NETWORK:
        return r->docker && has_own_network(w);
    case LQ_TRAIT_CONTAINER:
        return r->container;
    case LQ_TRAIT_DOCKER_IMAGE:
        return has_image(w, LQ_IMAGE_DOCKER);
    case LQ_TRAIT_SIF_IMAGE:
        return has_image(w, LQ_IMAGE_SIF);
    case LQ_TRAIT_FOLDER_IMAGE:
        return has_image(w, LQ_IMAGE_FOLDER);
    case LQ_TRAIT_TOOL_DAEMON:
        return lq_view_find(w->view, "ToolDaemonCmd") != NULL;
    case LQ_TRAIT_ENCRYPTED_FOLDER:
        return is_true(w, "EncryptExecuteDirectory");
    case LQ_TRAIT_MPI:
        return r->release < LQ_RELEASE(24, 2) && is_in(w, LQ_UNIVERSE_MPI);
    case LQ_TRAIT_ENCRYPTED_FILES:
        return encrypts_files(w);
    case LQ_TRAIT_NEWER_TRANSFER:
        return string_of(w, "TransferCheckpoint").ptr || is_true(w, "PreserveRelativePaths") ||
               is_choice(lq_transfer_time_of(string_of(w, "WhenToTransferOutput")), "ON_SUCCESS");
    case LQ_TRAIT_COMMON_FILES:
        return r->release >= LQ_RELEASE(25, 4) && is_true(w, "RequireCommonFilesTransfer");
    case LQ_TRAIT_DEFERRED_ON_SLOT:
        return r->deferred && !is_in(w, LQ_UNIVERSE_LOCAL);
    case LQ_TRAIT_DEFERRED:
        return r->deferred;
    case LQ_TRAIT_CHECKPOINTS:
        return is_true(w, "WantFTOnCheckpoint");
    case LQ_TRAIT_CUDA:
        return r->cuda;
    case LQ_TRAIT_OCU:
        return r->release >= LQ_RELEASE(25, 6) && is_true(w, "OCUWanted");
    }
    return false;
}

static void begin_clause(const writer *w)
{
    lq_buf_text(w->out, w->continues || w->out->len > 0 ? " && " : "");
}

/* The clauses of these traits, which are in the table's order. */
static void write_traits(const writer *w, lq_trait first, lq_trait last)
{
    for (const lq_clause_row *row = lq_clause_rows; row->text; row++) {
        if (row->trait < first || row->trait > last || mentions(w, row->unless) || !has_trait(w, row->trait))
            continue;

        const char *mark = strchrnul(row->text, '#');

        begin_clause(w);
        lq_buf_add(w->out, row->text, (size_t)(mark - row->text));
        if (*mark) {
            lq_buf_str(w->out, row->trait == LQ_TRAIT_BINARY ? w->recipe->arch : w->recipe->opsys);
            lq_buf_text(w->out, mark + 1);
        }
    }
}

static void write_request(const writer *w, const lq_name *request)
{
    const lq_name *resource = request ? lq_name_of(lq_request_resource(request)) : NULL;

    if (!resource) {
        w->view->failed = true;
        return;
    }

    lq_shape shape = lq_shape_wanted(w->view, request, lq_names_has(&w->mentions, resource), LQ_SHAPE_NONE);

    if (shape != LQ_SHAPE_NONE) {
        begin_clause(w);
        lq_shape_print(w->out, shape, request);
    }
}

static void write_requests(const writer *w)
{
    const lq_ad *ad = w->view->ad;
    lq_str tag;

    write_request(w, lq_name_of(LQ_STR("RequestDisk")));
    write_request(w, lq_name_of(LQ_STR("RequestMemory")));
    write_request(w, lq_name_of(LQ_STR("RequestCpus")));
    for (size_t i = 0; i < lq_ad_count(ad); i++) {
        const lq_name *name = lq_ad_name_at(ad, i);

        if (lq_request_tag(lq_name_str(name), &tag) && !lq_request_is_basic(tag) &&
            (w->recipe->custom_resources || lq_is_gpus(tag)))
            write_request(w, name);
    }
}

/* True if it tests for file transfer. */
static bool write_transfer(const writer *w)
{
    lq_str text = string_of(w, "ShouldTransferFiles"), rest = w->recipe->schemes, scheme;
    const char *mode = text.ptr ? lq_transfer_mode_of(text) : "IF_NEEDED";
    bool shares = mode && !is_choice(mode, "YES") && !mentions(w, "FileSystemDomain");

    if (is_in(w, LQ_UNIVERSE_GRID) || is_in(w, LQ_UNIVERSE_LOCAL) || is_in(w, LQ_UNIVERSE_SCHEDULER))
        return false;
    if (is_choice(mode, "NO")) {
        lq_buf_text(w->out, shares ? " && " LQ_SAME_FILE_SYSTEM : "");
        return false;
    }
    if (mentions(w, "HasFileTransfer HasJobTransferPlugins"))
        return false;
    lq_buf_text(w->out, shares ? " && (" LQ_SAME_FILE_SYSTEM " || (" : " && (");
    lq_buf_text(w->out, string_of(w, "TransferPlugins").len > 0 ? LQ_HAS_PLUGINS : LQ_HAS_TRANSFER);
    write_traits(w, LQ_TRAIT_ENCRYPTED_FILES, LQ_TRAIT_COMMON_FILES);
    while (!mentions(w, "HasFileTransferPluginMethods") && lq_str_next_item(&rest, ",", &scheme))
        lq_buf_printf(w->out, " && stringListIMember(\"%.*s\",TARGET.HasFileTransferPluginMethods)",
                      LQ_STR_ARG(scheme));
    lq_buf_text(w->out, shares ? "))" : ")");
    return true;
}

static bool write_tail(const writer *w)
{
    write_traits(w, LQ_TRAIT_TOOL_DAEMON, LQ_TRAIT_MPI);

    bool transfers = write_transfer(w);

    write_traits(w, LQ_TRAIT_DEFERRED_ON_SLOT, LQ_TRAIT_OCU);
    return transfers;
}

int lq_requirements_generate(lq_view *view, const lq_recipe *recipe, lq_buf *out, bool *needs_plugins,
                             lq_error *err)
{
    writer w = { .view = view, .recipe = recipe, .out = out };
    int rc = 0;

    if (recipe->head.len > 0) {
        /* As an attribute, so that the store parses it once for all jobs. */
        const lq_attr *head = lq_attr_from_text(view->store, LQ_STR("Head"), recipe->head, err);
        const lq_expr *expr = head ? lq_attr_expr(head, err) : NULL;

        rc = expr ? lq_expr_refs(expr, LQ_REF_ANY, &w.mentions, err) : -1;
    }
    if (rc == 0) {
        lq_buf_str(out, recipe->head);
        write_traits(&w, LQ_TRAIT_BINARY, LQ_TRAIT_FOLDER_IMAGE);
        write_requests(&w);
        *needs_plugins = write_tail(&w) && recipe->schemes.len > 0;
    }
    free(w.mentions.items);
    return rc;
}

void lq_platform_clauses(lq_view *view, const lq_names *mentions, const char *arch, const char *opsys,
                         lq_buf *out)
{
    lq_recipe recipe = { .arch = lq_str_of(arch), .opsys = lq_str_of(opsys) };
    writer w = { view, &recipe, *mentions, out, true };

    recipe.docker = is_true(&w, "WantDocker");
    recipe.container = is_true(&w, "WantContainer");
    write_traits(&w, LQ_TRAIT_BINARY, LQ_TRAIT_FOLDER_IMAGE);
}

void lq_tail_clauses(lq_view *view, const lq_names *mentions, lq_buf *out)
{
    lq_recipe recipe = { .deferred = lq_view_find(view, "DeferralPrepTime") != NULL,
                         .cuda = lq_view_find(view, "CUDAVersion") != NULL };
    writer w = { view, &recipe, *mentions, out, true };
    lq_str version = string_of(&w, "CondorVersion");

    recipe.release = version.ptr ? lq_release_of(version.ptr) : 0;
    recipe.schemes = string_of(&w, "WantTransferPluginMethods");
    write_tail(&w);
}
