/* Print each submit keyword with its other spellings: NAME ATTRIBUTE ALIAS..., where - is no attribute. */
#include <stdio.h>

#include "submit/kw_table.h"

int main(void)
{
    for (const lq_keyword *k = lq_keywords; k < lq_keywords + lq_keyword_count; k++)
        printf("%s %s %s\n", k->name, k->attr && !(k->flags & LQ_KW_KEY_ONLY) ? k->attr : "-",
               k->aliases ? k->aliases : "");
    return 0;
}
