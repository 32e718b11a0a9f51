/* What grid jobs need beyond their plain keywords: a known type, and for clouds keys, tags and parameters. */
#include <ctype.h>

#include "submit/build.h"

static const struct type {
    const char *names;
    const char *needs; /* keywords; only clouds have any */
} types[] = {
    { "condor batch arc blah pbs sge lsf nqs naregi" },
    { "ec2", "ec2_access_key_id ec2_secret_access_key ec2_ami_id" },
    { "gce", "gce_image gce_machine_type" },
    { "azure", "azure_image azure_location azure_size azure_admin_username azure_admin_key" },
};

lq_str lq_grid_type(lq_builder *b)
{
    lq_str resource = b->universe == LQ_UNIVERSE_GRID ? lq_job_string(b, "GridResource") : (lq_str){ 0 };
    lq_str type = LQ_STR("");

    if (resource.ptr)
        lq_str_cut(&resource, ' ', &type);
    return type;
}

static const struct type *type_of(lq_builder *b)
{
    lq_str name = lq_grid_type(b);

    for (size_t i = 0; name.len > 0 && i < LQ_COUNT(types); i++)
        if (lq_list_has(lq_str_of(types[i].names), name))
            return &types[i];
    return NULL;
}

bool lq_is_cloud_job(lq_builder *b)
{
    const struct type *type = type_of(b);

    return type && type->needs;
}

static void set_key(lq_builder *b, const char *keyword, const char *general, const char *attr)
{
    static const char role[] = "FROM INSTANCE";
    lq_given given = lq_given_for(b, keyword);

    if (!given.text.ptr)
        given = lq_given_for(b, general);
    if (lq_is_word(given.text, role)) {
        lq_set_string(b, "EC2AccessKeyId", lq_str_of(role));
        lq_set_string(b, "EC2SecretAccessKey", lq_str_of(role));
    } else {
        lq_set_given(b, attr, LQ_FORM_INPUT, &given);
    }
}

static void put_ec2_choices(lq_builder *b)
{
    lq_given file = lq_given_for(b, "ec2_keypair_file"), profile = lq_given_for(b, "ec2_iam_profile_name"),
             volumes = lq_given_for(b, "ec2_ebs_volumes");
    lq_strs list = lq_strs_split(b, volumes.text, ",");

    if (file.text.ptr && lq_job_get(b, "EC2KeyPair"))
        lq_warn(b, &file, "ignored, since the job has ec2_keypair");
    else
        lq_set_given(b, "EC2KeyPairFile", LQ_FORM_PATH, &file);
    /* The manual makes these two alternatives, but condor_submit keeps the name only beside the ARN. */
    if (profile.text.ptr && !lq_job_get(b, "EC2IamProfileArn"))
        lq_warn(b, &profile, "ignored, as condor_submit ignores it without ec2_iam_profile_arn");
    else
        lq_set_given(b, "EC2IamProfileName", LQ_FORM_TEXT, &profile);
    for (size_t i = 0; i < list.count; i++)
        if (lq_strs_split(b, list.items[i], ":").count != 2)
            lq_refuse(b, &volumes, "'%.*s' is not of the form VOLUME:DEVICE", LQ_STR_ARG(list.items[i]));
    if (list.count > 0 && !lq_job_get(b, "EC2AvailabilityZone"))
        lq_refuse(b, &volumes, "it needs ec2_availability_zone");
}

/* Lines PREFIX_NAME, with a list that gives the names' true spellings. */
typedef struct {
    const char *list_keyword, *list_attr, *separator;
    const char *prefix, *attr_prefix;
} family;

static bool names_member(lq_str listed, lq_str name)
{
    for (size_t i = 0; listed.len == name.len && i < name.len; i++)
        if (tolower((unsigned char)name.ptr[i]) !=
            (listed.ptr[i] == '.' ? '_' : tolower((unsigned char)listed.ptr[i])))
            return false;
    return listed.len == name.len;
}

static lq_strs set_family(lq_builder *b, const family *f, bool spelt_as_listed)
{
    lq_given list = lq_given_for(b, f->list_keyword);
    lq_strs names =
        lq_strs_split(b, list.text.ptr ? list.text : lq_job_string(b, f->list_attr), "," LQ_SPACES);

    for (size_t i = 0; i < b->lines.count; i++) {
        lq_definition *line = b->lines.items[i];
        lq_str prefix =
            lq_str_of(lq_str_has_caseprefix(line->key, lq_str_of(f->prefix)) ? f->prefix : f->attr_prefix);
        size_t k = 0;

        if (line == list.line || line->key.len <= prefix.len || !lq_str_has_caseprefix(line->key, prefix))
            continue;

        lq_str name = lq_str_from(line->key, prefix.len);
        lq_given value = lq_given_line(b, line);

        while (k < names.count && !names_member(names.items[k], name))
            k++;
        if (k == names.count)
            lq_strs_add(b, &names, name);
        else if (spelt_as_listed)
            name = names.items[k];
        lq_set_given(b, lq_build_format(b, "%s%.*s", f->attr_prefix, LQ_STR_ARG(name)).ptr, LQ_FORM_TEXT,
                     &value);
    }
    if (names.count > 0)
        lq_set_string(b, f->list_attr, lq_strs_join(b, &names, f->separator));
    return names;
}

static void set_tags(lq_builder *b, const family *f)
{
    lq_strs names = set_family(b, f, true);

    if (!lq_is_word(lq_grid_type(b), "ec2") || lq_strs_has(&names, LQ_STR("Name"), true))
        return;

    lq_given wanted = lq_given_for(b, "WantNameTag");

    if (lq_given_bool(b, &wanted, true))
        lq_set_string(b, lq_build_format(b, "%sName", f->attr_prefix).ptr, lq_job_string(b, "Cmd"));
}

void lq_step_grid(lq_builder *b)
{
    if (b->universe != LQ_UNIVERSE_GRID)
        return;

    const struct type *type = type_of(b);
    lq_given about = lq_about(b, lq_job_get(b, "GridResource") ? "grid_resource" : "universe");

    if (!type) {
        lq_refuse(b, &about,
                  "a grid job needs a grid_resource that starts with condor, batch, arc, ec2, gce or azure");
        return;
    }
    if (lq_is_word(lq_job_string(b, "GridResource"), "ec2"))
        lq_refuse(b, &about, "ec2 must be followed by the URL of the service");
    set_key(b, "ec2_access_key_id", "aws_access_key_id_file", "EC2AccessKeyId");
    set_key(b, "ec2_secret_access_key", "aws_secret_access_key_file", "EC2SecretAccessKey");
    put_ec2_choices(b);
    set_family(b, &(family){ "ec2_parameter_names", "EC2ParamNames", ", ", "ec2_parameter_", "EC2Param_" },
               false);
    set_tags(b, &(family){ "ec2_tag_names", "EC2TagNames", ",", "ec2_tag_", "EC2Tag" });
    set_tags(b, &(family){ "cloud_label_names", "CloudLabelNames", ",", "cloud_label_", "CloudLabel" });

    lq_strs needs = lq_strs_split(b, lq_str_of(type->needs ? type->needs : ""), " ");

    for (size_t i = 0; i < needs.count; i++)
        if (!lq_job_get(b, lq_keyword_find(needs.items[i], false)->attr))
            lq_refuse(b, &about, "a job for %s needs %.*s", type->names, LQ_STR_ARG(needs.items[i]));
}
