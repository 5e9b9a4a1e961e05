/*
 * step.c
 *		What the steps have in common.
 */
#include "postgres.h"

#include "reset/apply.h"
#include "reset/gather.h"
#include "reset/step.h"

StepContext *
step_begin(Step step)
{
	return palloc_copy(StepContext, .step = step, .collections = collections_create());
}

/*
 * May the users of this step edit the name?  What is copied into a draft is shown to its owner,
 * and published by its submitter, so both must.
 */
bool
step_may_edit(const StepContext *context, const char *name)
{
	foreach_ptr(Rights, rights, context->users)
	{
		if (!rights_may_edit(rights, name))
			return false;
	}
	return true;
}

/* The mode in which this step treats a spec. */
RuleMode
step_mode(const StepContext *context, const char *name)
{
	return context->as_enforced ? MODE_ENFORCE : state_mode(RULE_RESETS, name);
}

/*
 * Does a call of release() give this hold up?  release(task) is a remedy in an incident, and must
 * not let an excluded column through.
 */
bool
release_covers(const Release *release, const Hold *hold)
{
	if (release == NULL || !hold_is_open(hold))
		return false;
	if (release->collection != NULL &&
		strcmp(release->collection, binding_collection(hold->binding)) != 0)
		return false;
	if (release->field != NULL)
		return strcmp(release->field, hold->entry.field) == 0;
	return hold->entry.kind == ENTRY_REQUIRE;
}

/*
 * Locks a stored task, and takes it through a step.  Returns the actions.  A model that cannot be
 * read must not be taken for the end of its holds, so that is an error.
 */
List *
catch_up_task(Step step, TaskInput input, LockWait wait)
{
	StepContext *context = step_begin(step);
	TaskFacts *task;
	List *actions;

	if (!host_lock_live_spec(input.name, SPEC_MATERIALIZATION, wait, &input.live))
		report_locked(input.name);
	task = gather_task(context, &input);
	if (task->has_holds || task->backlog.owed != NIL)
		task_check(task->model, psprintf("the stored spec of %s", input.name));

	actions = decide_task(task);
	apply_to_live(context, task, actions);
	return actions;
}
