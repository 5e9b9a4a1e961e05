/*
 * materialization.h
 *		A materialization's policies, and checking and comparing whole models.
 */
#ifndef FLOWRULES_MODEL_MATERIALIZATION_H
#define FLOWRULES_MODEL_MATERIALIZATION_H

#include "model/task.h"

/* The values of onIncompatibleSchemaChange. */
typedef enum Policy
{
	POLICY_BACKFILL,
	POLICY_ABORT,
	POLICY_DISABLE_BINDING,
	POLICY_DISABLE_TASK,
	POLICIES
} Policy;

extern const char *policy_name(Policy policy);
extern Policy binding_policy(const TaskModel *task, const Binding *binding);
extern int binding_depth(const Binding *binding);
extern TaskModel *materialization_read_drafted(const text *spec);
extern bool materializations_agree(const TaskModel *a, const TaskModel *b);

static inline bool
policy_disables(Policy policy)
{
	return policy == POLICY_DISABLE_BINDING || policy == POLICY_DISABLE_TASK;
}

#endif
