#include "q/output.h"

#include <stdlib.h>
#include <unistd.h>

#include "queue/cancel.h"

enum { WRITE_SIZE = 1 << 16, USUAL_WIDTH = 80 };

#define LIST_SEPARATORS ", \t\r\n"

int q_set_once(const char **setting, const struct cli *cli, const struct word *word, lq_error *err)
{
    if (*setting)
        return cli_usage_error(cli, err, "%s can be given only once", word->text);
    *setting = word->value;
    return 0;
}

static int read_count(const struct cli *cli, const struct word *word, const char *text, size_t *count,
                      lq_error *err)
{
    char *end;
    long long number = strtoll(text, &end, 10);

    if (*end || number <= 0 || number > INT32_MAX)
        return cli_usage_error(cli, err, "%s needs a number above 0, not \"%s\"", word->text, text);
    *count = (size_t)number;
    return 0;
}

/* The expressions run up to the next word with a dash. A dash alone only ends them. */
static int add_columns(struct q_output *output, struct cli *cli, const struct word *word, lq_error *err)
{
    struct q_appended words = { word->suffix ? word->suffix : "", cli->args, 0 };

    while (cli->args[words.count] && cli->args[words.count][0] != '-')
        words.count++;
    if (words.count == 0)
        return cli_usage_error(cli, err, "%s needs at least one attribute or expression", word->text);
    cli->args += words.count;
    if (*cli->args && strcmp(*cli->args, "-") == 0)
        cli->args++;
    if (word->id == Q_APPEND)
        return LQ_PUSH(&output->appended, words) ? 0 : lq_fail_memory(err);
    output->own_columns = true;
    return lq_columns_add_auto(&output->format.rows, words.letters, words.lines, words.count, err);
}

static int add_format(struct q_output *output, struct cli *cli, const struct word *word, lq_error *err)
{
    if (!*cli->args)
        return cli_usage_error(cli, err, "-format needs a format and an expression");
    output->own_columns = true;
    return lq_columns_add_printf(&output->format.rows, word->value, *cli->args++, err);
}

static int add_attributes(struct q_output *output, struct cli *cli, const struct word *word, lq_error *err)
{
    if (!word->value[strspn(word->value, LIST_SEPARATORS)])
        return cli_usage_error(cli, err, "-attributes needs at least one name");
    return lq_names_add_list(&output->attributes.names, word->value, err);
}

static int set_long(struct q_output *output, struct cli *cli, const struct word *word, lq_error *err)
{
    lq_str rest = lq_str_of(word->suffix ? word->suffix : ""), item;

    (void)cli;
    output->whole = true;
    while (lq_str_next_item(&rest, LIST_SEPARATORS, &item)) {
        char name[32];

        snprintf(name, sizeof name, "%.*s", LQ_STR_ARG(item));
        /* nosort allows any order, and the sorted one costs nothing here. */
        if (strcmp(name, "nosort") != 0 && lq_form_parse(name, &output->form, err) < 0)
            return -1;
    }
    return 0;
}

static int set_markup(struct q_output *output, struct cli *cli, const struct word *word, lq_error *err)
{
    if (output->form == (word->id == Q_JSON ? LQ_FORM_XML : LQ_FORM_JSON))
        return cli_usage_error(cli, err, "choose either -json or -xml");
    output->whole = true;
    output->form = word->id == Q_JSON ? LQ_FORM_JSON : LQ_FORM_XML;
    return 0;
}

static int set_limit(struct q_output *output, struct cli *cli, const struct word *word, lq_error *err)
{
    return read_count(cli, word, word->value, &output->limit, err);
}

static int set_file(struct q_output *output, struct cli *cli, const struct word *word, lq_error *err)
{
    if (strcmp(word->value, "!") != 0)
        return q_set_once(&output->file, cli, word, err);
    output->no_site_format = true;
    return 0;
}

static int add_sort(struct q_output *output, struct cli *cli, const struct word *word, lq_error *err)
{
    if (word->suffix && strcmp(word->suffix, "desc") != 0)
        return cli_usage_error(cli, err, "-sort takes only :desc, not :%s", word->suffix);
    output->sorted = true;
    return lq_order_add(&output->format.order, lq_str_of(word->value), word->suffix != NULL, false, err);
}

static int set_wide(struct q_output *output, struct cli *cli, const struct word *word, lq_error *err)
{
    output->wide = true;
    output->width = 0;
    return word->suffix ? read_count(cli, word, word->suffix, &output->width, err) : 0;
}

int q_output_option(struct q_output *output, struct cli *cli, const struct word *word, lq_error *err)
{
    static int (*const handlers[])(struct q_output *, struct cli *, const struct word *, lq_error *) = {
        [Q_APPEND] = add_columns,     [Q_ATTRIBUTES] = add_attributes,
        [Q_AUTOFORMAT] = add_columns, [Q_FORMAT] = add_format,
        [Q_JSON] = set_markup,        [Q_LIMIT] = set_limit,
        [Q_LONG] = set_long,          [Q_PRINT_FORMAT] = set_file,
        [Q_SORT] = add_sort,          [Q_WIDE] = set_wide,
        [Q_XML] = set_markup,
    };

    return handlers[word->id](output, cli, word, err);
}

int q_output_load(struct q_output *output, struct cli *cli, lq_config *config, const char *setting, bool cuts,
                  lq_error *err)
{
    const char *path = output->file;

    if (path && output->own_columns)
        return cli_usage_error(cli, err, "-print-format cannot go with -af or -format: use -aaf");
    if (!path && config && setting && !output->no_site_format) {
        if (lq_config_string(config, setting, &path, err) < 0)
            return -1;
        /* A site may name a file that only some of its users have. */
        if (path && access(path, F_OK) < 0)
            path = NULL;
    }
    if (!path)
        return 0;
    if (lq_print_format_read(&output->format, path, cuts, err) < 0)
        return output->file ? -1 : lq_fail_prefix(err, "%s (-print-format ! passes it by)", setting);
    for (lq_str rest = lq_buf_view(&output->format.warnings), line; lq_str_next_line(&rest, &line);)
        cli_note(cli, "warning: %.*s", LQ_STR_ARG(line));
    return 1;
}

int q_output_prepare(struct q_output *output, struct cli *cli, lq_error *err)
{
    lq_print_format *format = &output->format;

    if (output->appended.count > 0 && (output->whole || output->own_columns))
        return cli_usage_error(cli, err, "-aaf adds to a table: it cannot go with -af, -format or whole ads");
    for (size_t i = 0; i < output->appended.count; i++) {
        const struct q_appended *words = &output->appended.items[i];

        if (lq_columns_append(&format->rows, words->letters, words->lines, words->count, err) < 0)
            return -1;
    }
    format->rows.visible = format->summary.visible = cli->terminal && format->rows.headed;
    if (output->whole) {
        const lq_names *only = &output->attributes.names;

        output->needed.any = only->count == 0;
        if (!(output->printer =
                  lq_ad_printer_new(output->form, only->count > 0 && !output->grouped ? only : NULL, err)))
            return -1;
    } else if (lq_reads_merge(&output->needed, &format->rows.reads, err) < 0) {
        return -1;
    }
    if (lq_reads_merge(&output->needed, &output->attributes, err) < 0)
        return -1;
    return lq_reads_merge(&output->needed, &format->order.reads, err);
}

const lq_names *q_output_projection(const struct q_output *output)
{
    return output->needed.any ? NULL : &output->needed.names;
}

size_t q_output_width(const struct q_output *output, const struct cli *cli)
{
    if (output->wide || !cli->terminal)
        return output->width;
    return cli->width > 0 ? cli->width : USUAL_WIDTH;
}

int q_output_flush(struct q_output *output, struct cli *cli, lq_error *err)
{
    if (output->text.len < WRITE_SIZE)
        return 0;
    return lq_cancel_check(err) < 0 ? -1 : cli_write(cli, &output->text, err);
}

void q_output_head(struct q_output *output, const lq_ads *ads)
{
    if (output->whole)
        return;
    for (size_t i = 0; i < ads->count; i++)
        lq_columns_fit(&output->format.rows, ads->items[i]);
    if (!output->format.no_heading)
        lq_columns_head(&output->format.rows, &output->text);
}

int q_output_ads(struct q_output *output, struct cli *cli, const lq_ads *ads, lq_error *err)
{
    for (size_t i = 0; i < ads->count && (output->whole || output->format.rows.count > 0); i++) {
        if (output->whole)
            lq_ad_printer_add(output->printer, &output->text, ads->items[i]);
        else
            lq_columns_row(&output->format.rows, &output->text, ads->items[i]);
        if (q_output_flush(output, cli, err) < 0)
            return -1;
    }
    return 0;
}

int q_output_end(struct q_output *output, struct cli *cli, lq_error *err)
{
    if (output->printer)
        lq_ad_printer_end(output->printer, &output->text);
    return cli_write(cli, &output->text, err);
}

void q_output_free(struct q_output *output)
{
    lq_ad_printer_free(output->printer);
    lq_print_format_free(&output->format);
    free(output->attributes.names.items);
    free(output->needed.names.items);
    free(output->appended.items);
    lq_buf_free(&output->text);
}
