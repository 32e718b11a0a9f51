/* Assignments for single jobs. Jobs that get the same ones share a recipe, and so a group. */
#ifndef EDIT_RECIPE_H
#define EDIT_RECIPE_H

#include "queue/edit.h"

typedef struct lq_recipes lq_recipes;

/* As a proc: each job of the cluster that has no recipe of its own. No ad has such a ProcId. */
enum { LQ_ANY_PROC = -2 };

/* Give a job or a cluster ad a copy of these. Call lq_recipes_finish after the last. */
int lq_recipe_add(lq_edit *edit, lq_job_id id, const lq_assignments *assignments, lq_error *err);
/* Fails if a job was given two. */
int lq_recipes_finish(lq_edit *edit, lq_error *err);

/* These accept NULL, which holds no recipe. */
const lq_assignments *lq_recipe_for(const lq_recipes *recipes, lq_job_id id);
/* Each distinct recipe; NULL after the last. */
const lq_assignments *lq_recipe_at(const lq_recipes *recipes, size_t index);
int lq_recipes_names(const lq_recipes *recipes, lq_names *names, lq_error *err);
void lq_recipes_free(lq_recipes *recipes);

#endif
