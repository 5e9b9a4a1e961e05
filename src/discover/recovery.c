/*
 * recovery.c
 *		The operator's functions for lost bindings: listing them, drafting their return, and
 *		dismissing them.
 */
#include "postgres.h"

#include "funcapi.h"
#include "miscadmin.h"
#include "utils/timestamp.h"

#include "db/callers.h"
#include "db/capture_drafts.h"
#include "db/drafts.h"
#include "db/rights.h"
#include "discover/lost.h"
#include "discover/messages.h"
#include "model/binding.h"

/* The detail of the drafted capture, by which a later call finds the draft. */
#define DRAFT_MARK SIGNATURE "This draft puts back bindings that automatic discovery deleted."

/*
 * Adds a row to the result of lost_bindings().  The agent gives no path to a binding that has
 * never run, but a file source's path is its stream.
 */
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

/* Lists the lost bindings of all the captures under a prefix. */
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
			foreach_ptr(const LostBinding, lost, find_lost_bindings(live))
				put_lost_row((ReturnSetInfo *) fcinfo->resultinfo, name, lost);
		}
		scratch_end(outer);
	}
	return (Datum) 0;
}

/* Raises an error unless the user exists and may edit the name. */
static void
check_editor(const char *name, const char *user_id)
{
	if (!host_user_exists(user_id))
		ereport(ERROR,
				(errcode(ERRCODE_UNDEFINED_OBJECT), errmsg("user %s does not exist", user_id)));
	if (!host_may_edit(user_id, name))
		ereport(ERROR, (errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
						errmsg("user %s may not edit \"%s\"", user_id, name)));
}

/*
 * Locks and returns a live capture, or raises an error if it is missing or its connector is not
 * listed.  The lock makes two calls take turns, so that the second sees the first's work.
 */
static LiveSpec *
lock_listed_capture(const char *name)
{
	LiveSpec *live;
	const TaskModel *model;

	if (!host_lock_live_spec(name, SPEC_CAPTURE, WAIT, &live) || live == NULL)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_OBJECT),
						errmsg("capture \"%s\" does not exist", name)));

	model = task_read(TASK_CAPTURE, stored_json(live->spec));
	task_check(model, psprintf("the stored spec of %s", name));
	if (!find_connector(model->spec).is_listed)
		ereport(
			ERROR,
			(errcode(ERRCODE_WRONG_OBJECT_TYPE),
			 errmsg("the connector of capture \"%s\" has no hand-written bindings", name),
			 errhint("flowrules.connectors and flowrules.hand_written list those that do.")));
	return live;
}

/* Raises a warning for the caller, and logs it as an event too. */
static void
warn(const char *name, const char *message, const char *hint, Event event)
{
	ereport(WARNING, (errmsg_internal("%s", message), errhint("%s", hint)));
	event.name = name;
	event.action = "declined";
	event.detail = psprintf("In the recovery, %s. %s", message, hint);
	log_event(NULL, event);
}

/*
 * The lost bindings that can be published again, with a warning for each of the others.  An
 * enabled binding needs its target to exist.
 */
static List *
choose_restorable(const char *name, const List *lost)
{
	List *restorable = NIL;

	foreach_ptr(const LostBinding, each, lost)
	{
		Binding *binding = each->binding;
		const char *target = binding_collection(binding);

		CHECK_FOR_INTERRUPTS();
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

/*
 * Warns if the root that replaced a lost binding is enabled.  That root may have readers by
 * now, so it is for the user to say which of the two to disable.
 */
static void
warn_of_running_root(const LiveSpec *live, TaskModel *model, const LostBinding *lost)
{
	foreach_ptr(Binding, found,
				capture_of_history(host_history_at(live, lost->pub_id))->bindings)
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
 * Puts the capture in the draft, with those of the bindings that it lacks.  Its user may have
 * edited it there since an earlier call.  Those edits stay, unless the live capture has changed
 * meanwhile, so that the draft could not be published.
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

/* Drafts a capture with its lost bindings, for a user.  Returns the draft's id, or NULL if none. */
ENTRY_POINT(draft_recovery)
{
	const char *name = required_text(fcinfo, 0, "capture");
	const char *user_id =
		DatumGetCString(DirectFunctionCall1(uuid_out, required_argument(fcinfo, 1, "user_id")));
	LiveSpec *live;
	TaskModel *model;
	List *lost;
	List *restorable;
	Cause cause = {0};

	check_editor(name, user_id);
	live = lock_listed_capture(name);
	model = task_read(TASK_CAPTURE, stored_json(live->spec));
	lost = find_lost_bindings(live);
	restorable = choose_restorable(name, lost);
	if (restorable == NIL)
	{
		ereport(
			NOTICE,
			(errmsg("capture \"%s\" has no binding to restore, so no draft was made", name)));
		PG_RETURN_NULL();
	}
	if (find_connector(model->spec).is_file_source)
		warn_of_running_root(live, model, llast(lost));

	cause.draft_id = host_open_capture_draft(name, user_id, DRAFT_MARK);
	fill_draft(cause.draft_id, live, model, restorable);
	log_event(&cause,
			  (Event){.name = name,
					  .action = "recovery_drafted",
					  .detail = psprintf(
						  "This draft puts back bindings that automatic discovery deleted: %s.",
						  describe_bindings(restorable))});
	PG_RETURN_DATUM(flow_id_to_datum(cause.draft_id));
}

/*
 * Accepts a capture's losses so far, and returns how many bindings that takes off the list.  A
 * binding that is put back and lost again is listed again.
 */
ENTRY_POINT(dismiss_lost_bindings)
{
	const char *name = required_text(fcinfo, 0, "capture");
	List *dismissed = NIL;
	FlowId noted = 0;

	foreach_ptr(const LostBinding, lost, find_lost_bindings(lock_listed_capture(name)))
	{
		if (lost->pub_id != noted)
			state_add_intended_removal(name, lost->pub_id);
		noted = lost->pub_id;
		dismissed = lappend(dismissed, lost->binding);
	}

	if (dismissed != NIL)
		log_event(NULL,
				  (Event){.name = name,
						  .action = "loss_dismissed",
						  .detail = psprintf("At the request of %s these bindings are no "
											 "longer listed as lost: %s.",
											 state_actor(), describe_bindings(dismissed))});
	PG_RETURN_INT32(list_length(dismissed));
}
