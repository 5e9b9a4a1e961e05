/*
 * recovery.c
 *		Finding, in a capture's history, the hand-written bindings that auto-discovers removed,
 *		and drafting their return.
 */
#include "postgres.h"

#include "funcapi.h"
#include "utils/datum.h"
#include "utils/timestamp.h"

#include "discover/discover.h"

/* How release 0.1.0 marked a history row that only looks like an auto-discover's. */
#define OLD_MARK SIGNATURE "This was not an automatic discovery"

/* The detail of the drafted capture, by which a later call finds the draft. */
#define DRAFT_MARK SIGNATURE "This draft puts back bindings that automatic discovery deleted."

typedef struct LostBinding
{
	Binding *binding;
	TimestampTz lost_at;
	FlowId pub_id;
	bool was_alone; /* in a file source, so it may have been the root */
} LostBinding;

/* A walk through one capture's history.  It holds one page of rows, and what is lost so far. */
typedef struct Replay
{
	MemoryContext context;
	const char *name;
	List *lost;
	Datum previous; /* the model before the row at hand, as it is stored */
} Replay;

/* The row may be NULL. */
static TaskModel *
read_model(const HistoryRow *row)
{
	return capture_read_past(row ? stored_json(row->spec) : NULL);
}

/* Forgets the bindings that a model has, or all of them if the capture was deleted. */
static void
forget_returned(Replay *replay, TaskModel *model)
{
	ListCell *cell;

	foreach(cell, replay->lost)
	{
		LostBinding *lost = lfirst(cell);

		if (span_is_set(model->root) && task_find_binding(model, lost->binding) == NULL)
			continue;
		replay->lost = foreach_delete_current(replay->lost, cell);
		pfree((void *) lost->binding->collection_name);
		pfree(lost->binding);
		pfree(lost);
	}
}

static void
add_dropped(Replay *replay, const HistoryRow *row, const TaskModel *model)
{
	STATEMENT(
		intended, ON_STATE,
		"SELECT FROM flowrules._intended_removals WHERE catalog_name = $1 AND pub_id = $2");
	const TaskModel *before = capture_read_past(stored_json((StoredJson){replay->previous}));
	List *dropped = model->problem ? NIL : capture_dropped_bindings(before, model);
	Connector connector;
	MemoryContext caller;

	if (dropped == NIL ||
		query_run(&intended, ARGS(arg_text(replay->name), arg_id(row->pub_id))) > 0)
		return;

	/* The capture may have had another connector then, whose removals were right. */
	connector = find_connector(before->spec);
	dropped = filter_bindings(connector, dropped);

	caller = MemoryContextSwitchTo(replay->context);
	foreach_ptr(const Binding, binding, dropped)
		replay->lost = lappend(
			replay->lost,
			palloc_copy(LostBinding, binding_copy(binding), row->published_at, row->pub_id,
						connector.is_file_source && list_length(before->bindings) == 1));
	MemoryContextSwitchTo(caller);
}

static void
replay_row(Replay *replay, const HistoryRow *row)
{
	bool is_auto_discover = history_is_auto_discover(row) && !strstr(row->detail, OLD_MARK);
	MemoryContext outer = scratch_begin();

	if (replay->lost != NIL || is_auto_discover)
	{
		TaskModel *model = read_model(row);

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

/*
 * Was a lone binding a root that moved?  It was if, while the capture had it, an auto-discover
 * returned it, or a config spelled it that has since been edited to spell the new root.
 */
static bool
was_moved_root(const LiveSpec *live, const LostBinding *lost)
{
	const TaskModel *result = read_model(host_history_at(live, lost->pub_id));
	const char *root = binding_stream(lost->binding);
	const char *new_root = result->bindings ? binding_stream(linitial(result->bindings)) : "";
	bool moved = false;

	for (FlowId reached = lost->pub_id; reached != 0 && !moved;)
	{
		MemoryContext outer = scratch_begin();
		const HistoryRow *row = host_history_before(live, reached);
		TaskModel *model = read_model(row);
		const Binding *same = task_find_binding(model, lost->binding);

		reached = row && same && strcmp(binding_stream(same), root) == 0 ? row->pub_id : 0;
		moved = reached != 0 &&
				((history_is_auto_discover(row) && !strstr(row->detail, SIGNATURE) &&
				  strcmp(binding_found_as(same), root) == 0) ||
				 root_has_moved(root, task_config(model), new_root, task_config(result)));
		scratch_end(outer);
	}
	return moved;
}

/* What auto-discovers removed and no later model had, each in its latest form. */
static List *
find_lost(LiveSpec *live)
{
	Replay replay = {.context = CurrentMemoryContext, .name = live->name};
	List *lost = NIL;
	FlowId reached = 0;

	for (bool more = true; more;)
	{
		MemoryContext outer = scratch_begin();
		const List *page = host_history_after(live, reached);

		foreach_ptr(const HistoryRow, row, page)
		{
			replay_row(&replay, row);
			reached = row->pub_id;
		}
		more = page != NIL;
		scratch_end(outer);
	}

	forget_returned(&replay, task_read(TASK_CAPTURE, stored_json(live->spec)));
	foreach_ptr(LostBinding, each, replay.lost)
	{
		if (!each->was_alone || !was_moved_root(live, each))
			lost = lappend(lost, each);
	}
	return lost;
}

/* The agent gives no path to a binding that has never run, but a file source's is its stream. */
static void
put_lost_row(const ReturnSetInfo *result, const char *name, const LostBinding *lost)
{
	Binding *binding = lost->binding;
	bool by_stream = !binding_has_path(binding) && *binding_stream(binding) != '\0';
	Datum values[] = {
		CStringGetTextDatum(name),
		CStringGetTextDatum(span_to_cstring(binding->node)),
		TimestampTzGetDatum(lost->lost_at),
		flow_id_to_datum(lost->pub_id),
		texts_to_datum(by_stream ? list_make1(binding_stream(binding)) : binding_path(binding)),
		CStringGetTextDatum(binding_collection(binding))};
	bool nulls[lengthof(values)] = {false};

	tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
}

ENTRY_POINT(lost_bindings)
{
	const List *names = listed_captures(required_text(fcinfo, 0, "prefix"));

	InitMaterializedSRF(fcinfo, 0);
	foreach_ptr(const char, name, names)
	{
		MemoryContext outer = scratch_begin();
		LiveSpec *live = host_live_spec(name, SPEC_CAPTURE);

		if (live != NULL && find_connector(stored_json(live->spec)).is_listed)
		{
			foreach_ptr(const LostBinding, lost, find_lost(live))
				put_lost_row((ReturnSetInfo *) fcinfo->resultinfo, name, lost);
		}
		scratch_end(outer);
	}
	return (Datum) 0;
}

/* The lock makes two calls for one capture take turns, so that the second finds the first's draft. */
static LiveSpec *
lock_recoverable(const char *name, const char *user_id)
{
	STATEMENT(user, ON_HOST, "SELECT FROM auth.users WHERE id = $1::uuid");
	LiveSpec *live;

	if (query_run(&user, ARGS(arg_text(user_id))) == 0)
		ereport(ERROR,
				(errcode(ERRCODE_UNDEFINED_OBJECT), errmsg("user %s does not exist", user_id)));
	if (!host_may_edit(user_id, name))
		ereport(ERROR, (errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
						errmsg("user %s may not edit \"%s\"", user_id, name)));
	if (!host_lock_live_spec(name, SPEC_CAPTURE, WAIT, &live) || live == NULL)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_OBJECT),
						errmsg("capture \"%s\" does not exist", name)));
	return live;
}

/* Tells the caller and the log. */
static void
warn(const char *name, const char *message, const char *hint, Event event)
{
	ereport(WARNING, (errmsg_internal("%s", message), errhint("%s", hint)));
	event.name = name;
	event.action = "declined";
	event.detail = psprintf("In the recovery, %s. %s", message, hint);
	log_event(NULL, event);
}

/* The lost bindings that can be published.  A disabled binding needs no target. */
static List *
choose_restorable(const char *name, const List *lost)
{
	List *restorable = NIL;

	foreach_ptr(const LostBinding, each, lost)
	{
		Binding *binding = each->binding;
		const char *target = binding_collection(binding);

		if (binding->disabled || host_live_spec(target, SPEC_COLLECTION) != NULL)
			restorable = lappend(restorable, binding);
		else
			warn(
				name,
				psprintf(
					"binding \"%s\" cannot be restored, because its target %s no longer exists",
					binding_label(binding), target),
				"Create the collection and draft again, or add the binding by hand.",
				(Event){.collection = target, .value = span_to_cstring(binding->node)});
	}
	return restorable;
}

/* A root that is enabled may have readers by now, so what gives way is for the user to say. */
static void
warn_of_running_root(const LiveSpec *live, TaskModel *model, const LostBinding *lost)
{
	foreach_ptr(Binding, found, read_model(host_history_at(live, lost->pub_id))->bindings)
	{
		const Binding *root = task_find_binding(model, found);

		if (root != NULL && !root->disabled)
			warn(live->name,
				 psprintf("root binding \"%s\" is enabled, so files may be captured twice",
						  binding_label(root)),
				 "Before publishing, disable it or the restored bindings below it.",
				 (Event){0});
	}
}

/*
 * The user's recovery draft for this capture, or a new one.  The dashboard opens the draft whose
 * detail is the capture's name and which was updated last.
 */
static FlowId
open_draft(const char *name, const char *user_id)
{
	STATEMENT(
		reuse, RUNS_HOST_CODE,
		"UPDATE public.drafts d SET updated_at = clock_timestamp() "
		"WHERE user_id = $2::uuid AND detail = $1 AND EXISTS (SELECT FROM public.draft_specs s "
		"  WHERE s.draft_id::macaddr8 = d.id::macaddr8 AND s.catalog_name::text = $1 "
		"  AND s.detail = '" DRAFT_MARK "') RETURNING id");
	STATEMENT(create, RUNS_HOST_CODE,
			  "INSERT INTO public.drafts (detail, user_id) VALUES ($1, $2::uuid) RETURNING id");
	Row *row = query_row(&reuse, ARGS(arg_text(name), arg_text(user_id)));

	return row_id(row ? row : query_row(&create, ARGS(arg_text(name), arg_text(user_id))),
				  "id");
}

/*
 * Adds the bindings that the drafted capture lacks.  Its user may have edited it since an earlier
 * call, and that stays unless the live capture has changed, so that it could not be published.
 */
static void
fill_draft(FlowId draft_id, const LiveSpec *live, TaskModel *model, const List *bindings)
{
	DraftSpec *drafted = host_draft_spec(draft_id, live->name);
	TaskModel *edited = task_read(TASK_CAPTURE, draft_spec_model(drafted));
	List *missing = NIL;
	const text *spec;

	if (edited->problem == NULL && drafted->expect_pub_id == live->last_pub_id)
		model = edited;
	foreach_ptr(Binding, binding, bindings)
	{
		if (task_find_binding(model, binding) == NULL)
			missing = lappend(missing, binding);
	}

	spec = task_add_bindings(model, missing);
	if (!host_add_draft_spec(draft_id, live, spec, DRAFT_MARK))
		host_set_draft_spec(draft_id, live->name, spec, live->last_pub_id);
}

ENTRY_POINT(draft_recovery)
{
	const char *name = required_text(fcinfo, 0, "capture");
	const char *user_id =
		DatumGetCString(DirectFunctionCall1(uuid_out, required_argument(fcinfo, 1, "user_id")));
	LiveSpec *live = lock_recoverable(name, user_id);
	TaskModel *model = task_read(TASK_CAPTURE, stored_json(live->spec));
	Connector connector = find_connector(model->spec);
	List *lost;
	List *restorable;
	Cause cause = {0};

	task_check(model, psprintf("the stored spec of %s", name));
	if (!connector.is_listed)
		ereport(
			ERROR,
			(errcode(ERRCODE_WRONG_OBJECT_TYPE),
			 errmsg("the connector of capture \"%s\" has no hand-written bindings", name),
			 errhint("flowrules.connectors and flowrules.hand_written list those that do.")));

	lost = find_lost(live);
	if ((restorable = choose_restorable(name, lost)) == NIL)
	{
		ereport(
			NOTICE,
			(errmsg("capture \"%s\" has no binding to restore, so no draft was made", name)));
		PG_RETURN_NULL();
	}
	if (connector.is_file_source)
		warn_of_running_root(live, model, llast(lost));

	cause.draft_id = open_draft(name, user_id);
	fill_draft(cause.draft_id, live, model, restorable);
	log_event(&cause,
			  (Event){.name = name,
					  .action = "recovery_drafted",
					  .detail = psprintf(
						  "This draft puts back bindings that automatic discovery deleted: %s.",
						  describe_bindings(restorable))});
	PG_RETURN_DATUM(flow_id_to_datum(cause.draft_id));
}
