/*
 * recovery.c
 *		Finding, in a file source's history, the bindings that auto-discovers removed, and
 *		drafting their return.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "utils/datum.h"

#include "rules/common/amend.h"
#include "rules/common/file_source.h"
#include "rules/common/scratch.h"
#include "rules/rules.h"

/* A walk through one capture's history.  It holds one page of rows, and what is lost so far. */
typedef struct Replay
{
	MemoryContext context;
	List *lost;
	Datum previous; /* the model before the row at hand, as it is stored */
} Replay;

static Task *
read_model(Datum stored)
{
	return task_read(TASK_CAPTURE, stored_json(&(StoredJson){stored, NULL}));
}

/* Forgets the bindings that a model has, or all of them if the capture was deleted. */
static void
forget_returned(Replay *replay, Task *model)
{
	ListCell *cell;

	foreach(cell, replay->lost)
	{
		LostBinding *lost = lfirst(cell);
		Binding like = *lost->binding; /* so that what the search caches goes with it */

		if (span_is_set(model->root) && task_find_binding(model, &like) == NULL)
			continue;
		replay->lost = foreach_delete_current(replay->lost, cell);
		pfree(lost->binding);
		pfree(lost);
	}
}

static void
add_dropped(Replay *replay, const HistoryRow *row, Task *model)
{
	Task *before = read_model(replay->previous);
	List *dropped = model->problem ? NIL : capture_dropped_bindings(before, model);
	MemoryContext caller;
	ListCell *cell;

	/* The capture may have had another connector then, whose removals were right. */
	if (dropped == NIL || !ledger_is_filesource(capture_image(before->spec)))
		return;

	caller = MemoryContextSwitchTo(replay->context);
	foreach(cell, dropped)
	{
		LostBinding *lost = palloc(sizeof(LostBinding));

		*lost = (LostBinding){binding_copy(lfirst(cell)), row->published_at, row->pub_id};
		replay->lost = lappend(replay->lost, lost);
	}
	MemoryContextSwitchTo(caller);
}

static void
replay_row(Replay *replay, const HistoryRow *row)
{
	bool is_auto_discover =
		history_is_auto_discover(row) && !strstr(row->detail, SIGNATURE NOT_AUTO_DISCOVER);
	MemoryContext outer = scratch_begin();

	if (replay->lost != NIL || is_auto_discover)
	{
		Task *model = read_model(row->spec.datum);

		forget_returned(replay, model);
		if (is_auto_discover)
			add_dropped(replay, row, model);
	}
	scratch_end(outer);

	if (replay->previous)
		pfree(DatumGetPointer(replay->previous));
	outer = MemoryContextSwitchTo(replay->context);
	replay->previous = row->spec.datum ? datumCopy(row->spec.datum, false, -1) : (Datum) 0;
	MemoryContextSwitchTo(outer);
}

/* What auto-discovers removed and no later model had, each in its latest form. */
static List *
find_lost(LiveSpec *capture)
{
	Replay replay = {CurrentMemoryContext, NIL, (Datum) 0};
	FlowId reached = 0;
	bool more = true;

	while (more)
	{
		MemoryContext outer = scratch_begin();
		List *page = host_history_after(capture, reached);
		ListCell *cell;

		foreach(cell, page)
		{
			replay_row(&replay, lfirst(cell));
			reached = ((HistoryRow *) lfirst(cell))->pub_id;
		}
		more = page != NIL;
		scratch_end(outer);
	}

	if (replay.lost != NIL)
		forget_returned(&replay, task_read(TASK_CAPTURE, stored_json(&capture->spec)));
	return replay.lost;
}

void
list_lost_bindings(const char *prefix, LostSink sink, void *arg)
{
	ListCell *name;
	ListCell *cell;

	foreach(name, file_source_names(prefix))
	{
		MemoryContext outer = scratch_begin();
		LiveSpec *capture = host_live_spec(lfirst(name), SPEC_CAPTURE);

		foreach(cell, capture ? find_lost(capture) : NIL)
			sink(lfirst(name), lfirst(cell), arg);
		scratch_end(outer);
	}
}

static LiveSpec *
find_recoverable_capture(const char *name, const char *user_id)
{
	LiveSpec *capture;

	if (!host_user_exists(user_id))
		ereport(ERROR,
				(errcode(ERRCODE_UNDEFINED_OBJECT), errmsg("user %s does not exist", user_id)));
	if (!prefixes_cover(host_editable_prefixes(user_id), name))
		ereport(ERROR, (errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
						errmsg("user %s may not edit \"%s\"", user_id, name)));
	if ((capture = host_live_spec(name, SPEC_CAPTURE)) == NULL)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_OBJECT),
						errmsg("capture \"%s\" does not exist", name)));
	if (!is_file_source(capture))
		ereport(ERROR, (errcode(ERRCODE_WRONG_OBJECT_TYPE),
						errmsg("capture \"%s\" is not a file source", name),
						errhint("flowrules.connectors lists the images that are.")));
	return capture;
}

/*
 * The lost bindings that can be published.  Tells the caller, the log and the draft's detail
 * about the others.  A disabled binding needs no target.
 */
static List *
choose_restorable(const LiveSpec *capture, const List *lost, StringInfo remarks)
{
	List *restorable = NIL;
	const ListCell *cell;

	foreach(cell, lost)
	{
		Binding *binding = ((LostBinding *) lfirst(cell))->binding;
		const char *target = binding_collection(binding);
		const char *sentence;

		if (binding->disabled || host_live_spec(target, SPEC_COLLECTION) != NULL)
		{
			restorable = lappend(restorable, binding);
			continue;
		}

		sentence =
			psprintf("Binding \"%s\" is not restored, because its target %s no longer exists.",
					 binding_label(binding), target);
		ereport(
			WARNING,
			(errmsg("binding \"%s\" cannot be restored, because its target %s no longer exists",
					binding_label(binding), target),
			 errhint("Create the collection and draft again, or add the binding by hand.")));
		appendStringInfo(remarks, "\n%s", sentence);
		ledger_log(NULL, (Event){.name = capture->name,
								 .action = "declined",
								 .detail = sentence,
								 .collection = target,
								 .value = span_to_cstring(binding->node)});
	}
	return restorable;
}

/*
 * The auto-discover that dropped a binding left only the root in the model.  If that is enabled
 * now, it may have readers, so whether it or the restored bindings give way is for the user.
 */
static void
warn_of_running_root(const LiveSpec *capture, Task *model, const LostBinding *lost,
					 StringInfo remarks)
{
	const HistoryRow *row = host_history_at(capture, lost->pub_id);
	ListCell *cell;

	foreach(cell, row ? read_model(row->spec.datum)->bindings : NIL)
	{
		const Binding *root = task_find_binding(model, lfirst(cell));

		if (root == NULL || root->disabled)
			continue;
		ereport(WARNING,
				(errmsg("root binding \"%s\" is enabled, so files may be captured twice",
						binding_label(root)),
				 errhint("Before publishing, disable it or the restored bindings below it.")));
		appendStringInfo(remarks,
						 "\nRoot binding \"%s\" is enabled, so files may be captured twice. "
						 "Before publishing, disable it or the restored bindings below it.",
						 binding_label(root));
	}
}

/* Returns the new draft, or zero if there is nothing to put in one. */
FlowId
draft_recovery(const char *name, const char *user_id)
{
	LiveSpec *capture = find_recoverable_capture(name, user_id);
	Task *model = task_read(TASK_CAPTURE, stored_json(&capture->spec));
	StringInfoData remarks;
	List *lost;
	List *restorable;
	const char *sentence;
	Cause cause = {0};

	task_check(model, psprintf("the stored spec of %s", name));
	initStringInfo(&remarks);
	lost = find_lost(capture);
	restorable = choose_restorable(capture, lost, &remarks);
	if (restorable == NIL)
	{
		ereport(
			NOTICE,
			(errmsg("capture \"%s\" has no binding to restore, so no draft was made", name)));
		return 0;
	}

	warn_of_running_root(capture, model, llast(lost), &remarks);
	sentence = psprintf("This draft puts back bindings that automatic discovery deleted: %s.",
						describe_bindings(restorable));
	cause.draft_id =
		host_create_draft(user_id, psprintf(SIGNATURE "%s%s", sentence, remarks.data));
	(void) host_add_draft_spec(cause.draft_id, capture, capture_add_bindings(model, restorable),
							   NULL);
	ledger_log(&cause, (Event){.name = name, .action = "recovery_drafted", .detail = sentence});
	return cause.draft_id;
}
