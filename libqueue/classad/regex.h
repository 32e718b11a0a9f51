/* Regular expressions for the evaluator: compiled once, and matched within its limit on work. */
#ifndef CLASSAD_REGEX_H
#define CLASSAD_REGEX_H

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "classad/eval.h"

typedef pcre2_code lq_regex;

/*
 * Of the options, i, m, s and x count. NULL if the pattern is malformed. The result lasts until the
 * next call, so it must not be kept across an evaluation.
 */
const lq_regex *lq_regex_get(lq_evaluation *ev, const char *pattern, const char *options);
/* One more than the last group that matched, at most 10; 0 for no match; -1 for an error. */
int lq_regex_match(lq_evaluation *ev, const lq_regex *regex, lq_str subject, size_t start, uint32_t flags);
/* Where each group of the last match starts and ends. */
const size_t *lq_regex_groups(void);

#endif
