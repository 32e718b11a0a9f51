/* What q and qslots share: the options that say how to print, and printing by them. */
#ifndef Q_OUTPUT_H
#define Q_OUTPUT_H

#include "common/cli.h"
#include "queue/columns.h"
#include "queue/format.h"

/* A command's own options are numbered from Q_OUTPUT_OPTIONS. */
enum {
    Q_APPEND = 1,
    Q_ATTRIBUTES,
    Q_AUTOFORMAT,
    Q_FORMAT,
    Q_JSON,
    Q_LIMIT,
    Q_LONG,
    Q_PRINT_FORMAT,
    Q_SORT,
    Q_WIDE,
    Q_XML,
    Q_OUTPUT_OPTIONS
};

#define Q_LACKING(word, letters)                                                                             \
    {                                                                                                        \
        .id = OPTION_LACKING, .name = (word), .shortest = (letters)                                          \
    }

struct q_appended {
    const char *letters;
    char *const *lines;
    size_t count;
};

/* Starts as { 0 }. */
struct q_output {
    bool whole; /* print ads in `form`, rather than as columns */
    lq_form form;
    lq_reads attributes; /* of whole ads, those that are printed; none means all */
    bool grouped;        /* the ads stand for groups, which are printed as the schedd sends them */
    lq_ad_printer *printer;

    lq_print_format format;
    bool own_columns; /* -af or -format filled it */
    const char *file; /* of -print-format */
    bool no_site_format;
    struct {
        struct q_appended *items;
        size_t count, cap;
    } appended;

    bool wide;    /* -wide was given */
    size_t width; /* what it said; 0 for no limit */
    size_t limit; /* 0 for none */
    bool sorted;  /* -sort was given */

    lq_reads needed; /* all that is printed or sorted by */
    lq_buf text;     /* waiting to be written */
};

/* Handle one of the options above. */
int q_output_option(struct q_output *output, struct cli *cli, const struct word *word, lq_error *err);
int q_set_once(const char **setting, const struct cli *cli, const struct word *word, lq_error *err);

/* Read the file of -print-format, or else the one that this setting names. 1 if there is one, else 0 or -1.
 */
int q_output_load(struct q_output *output, struct cli *cli, lq_config *config, const char *setting, bool cuts,
                  lq_error *err);
/* Once the format is chosen: add the columns of -aaf, and work out what is needed. */
int q_output_prepare(struct q_output *output, struct cli *cli, lq_error *err);
/* NULL for whole ads. */
const lq_names *q_output_projection(const struct q_output *output);
/* The width of the screen or of -wide:WIDTH; 0 if rows may be of any length. */
size_t q_output_width(const struct q_output *output, const struct cli *cli);

/* Write the text, if enough has gathered. */
int q_output_flush(struct q_output *output, struct cli *cli, lq_error *err);
/* Fit the columns to these ads and add the headings. It does nothing for whole ads. */
void q_output_head(struct q_output *output, const lq_ads *ads);
/* Print them whole, or as rows. */
int q_output_ads(struct q_output *output, struct cli *cli, const lq_ads *ads, lq_error *err);
/* Close the list, and write all that is left. */
int q_output_end(struct q_output *output, struct cli *cli, lq_error *err);
void q_output_free(struct q_output *output);

#endif
