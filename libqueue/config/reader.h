/* The statements that configuration and submit files share: assignments, if, include, error and warning. */
#ifndef CONFIG_READER_H
#define CONFIG_READER_H

#include "config/macros.h"

typedef enum {
    LQ_OP_NONE,
    LQ_OP_ASSIGN, /* = */
    LQ_OP_COLON,  /* : */
    LQ_OP_APPEND, /* += */
    LQ_OP_BLOCK   /* @= */
} lq_operator;

/* A line, read as `name words op value`. */
typedef struct {
    lq_str line, name, words, value;
    lq_operator op;
    lq_str joint; /* the && of +&&= */
    lq_place place;
} lq_statement;

typedef struct lq_reader lq_reader;
/* The rest of a text that is being read. */
typedef struct lq_lines lq_lines;

/* What one kind of file adds to the shared language. */
typedef struct {
    /* Gets every other line. The reader adds the file and line to its errors. */
    int (*statement)(lq_reader *reader, lq_lines *lines, const lq_statement *statement, lq_error *err);
    /* May be NULL. Sees each statement before it is carried out. */
    void (*review)(lq_reader *reader, const lq_statement *statement);
    /* May be NULL. Sees each statement, carried out or not, that stands where the reader's `doubt` is set. */
    int (*doubted)(lq_reader *reader, const lq_statement *statement, lq_error *err);
    bool lenient; /* a function that fails is only a warning */
} lq_dialect;

/* Starts with the first two set, perhaps the third, and the rest zero. */
struct lq_reader {
    lq_macros *macros;
    const lq_dialect *dialect;
    const char *version; /* for `if version`, in place of $(CONDOR_VERSION) */
    size_t depth, sources, bytes;
    unsigned doubt; /* LQ_DREW_DOUBTFUL bits of the conditions and includes around the line at hand */
    bool placed;    /* the error that is being passed up names its line already */
};

/* Read a file or, if the name ends in |, a command's output. */
int lq_reader_read(lq_reader *reader, const char *name, lq_error *err);
/* Read a file's text that the caller holds. */
int lq_reader_read_named(lq_reader *reader, lq_buf *text, const char *name, lq_error *err);
/* Read text that stands in for the line at `place`. */
int lq_reader_read_text(lq_reader *reader, lq_str text, lq_place place, lq_error *err);
/* Carry out a statement as an assignment to its name. A block takes its lines from `lines`. */
int lq_reader_assign(lq_reader *reader, lq_lines *lines, const lq_statement *statement, lq_error *err);
/* Expand and decide what follows `if`. */
int lq_reader_test(lq_reader *reader, lq_str condition, bool *holds, lq_error *err);

/* The next line that is neither blank nor a comment, with its continuations. It lasts until the next. */
bool lq_lines_next(lq_lines *lines, lq_str *line, lq_place *place);
bool lq_lines_in_conditional(const lq_lines *lines);

/* Cut `NAME` or `NAME(ARGUMENTS)` off the list that follows `use CATEGORY :`. */
int lq_cut_template(lq_str *rest, lq_str *name, lq_str *arguments, lq_error *err);
/* Cut off the first word, which ends at white space or one of `ends`, and trim what is left. */
lq_str lq_cut_word(lq_str *rest, const char *ends);

#endif
