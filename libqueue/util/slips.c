/* Typing mistakes. */
#include <ctype.h>

#include "queue/buf.h"

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

bool lq_within_slips(lq_str a, lq_str b, size_t slips)
{
    if (a.len > b.len + slips || b.len > a.len + slips)
        return false;
    while (a.len > 0 && b.len > 0 && same_letter(a.ptr[0], b.ptr[0])) {
        a = lq_str_from(a, 1);
        b = lq_str_from(b, 1);
    }
    if (a.len == 0 || b.len == 0)
        return a.len + b.len <= slips;
    if (slips-- == 0)
        return false;
    if (a.len > 1 && b.len > 1 && same_letter(a.ptr[0], b.ptr[1]) && same_letter(a.ptr[1], b.ptr[0]) &&
        lq_within_slips(lq_str_from(a, 2), lq_str_from(b, 2), slips))
        return true;
    return lq_within_slips(lq_str_from(a, 1), b, slips) || lq_within_slips(a, lq_str_from(b, 1), slips) ||
           lq_within_slips(lq_str_from(a, 1), lq_str_from(b, 1), slips);
}
