/* The macro language of configuration and submit files: definitions and their expansion. */
#ifndef CONFIG_MACROS_H
#define CONFIG_MACROS_H

#include "queue/arena.h"
#include "queue/config.h"
#include "util/table.h"

enum { LQ_MACRO_MAX_DEPTH = 100, LQ_MACRO_MAX_NAME = 1024, LQ_MACRO_MAX_VALUE = 1 << 20 };

typedef struct {
    const char *file;
    uint32_t line; /* 0 where there are no lines, as in the environment */
} lq_place;

typedef struct lq_macros lq_macros;
typedef struct lq_macro lq_macro;

/* Sets the value of a macro that is costly to find, when it is first needed. */
typedef int lq_macro_compute(lq_macros *macros, lq_macro *macro, lq_error *err);

struct lq_macro {
    lq_str name, value; /* the value is not expanded */
    lq_place place;
    lq_macro_compute *compute;
    const void *context; /* for compute */
    const char *memo;    /* for the owner; a new definition clears it */
    bool active;         /* being expanded */
    unsigned draws;      /* the LQ_DREW_ bits that a use of it sets */
    void *owner;         /* this and `used` outlast a new definition */
    bool *used;          /* if not NULL, set whenever the macro is looked up */
};

/* What an expansion drew on, besides fixed text. */
enum {
    LQ_DREW_LIVE = 1, /* a value that changes from one use to the next */
    LQ_DREW_CHANCE = 2,
    LQ_DREW_FOLDER = 4,
    LQ_DREW_UNDEFINED = 8, /* any name that was looked up and had no value */
    LQ_DREW_MISSING = 16,  /* a macro with neither a definition nor a default */
    LQ_DREW_ENVIRONMENT = 32,
    LQ_DREW_CLOCK = 64,
    LQ_DREW_LISTING = 128, /* a command's output, standard input or the names in a folder */
    /* What may have been different when the same text was read before. */
    LQ_DREW_DOUBTFUL =
        LQ_DREW_CHANCE | LQ_DREW_MISSING | LQ_DREW_ENVIRONMENT | LQ_DREW_CLOCK | LQ_DREW_LISTING
};

/* Starts as { 0 }, followed by lq_macros_refuel. */
struct lq_macros {
    lq_arena arena;
    lq_table table;
    lq_str prefixes[2];      /* PREFIX.NAME is found before NAME; either may be empty */
    lq_buf warnings;         /* one on each line */
    const lq_place *lenient; /* if set, a function that fails gives no text and a warning from this place */
    size_t stored, fuel;
    unsigned drew; /* LQ_DREW_ bits, until the owner clears them */
    lq_str folder; /* where the full paths of $Ff() start; may be empty */
    int (*assigned)(lq_macros *macros, lq_macro *macro, lq_error *err); /* told of each lq_macros_assign */

    /* The definitions being expanded, outermost first, each with the length of the text after it. */
    struct {
        lq_macro *macro;
        size_t tail;
    } frames[LQ_MACRO_MAX_DEPTH];
    size_t depth;
};

/* Allow the expansions that follow a fresh share of work. They fail when it is spent. */
void lq_macros_refuel(lq_macros *macros);
void lq_macros_free(lq_macros *macros);

/* A NUL-terminated copy that lasts as long as the macros. */
const char *lq_macros_keep(lq_macros *macros, lq_str text, lq_error *err);
/* Borrows all three, so that setting a name again takes no memory. */
lq_macro *lq_macros_set(lq_macros *macros, lq_str name, lq_str value, lq_place place, lq_error *err);
/* As `name = value` does: copy both, with the old value in place of each $(name). */
int lq_macros_assign(lq_macros *macros, lq_str name, lq_str value, lq_place place, lq_error *err);
/* The definition of exactly this name, perhaps not yet computed; or NULL. */
lq_macro *lq_macros_get(const lq_macros *macros, lq_str name);
/* The same, under a prefix or not. */
lq_macro *lq_macros_peek(const lq_macros *macros, lq_str name);
/* What $(name) stands for, under a prefix or not. *macro is NULL if it is undefined. */
int lq_macros_find(lq_macros *macros, lq_str name, lq_macro **macro, lq_error *err);

/* These append to `out`. An undefined name adds nothing. */
int lq_macros_expand(lq_macros *macros, lq_str text, lq_buf *out, lq_error *err);
int lq_macros_expand_macro(lq_macros *macros, lq_macro *macro, lq_buf *out, lq_error *err);
int lq_macros_expand_name(lq_macros *macros, lq_str name, lq_buf *out, lq_error *err);
/* Expand only the references to `name`, with or without its prefix. */
int lq_macros_expand_self(lq_macros *macros, lq_str name, lq_str text, lq_buf *out, lq_error *err);

/*
 * Leave $(DOLLAR) as it is, and each reference that would draw on one of the LQ_DREW_ bits in `keep`.
 * 1 if any of those were left, else 0 or -1.
 */
int lq_macros_expand_partly(lq_macros *macros, lq_str text, unsigned keep, lq_buf *out, lq_error *err);

lq_macros *lq_config_macros(lq_config *config);

void lq_macros_warn(lq_macros *macros, lq_place place, const char *format, ...) LQ_PRINTF(3, 4);
/* Put "FILE, line N: " before the message, and return -1. */
int lq_place_fail(lq_place place, lq_error *err);

/* How many of the first characters may be part of a macro's name. */
size_t lq_macro_name_span(lq_str text);

static inline lq_str lq_str_upto(lq_str text, size_t len)
{
    return (lq_str){ text.ptr, len };
}

/* Cut *rest at its first `separator`, which neither part keeps. False, with all in *head, if there is none.
 */
bool lq_str_cut(lq_str *rest, char separator, lq_str *head);

#endif
