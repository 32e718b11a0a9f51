/* Expression text, one token at a time. */
#ifndef CLASSAD_LEXER_H
#define CLASSAD_LEXER_H

#include "queue/expr.h"

/* Any other token is one of the characters ( ) [ ] { } , ; . ? : = and stands for itself. */
enum { LQ_TOKEN_END = 256, LQ_TOKEN_FAILED, LQ_TOKEN_LITERAL, LQ_TOKEN_NAME, LQ_TOKEN_OPERATOR };

typedef struct {
    const char *begin, *end;  /* the whole text */
    const char *start, *next; /* the current token; after a failure, `start` is the fault */
    lq_syntax syntax;
    lq_arena *arena; /* for strings */
    lq_error *err;
    int token;
    union {
        lq_value literal;
        const lq_name *name;
        lq_expr_kind operation; /* + and - come as the infix ones */
    };
} lq_lexer;

/* Read the next token. Failure is sticky, and the first message is kept. */
void lq_lex(lq_lexer *lexer);
/* Fail with a message that is completed by " at column N". */
void lq_lex_fail(lq_lexer *lexer, const char *where, const char *format, ...) LQ_PRINTF(3, 4);
void lq_lex_fail_memory(lq_lexer *lexer);
/* Fail because the current token is not `wanted`. */
void lq_lex_expected(lq_lexer *lexer, const char *wanted);

#endif
