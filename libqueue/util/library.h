/*
 * Shared libraries that are loaded only by the runs that need them. List the functions in a macro:
 *
 *     #define FUNCTIONS(X) X(SSL_new) X(SSL_free)
 *     struct { FUNCTIONS(LQ_FUNCTION) } api;
 *     lq_library_load("libssl.so.3", FUNCTIONS(LQ_FUNCTION_NAME), &api, err);
 */
#ifndef UTIL_LIBRARY_H
#define UTIL_LIBRARY_H

#include "queue/error.h"

#define LQ_FUNCTION(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
#define LQ_FUNCTION_NAME(name) #name "\0"

/* The library stays for the life of the process. */
int lq_library_load(const char *file, const char *names, void *functions, lq_error *err);

#endif
