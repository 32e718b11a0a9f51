/* The holds that a larger request can mend. */
#include "queue/job.h"

/*
 * Code 34 is a limit that the starter enforces, and HTCondor 23 says only in words that it was the disk's.
 * 21 is the startd's policy and 26 the schedd's. A user's own holds have other codes.
 */
#define OUT_OF_DISK "(HoldReasonSubCode =?= 104 || regexp(\"request_disk\", HoldReason) =?= true)"
#define HELD_FOR(limit, subcode, word)                                                                       \
    "JobStatus == 5 && (HoldReasonCode == 34 && " limit                                                      \
    " || HoldReasonCode == 21 && HoldReasonSubCode =?= " subcode                                             \
    " || HoldReasonCode == 26 && regexp(\"" word "\", HoldReason, \"i\"))"

const char *lq_held_for(lq_str resource)
{
    if (lq_is_word(resource, "memory"))
        return HELD_FOR("!" OUT_OF_DISK, "102", "memory");
    if (lq_is_word(resource, "disk"))
        return HELD_FOR(OUT_OF_DISK, "104", "disk");
    return NULL;
}
