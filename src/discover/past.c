/*
 * past.c
 *		Deciding undecided bindings by discovers of the past: those from before flowrules came, or
 *		while it was paused, and those that returned a binding which has since gone and come back.
 *
 * All of these can only say that a binding was returned.  Where none does, it stays protected.
 *
 * The latest auto-discover in the controller's status speaks for the bindings that it did not
 * remove, and that were written well before it.  The latest one in the history speaks for those
 * that are still as it published them.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "db/auto_discovers.h"
#include "discover/messages.h"
#include "discover/past.h"
#include "model/binding.h"
#include "model/schedule.h"

/* How release 0.1.0 marked a history row that only looks like an auto-discover's. */
#define OLD_MARK SIGNATURE "This was not an automatic discovery"

/*
 * Does a history row, which may be NULL, look like an auto-discover's?  That is no proof, since
 * a draft of the system user may have any detail.
 */
bool
history_is_auto_discover(const HistoryRow *row)
{
	if (row == NULL || !row->by_system)
		return false;
	return has_prefix(row->detail, AUTO_DISCOVER_DETAIL) &&
		   strstr(row->detail, OLD_MARK) == NULL;
}

/*
 * Marks as returned the undecided bindings that the capture once had as discovered ones.  A
 * file in git still has the binding of a dropped table, and brings it back with each push.
 * That does not make it hand-written, unless its resource or its target has been changed.
 */
void
recall_former_bindings(Capture *capture)
{
	const List *undecided = bindings_with(capture, NOT_SEEN);

	foreach_ptr(const Binding, binding,
				state_former_bindings(capture->name, undecided, binding_digests(undecided)))
		note_finding(capture, binding, RETURNED);
}

/* Those of the bindings that a model of the history has too. */
static List *
bindings_in(const List *bindings, StoredJson spec)
{
	TaskModel *model = capture_read_past(stored_json(spec));
	List *common = NIL;

	foreach_ptr(Binding, binding, bindings)
	{
		CHECK_FOR_INTERRUPTS();
		if (task_find_binding(model, binding) != NULL)
			common = lappend(common, binding);
	}
	return common;
}

/*
 * Indexes the bindings that a status lists as removed.  Each is entered under the first part of
 * its path, and also under its target, since a binding may have no path.
 */
static NameMap *
index_removals(Span removed)
{
	NameMap *removals = name_map_create();

	foreach_item(removal, removed)
	{
		SpanCursor path = span_cursor(span_member(removal.value, "resource_path"));
		const char *name = span_next(&path) ? span_string(path.value) : NULL;
		const char *target = span_string(span_member(removal.value, "target"));

		if (name != NULL)
			name_map_put(removals, name, (void *) removal.value.start);
		if (target != NULL)
			name_map_put(removals, target, (void *) removal.value.start);
	}
	return removals;
}

/*
 * Learns from the latest auto-discover in the controller's status, which is there even if it
 * changed nothing.  It returned each binding that the capture had throughout its run, unless it
 * lists that as removed.  A binding that Keep put back is listed as removed too.
 */
static void
recall_status(Capture *capture, const LiveSpec *live)
{
	Span success = status_last_success(host_capture_status(live));
	const char *ended_at = span_string(span_member(success, "ts"));
	const List *models = NIL;
	const NameMap *removals = index_removals(span_member(success, "removed"));
	StoredFindings findings = {0};
	const TaskModel *first;
	List *outlived;

	if (ended_at != NULL)
		models = host_models_during_discover(live, ended_at);
	if (models == NIL)
		return;
	first = capture_read_past(stored_json(*(StoredJson *) linitial(models)));
	if (strcmp(capture_image(first->spec), capture->connector.image) != 0)
		return;

	outlived = first->bindings;
	foreach_ptr(const StoredJson, spec, list_copy_tail(models, 1))
		outlived = bindings_in(outlived, *spec);

	foreach_ptr(Binding, binding, outlived)
	{
		List *keys = binding_keys(capture, binding);

		CHECK_FOR_INTERRUPTS();
		if (name_map_get(removals, linitial(keys)) == NULL &&
			name_map_get(removals, binding_collection(binding)) == NULL)
			findings.returned = list_concat(findings.returned, keys);
	}
	adopt_findings(capture, &findings);
}

/* Have two bindings the same target, and the same resource but for _meta? */
static bool
is_same_binding(Binding *binding, Binding *other)
{
	return strcmp(binding_collection(binding), binding_collection(other)) == 0 &&
		   strcmp(canonical_text(binding->resource, "_meta"),
				  canonical_text(other->resource, "_meta")) == 0;
}

/*
 * Learns from the latest auto-discover in the history that Keep left alone, which published
 * just what the connector returned.  That may be long ago, so a binding counts only if its
 * resource and its target are still the same.
 */
static void
recall_history(Capture *capture, const LiveSpec *live)
{
	FlowId pub_id = host_last_auto_discover(live, MSG_KEPT);
	const HistoryRow *row = pub_id ? host_history_at(live, pub_id) : NULL;
	TaskModel *published;

	if (!history_is_auto_discover(row) || state_is_intended_removal(live->name, pub_id))
		return;
	published = capture_read_past(stored_json(row->spec));
	if (strcmp(capture_image(published->spec), capture->connector.image) != 0)
		return;
	if (capture->connector.is_file_source && list_length(published->bindings) != 1)
		return;

	foreach_ptr(Binding, binding, bindings_with(capture, NOT_SEEN))
	{
		Binding *then = task_find_binding(published, binding);

		CHECK_FOR_INTERRUPTS();
		if (then != NULL && is_same_binding(binding, then))
			note_finding(capture, binding, RETURNED);
	}
}

/*
 * Decides what it can of a live capture's undecided bindings, from all three sources above.
 * This reads the history, so it is called when Gate first sees the capture, and after that only
 * where it matters whether a binding is discovered or undecided.
 */
void
recall_past_discovers(Capture *capture, const LiveSpec *live)
{
	if (!capture->connector.is_listed || protected_bindings(capture) == NIL)
		return;

	recall_former_bindings(capture);
	if (bindings_with(capture, NOT_SEEN) != NIL)
		recall_status(capture, live);
	if (bindings_with(capture, NOT_SEEN) != NIL)
		recall_history(capture, live);
}
