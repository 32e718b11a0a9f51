/* A factory's later jobs take from the cluster ad only the attributes that its EditedClusterAttrs lists. */
#ifndef EDIT_FACTORY_H
#define EDIT_FACTORY_H

#include "edit/draft.h"

#define LQ_FACTORY_MARK "JobMaterializeDigestFile"
#define LQ_FACTORY_LIST "EditedClusterAttrs"

/* Of a cluster's ad, or of a job that it made. */
bool lq_is_factory(const lq_ad *ad);
bool lq_entry_is_edited_factory(const lq_entry *entry);
bool lq_is_factory_list(const lq_name *name);
/* If the draft is a factory's, add the change to that list. */
int lq_draft_factory(lq_draft *draft, const lq_assignments *recipe, lq_error *err);

/*
 * A factory's later jobs all get one value. Where its present jobs show that the old one varied, note that;
 * or refuse, if the new one was to follow from each job's old.
 */
int lq_plan_check_factories(lq_plan *plan, lq_error *err);

#endif
