#include "util/library.h"

#include <dlfcn.h>
#include <string.h>

int lq_library_load(const char *file, const char *names, void *functions, lq_error *err)
{
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    char *next = functions;

    for (; library && *names; names += strlen(names) + 1, next += sizeof(void *)) {
        void *function = dlsym(library, names);

        if (!function)
            return lq_fail(err, LQ_E_FAILED, "%s is too old: it lacks %s", file, names);
        memcpy(next, &function, sizeof function);
    }
    return library ? 0 : lq_fail(err, LQ_E_FAILED, "cannot load %s", dlerror());
}
