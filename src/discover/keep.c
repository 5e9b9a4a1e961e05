/*
 * keep.c
 *		Keep: takes back what an auto-discover did to hand-written bindings, at its commit.
 *
 * Gate cannot stop a discover that is already under way, and lets the one run that decides an
 * undecided binding.  Editing the model alone would change nothing that runs, so the build is
 * rewound and the edges are put back too.  An error fails the commit.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "db/auto_discovers.h"
#include "db/settings.h"
#include "discover/keep.h"
#include "discover/messages.h"
#include "discover/past.h"
#include "discover/record.h"

/*
 * Takes back the agent's write of a collection: its model, its build and its history row.  Not
 * even a reset leaves a trace, since nothing acts on one before it has committed.
 */
static void
restore_collection(Write *write)
{
	host_delete_history(write->after);
	host_set_model(write->after, stored_json(write->before->spec), write->before->last_pub_id);
	host_rewind(write->before);
	write->undone = true;
}

/* The writes that changed an existing collection which one of these bindings writes. */
static List *
find_overwritten(const List *bindings, const List *writes)
{
	const NameMap *writers = bindings_by_target(bindings);
	List *overwritten = NIL;

	foreach_ptr(Write, write, writes)
	{
		bool changed = write->before != NULL && !write_is_touch(write);

		if (changed && name_map_get(writers, write->after->name) != NULL)
			overwritten = lappend(overwritten, write);
	}
	return overwritten;
}

/* The names of the specs that were written. */
static List *
names_of(const List *writes)
{
	List *names = NIL;

	foreach_ptr(const Write, write, writes)
		names = lappend(names, (void *) write->after->name);
	return names;
}

/* Stores what the discover has shown, for the model that the capture is left with. */
static void
save_findings(const Write *write, const Capture *before, const text *spec)
{
	Capture left = *before;

	left.model = task_read(TASK_CAPTURE, spec);
	if (!findings_have_changed(&left))
		return;
	if (!host_lock_capture_status(write->after, SKIP_IF_LOCKED))
		report_concurrent_change(psprintf("the controller of %s", before->name));
	save_live_findings(&left, before);
}

/* Stores the merged model, and puts back the build, the edges and the collections. */
static void
take_back(const Write *write, const Capture *before, const text *spec, const List *overwritten,
		  const char *reason)
{
	bool is_as_before = canonical_equal(span_of_text(spec), before->model->root);

	foreach_ptr(Write, collection, overwritten)
	{
		CHECK_FOR_INTERRUPTS();
		restore_collection(collection);
	}
	(void) amend(&(Amendment){.live = write->after,
							  .before = write->before,
							  .spec = is_as_before ? before->model->spec : spec,
							  .reason = is_as_before ? NULL : reason,
							  .keeps_pub_id = is_as_before,
							  .rebuild = true,
							  .rewind = true});
	host_restore_targets(write->before);
}

/*
 * Takes back what an auto-discover did to a capture's hand-written bindings and to their
 * collections, or in mode observe only logs it.  "write" is the capture's, and "writes" are all
 * those of the commit.
 */
void
keep_hand_written(const Write *write, const List *writes, Connector connector, RuleMode mode)
{
	const char *name = write->after->name;
	Capture before = read_live_capture(write->before, connector);
	const TaskModel *after = task_read(TASK_CAPTURE, stored_json(write->after->spec));
	Cause cause = {.pub_id = write->after->last_pub_id};
	const text *left = after->spec;
	const List *kept;
	const List *overwritten;
	Merge merge;
	bool changes_model;

	task_check(before.model, psprintf("the stored spec of %s", name));
	task_check(after, psprintf("the stored spec of %s", name));
	recall_past_discovers(&before, write->before);
	note_discover(&before, after);
	kept = hand_written_bindings(&before);

	/* A root that stays is kept like the others, since a reset has raised its backfill counter. */
	if (connector.is_file_source && kept == NIL)
	{
		const List *replaced = capture_dropped_bindings(before.model, after);

		if (replaced == NIL)
			kept = before.model->bindings;
		else if (mode == MODE_ENFORCE)
			log_event(&cause,
					  (Event){.name = name,
							  .action = "declined",
							  .detail = psprintf(MSG_ROOT_MOVED, describe_bindings(replaced))});
	}

	/* A file source has one schema for all files, so its discover has nothing to add to any. */
	overwritten = find_overwritten(connector.is_file_source ? after->bindings : kept, writes);
	merge = capture_merge(before.model, after, kept, connector.is_file_source && kept != NIL);
	changes_model = merge.dropped != NIL || merge.withheld != NIL;
	if (changes_model || overwritten != NIL)
	{
		const char *reason = describe_merge(&before, &merge, names_of(overwritten));

		log_event(&cause, (Event){.name = name,
								  .action = "bindings_kept",
								  .detail = reason,
								  .observed = mode == MODE_OBSERVE});
		if (mode == MODE_ENFORCE)
		{
			take_back(write, &before, merge.spec, overwritten, reason);
			left = merge.spec;
		}
	}
	save_findings(write, &before, left);
}

/* capture_keep_bindings() for SQL, which works on two models and changes nothing stored. */
ENTRY_POINT(keep_bindings)
{
	TaskModel *before = task_read(TASK_CAPTURE, PG_GETARG_TEXT_PP(0));
	TaskModel *after = task_read(TASK_CAPTURE, PG_GETARG_TEXT_PP(1));

	task_check(before, "argument \"before\"");
	task_check(after, "argument \"after\"");
	PG_RETURN_TEXT_P(capture_keep_bindings(before, after));
}
