/*
 * sweep.c
 *		Sweep: the scheduled pass that catches up, applies policies, gates and prunes.
 *
 * Each draft, collection and task is a step of its own.  One that is locked is left for the
 * next sweep, and one that fails is logged, so that neither holds up the others.
 */
#include "postgres.h"

#include "rules/common/attempt.h"
#include "rules/common/file_source.h"
#include "rules/common/scratch.h"
#include "rules/holds/holds.h"
#include "rules/rules.h"

typedef struct Chore
{
	Trial trial; /* returns whether it found anything to do */
	void *arg;
} Chore;

/* A sweep must not keep the locks of every task that it merely looked at. */
static void
try_chore(void *arg)
{
	const Chore *chore = arg;

	(void) keep_if(chore->trial, chore->arg);
}

static void
do_chore(Trial trial, void *arg, const char *name, const Cause *cause)
{
	MemoryContext outer = scratch_begin();

	(void) attempt_or_step_aside("Sweep", try_chore, &(Chore){trial, arg}, name, cause);
	scratch_end(outer);
}

static bool
sweep_draft(void *draft_id)
{
	return catch_up_draft(*(FlowId *) draft_id, SKIP_IF_LOCKED);
}

/* Most recorded resets are long over, and their collections need not be locked to see that. */
static bool
sweep_reset(void *arg)
{
	const Reset *reset = arg;
	const LiveSpec *live = host_live_spec(reset->collection, SPEC_COLLECTION);

	if (live == NULL || (!reset->has_schema && live->last_pub_id != reset->pub_id) ||
		generations_differ(reset->journals, live->journals))
		return catch_up_collection(reset->collection);
	return false;
}

static bool
sweep_task(void *name)
{
	Settling *settling = settling_of_stored(scene_create(), name, SKIP_IF_LOCKED);

	settle_task(settling, NIL);
	return finish_with_policies(settling);
}

static bool
sweep_capture(void *name)
{
	gate_stored_capture(name);
	return true;
}

void
sweep(void)
{
	ListCell *cell;

	if (!ledger_is_active())
	{
		ereport(NOTICE, (errmsg("flowrules is paused or detached, so nothing is swept")));
		return;
	}

	foreach(cell, ledger_lifted_drafts())
		do_chore(sweep_draft, lfirst(cell), NULL,
				 &(Cause){.draft_id = *(FlowId *) lfirst(cell)});
	foreach(cell, ledger_resets())
		do_chore(sweep_reset, lfirst(cell), ((Reset *) lfirst(cell))->collection, NULL);
	foreach(cell, ledger_holders(NULL))
		do_chore(sweep_task, lfirst(cell), lfirst(cell), NULL);
	foreach(cell, file_source_names(""))
		do_chore(sweep_capture, lfirst(cell), lfirst(cell), NULL);

	ledger_prune_events();
	ledger_mark_swept();
}
