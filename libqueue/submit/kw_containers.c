/* The images and services of container and docker jobs. */
#include <openssl/sha.h>

#include "submit/build.h"

enum { LAST_PORT = 65535 };

static bool starts_with(lq_str text, lq_str prefix)
{
    return text.len >= prefix.len && memcmp(text.ptr, prefix.ptr, prefix.len) == 0;
}

static bool starts_with_any(lq_builder *b, lq_str text, lq_str prefixes)
{
    lq_strs list = lq_strs_split(b, prefixes, ",");

    for (size_t i = 0; i < list.count; i++)
        if (starts_with(text, list.items[i]))
            return true;
    return false;
}

static lq_str set_image(lq_builder *b, const char *keyword, const char *attr)
{
    lq_given given = lq_given_for(b, keyword);

    if (!given.text.ptr)
        return given.text;

    lq_str image = lq_unquoted(given.text);

    if (image.len == 0 || starts_with_any(b, image, LQ_STR("instance://,library://,shub://")))
        lq_refuse(b, &given, "HTCondor cannot run the image '%.*s'", LQ_STR_ARG(image));
    lq_set_string(b, attr, image);
    return image;
}

void lq_step_images(lq_builder *b)
{
    static const char *const wishes[] = { [LQ_IMAGE_DOCKER] = "WantDockerImage",
                                          [LQ_IMAGE_SIF] = "WantSIF",
                                          [LQ_IMAGE_FOLDER] = "WantSandboxImage" };
    lq_given about = lq_about(b, "universe");

    if (!b->docker && !b->container)
        return;
    set_image(b, "docker_image", "DockerImage");

    lq_str image = b->container ? set_image(b, "container_image", "ContainerImage") : (lq_str){ 0 };

    if (image.ptr)
        lq_set_bool(b, wishes[lq_image_kind_of(image)], true);
    else if (!lq_job_get(b, "DockerImage") && (b->docker || !lq_job_get(b, "ContainerImage")))
        lq_refuse(b, &about, "the job needs %s", b->docker ? "docker_image" : "container_image");
}

void lq_step_services(lq_builder *b)
{
    if ((!b->docker && !b->container) || !lq_set_keyword(b, "container_service_names"))
        return;

    lq_given about = lq_about(b, "container_service_names");
    lq_strs names = lq_strs_split(b, lq_job_string(b, "ContainerServiceNames"), "," LQ_SPACES);

    for (size_t i = 0; i < names.count; i++) {
        lq_str key = lq_build_format(b, "%.*s_container_port", LQ_STR_ARG(names.items[i]));
        lq_given given = lq_given_key(b, key);
        int64_t port = lq_given_int(b, &given, -1);

        if (port < 0 || port > LAST_PORT)
            lq_refuse(b, &about, "%s must give a port from 0 to %d", key.ptr, LAST_PORT);
        lq_set_int(b, lq_build_format(b, "%.*s_ContainerPort", LQ_STR_ARG(names.items[i])).ptr, port);
    }
}

static bool is_common_by_pattern(lq_builder *b, lq_str image)
{
    lq_given pattern = lq_given_setting(b, "CONTAINER_REGEX_COMMON_BY_DEFAULT");

    if (!pattern.text.ptr)
        return false;
    lq_buf_text(&b->work, "regexp(");
    lq_expr_print_string(&b->work, lq_build_format(b, "^(?:%s)$", pattern.text.ptr));
    lq_buf_char(&b->work, ',');
    lq_expr_print_string(&b->work, image);
    lq_buf_text(&b->work, ") =?= true");
    pattern.text = lq_build_take(b, &b->work);
    return lq_given_bool(b, &pattern, false);
}

/* Jobs share an image through a catalog, which is named after the image's path. */
static void set_catalog(lq_builder *b, lq_str image)
{
    lq_str path = lq_url_scheme(image).ptr ? image : lq_job_path(b, image);
    lq_strs catalogs = lq_strs_split(b, lq_job_string(b, "CommonInputCatalogs"), ",");
    unsigned char sum[SHA256_DIGEST_LENGTH] = { 0 };

    lq_build_have(b, SHA256((const unsigned char *)path.ptr, path.len, sum));

    lq_str name = lq_build_format(b, "container_%02x%02x%02x%02x", sum[0], sum[1], sum[2], sum[3]);

    lq_set_string(b, lq_build_format(b, "_x_catalog_%s", name.ptr).ptr, image);
    if (!lq_strs_has(&catalogs, name, false))
        lq_strs_add(b, &catalogs, name);
    lq_set_string(b, "CommonInputCatalogs", lq_strs_join(b, &catalogs, ", "));
}

static bool is_common(lq_builder *b, lq_str image)
{
    return b->release >= LQ_RELEASE(25, 2) &&
           lq_job_bool(b, "ContainerIsCommon",
                       lq_site_allows(b, "CONTAINER_IMAGES_COMMON_BY_DEFAULT", false) ||
                           is_common_by_pattern(b, image));
}

static void set_source(lq_builder *b, lq_str source)
{
    if (b->release >= LQ_RELEASE(23, 4))
        lq_set_string(b, "ContainerImageSource", source);
}

bool lq_add_image(lq_builder *b, lq_strs *inputs)
{
    lq_str image = lq_given_for(b, "container_image").text, rest = image, scheme;

    if (!lq_job_bool(b, "TransferContainer", true) ||
        starts_with_any(b, image, lq_given_setting(b, "CONTAINER_SHARED_FS").text)) {
        set_source(b, LQ_STR("local"));
        return false;
    }
    if (!image.ptr)
        return false;
    set_source(b, lq_str_cut(&rest, ':', &scheme) ? scheme : LQ_STR("cedar"));
    if (starts_with_any(b, image, LQ_STR("docker://,oras://")))
        return false;
    if (is_common(b, image))
        set_catalog(b, image);
    else
        lq_strs_add(b, inputs, image);
    if (b->release >= LQ_RELEASE(25, 3))
        lq_set_string(b, "ContainerImageFullPath", image);
    image.len -= image.ptr[image.len - 1] == '/';
    lq_set_string(b, "ContainerImage", lq_base_name(image));
    return true;
}
