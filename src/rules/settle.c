/*
 * settle.c
 *		Settle: at the commit of a publication, finds the materializations that it concerns.
 *
 * By then the edges, the history and every row of the publication are in place.  An error fails
 * the commit, because carrying on could lose an entry.
 */
#include "postgres.h"

#include "rules/common/amend.h"
#include "rules/common/scratch.h"
#include "rules/holds/holds.h"
#include "rules/rules.h"
#include "rules/undo.h"
#include "store/conflict.h"

/* A materialization to look at. */
typedef struct Target
{
	const char *name;
	const Write *write; /* if the agent wrote it */
	List *collections;	/* otherwise, those of its collections that have changed */
	bool is_reader;		/* of one that is relaxed */
	bool is_holder;
	bool has_lifts;
} Target;

typedef struct Commit
{
	Scene *scene;
	NameMap *by_name;
	List *targets;
} Commit;

static Target *
target_of(Commit *commit, const char *name)
{
	Target *target = name_map_get(commit->by_name, name);

	if (target == NULL)
	{
		target = palloc0(sizeof(Target));
		target->name = name;
		name_map_put(commit->by_name, name, target);
		commit->targets = lappend(commit->targets, target);
	}
	return target;
}

static Target *
concern(Commit *commit, const char *name, const Outlook *collection)
{
	Target *target = target_of(commit, name);

	if (target->collections == NIL || llast(target->collections) != collection->name)
		target->collections = lappend(target->collections, (void *) collection->name);
	return target;
}

static void
add_collection(Commit *commit, const Write *write)
{
	const char *name = write->after->name;
	List *holders = ledger_holders(name);
	Outlook *collection;
	ListCell *cell;

	if (holders == NIL && !write_resets_collection(write) && !ledger_awaits_schema(name))
		return;

	collection = outlook_of(commit->scene->outlooks, name);
	outlook_add_commit(collection, write);
	foreach(cell, holders)
		concern(commit, lfirst(cell), collection)->is_holder = true;

	if (!outlook_is_relaxed(collection) || !outlook_involves_inference(collection))
		return;
	foreach(cell, host_readers(collection->live))
		concern(commit, lfirst(cell), collection)->is_reader = true;
}

/* Returns whether the draft has lifts. */
static bool
add_publication(Commit *commit, const FlowPublication *publication)
{
	List *lifted;
	bool still_due;
	const char *owner;
	ListCell *cell;

	commit->scene->cause = publication_cause(publication);
	if (ledger_is_disabling(publication->draft_id, &still_due))
	{
		/* The agent checked expect_pub_id when it began the build, which may be long ago. */
		if (!still_due)
			ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
							errmsg("this publication is no longer needed, because the field "
								   "that it is about has returned or been given up")));
		return false;
	}

	commit->scene->publication = publication;
	if ((lifted = ledger_lifted_tasks(publication->draft_id)) == NIL)
		return false;

	/* Prepare and Undo write these records under the draft's lock. */
	if (!host_lock_draft(publication->draft_id, SKIP_IF_LOCKED, &owner))
		report_concurrent_change("the draft");
	foreach(cell, lifted)
	{
		Target *target = name_map_get(commit->by_name, lfirst(cell));

		if (target != NULL && target->write != NULL)
			target->has_lifts = true;
	}
	return true;
}

/*
 * A task's own commit locks it before its collections, and the agent does not retry a deadlock.
 */
static LiveSpec *
lock_task(const char *name)
{
	LiveSpec *task;

	if (!host_lock_live_spec(name, SPEC_MATERIALIZATION, SKIP_IF_LOCKED, &task))
		report_concurrent_change(name);
	return task;
}

static void
settle_target(Scene *scene, const Target *target)
{
	const Write *write = target->write;
	LiveSpec *task;
	List *holds;
	List *lifts = NIL;
	Settling *settling;

	if (write == NULL)
	{
		if (!target->is_holder && ledger_mode(RULE_RESETS, target->name) == MODE_OFF)
			return;
		task = lock_task(target->name);
		holds = ledger_open_holds(target->name, target->collections);
	}
	else
	{
		holds = ledger_open_holds(target->name, NIL);
		if (target->has_lifts)
			lifts = lifts_seen_by(scene->publication, target->name,
								  write->before ? write->before->spec : (StoredJson){0});
		else if (holds == NIL && write_is_touch(write) && !target->is_reader)
			return;
		task = write->after->spec.datum ? write->after : NULL;
	}

	settling = settling_begin(scene, target->name, task, write, holds);
	if (settling->model != NULL && settling->model->problem != NULL)
	{
		/*
		 * The task's own commit could lose an entry, so it fails.  Another's must not: the
		 * task's next build will get here.
		 */
		if (write != NULL && (holds != NIL || lifts != NIL))
			settling_check(settling);
		ledger_log(&scene->cause,
				   (Event){.name = target->name,
						   .action = "declined",
						   .detail = psprintf("The task is left to the agent. %s",
											  settling->model->problem),
						   .once = true});
		return;
	}
	settle_task(settling, lifts);
	settling_finish(settling);
}

/* Drops the draft's lifts, unless another publication of it may yet commit them again. */
static void
close_draft(FlowId draft_id)
{
	forget_edits(draft_id);
	if (!draft_use(draft_id, 0).queued)
		ledger_drop_taken_back(draft_id);
}

void
settle_commit(void)
{
	List *notes = notes_take(NOTE_DATAFLOW);
	const FlowPublication *publication;
	Commit commit;
	bool has_lifts;
	ListCell *cell;

	if (notes == NIL || ledger_is_paused())
		return;

	commit = (Commit){scene_create(), name_map_create(), NIL};
	commit.scene->is_commit = true;
	foreach(cell, host_read_writes(notes))
	{
		const Write *write = lfirst(cell);

		if (!write_is_touch(write))
			commit.scene->cause.pub_id = write->after->last_pub_id;

		if (write->after->type == SPEC_MATERIALIZATION)
			target_of(&commit, write->after->name)->write = write;
		else if (write->after->type == SPEC_COLLECTION && !write_is_touch(write))
			add_collection(&commit, write);
	}
	if (commit.targets == NIL)
		return;

	publication = host_this_publication();
	has_lifts = publication != NULL && add_publication(&commit, publication);

	foreach(cell, commit.targets)
	{
		const Target *target = lfirst(cell);
		MemoryContext outer = scratch_begin();

		settle_target(commit.scene, target);
		if (target->write != NULL)
			amend_if_overtaken(target->write, &commit.scene->cause);
		scratch_end(outer);
	}
	if (has_lifts)
		close_draft(publication->draft_id);
}
