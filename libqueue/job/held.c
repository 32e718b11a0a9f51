/* The holds that a larger request can mend. */
#include "queue/job.h"

/*
 * 34 is the startd's own limit, with subcode 104 for disk. 21 is its policy, and 26 the schedd's, which
 * says what it is about only in words. A user's own holds have other codes.
 */
#define HELD_FOR(own_limit, subcode, word)                                                                   \
    "JobStatus == 5 && (HoldReasonCode == 34 && " own_limit                                                  \
    " || HoldReasonCode == 21 && HoldReasonSubCode =?= " subcode                                             \
    " || HoldReasonCode == 26 && regexp(\"" word "\", HoldReason, \"i\"))"

const char *lq_held_for(lq_str resource)
{
    if (lq_is_word(resource, "memory"))
        return HELD_FOR("HoldReasonSubCode =!= 104", "102", "memory");
    if (lq_is_word(resource, "disk"))
        return HELD_FOR("HoldReasonSubCode =?= 104", "104", "disk");
    return NULL;
}
