/*
 * captures.c
 *		Keeping a capture's bindings, and gating its status.  The input is [before, after].
 */
#include "postgres.h"

#include "model/capture.h"
#include "model/root.h"
#include "model/schedule.h"

#include "../subject.h"

static const Json *
path_of(const Json *resource)
{
	const Json *path = json_get(json_get(resource, "_meta"), "path");

	return json_is(path, SPAN_ARRAY) && json_count(path) > 0 ? path : NULL;
}

/* How many of the bindings have the identity of this one? */
static int
count_matches(const Json *bindings, const Json *binding)
{
	const Json *wanted = json_get(binding, "resource");
	int count = 0;

	foreach_json(candidate, bindings)
	{
		const Json *resource = json_get(candidate, "resource");

		if (path_of(wanted) && path_of(resource)
				? json_equal(path_of(wanted), path_of(resource), NULL)
				: json_equal(wanted, resource, "_meta"))
			count++;
	}
	return count;
}

static const text *
keep(const TaskModel *before, const text *after)
{
	return capture_keep_bindings(before, task_read(TASK_CAPTURE, after));
}

static void
check_keep(const TaskModel *before, const text *after)
{
	const text *result = keep(before, after);
	Json *old = json_get(json_read(before->spec), "bindings");
	Json *discovered = json_get(json_read(after), "bindings");
	Json *merged = json_get(subject_result(result), "bindings");
	bool may_have_dropped = false;

	EXPECT("keep_bindings changes no byte outside the bindings",
		   same_outside(after, lappend(NIL, discovered), result, lappend(NIL, merged)));
	EXPECT("keep_bindings is idempotent", same_texts(keep(before, result), result));
	foreach_json(binding, old)
	{
		EXPECT("no binding is lost", count_matches(merged, binding) > 0);
		may_have_dropped |= count_matches(discovered, binding) == 0;
	}
	foreach_json(binding, discovered)
	{
		EXPECT("no discovered binding is lost", count_matches(merged, binding) > 0);
		may_have_dropped |= count_matches(old, binding) > 1;
	}
	if (!may_have_dropped)
		EXPECT("a discover that dropped nothing is left as it is", same_texts(result, after));
	if (same_texts(result, after))
		return;

	for (int i = 0; i < Max(json_count(old), json_count(merged)); i++)
	{
		const Json *binding = json_item(merged, i);

		if (i < json_count(old))
			EXPECT("the old bindings come first, in order and byte for byte",
				   binding && same_bytes(binding->bytes, json_item(old, i)->bytes));
		else
			EXPECT("the new bindings are disabled", json_is_true(json_get(binding, "disable")));
	}
}

static void
check_recovery(const TaskModel *before, const TaskModel *after)
{
	const Json *all =
		json_get(subject_result(task_add_bindings(after, before->bindings)), "bindings");
	int own = list_length(after->bindings);

	EXPECT("recovery adds each binding once",
		   json_count(all) == own + list_length(before->bindings));
	for (int i = 0; i < json_count(all); i++)
	{
		const Binding *binding =
			i < own ? list_nth(after->bindings, i) : list_nth(before->bindings, i - own);

		EXPECT("recovered bindings come last, byte for byte",
			   same_bytes(json_item(all, i)->bytes, binding->node));
	}
}

static bool
writes_any(const List *bindings, const Json *target)
{
	foreach_ptr(Binding, binding, bindings)
	{
		if (strcmp(binding_collection(binding), target->string) == 0)
			return true;
	}
	return false;
}

/* Some of the old bindings are hand-written. */
static void
check_merge(const TaskModel *before, const TaskModel *after)
{
	const Json *old = json_get(json_read(before->spec), "bindings");
	Json *discovered = json_get(json_read(after->spec), "bindings");
	List *kept = NIL;
	Merge merge;
	Json *merged;

	foreach_ptr(Binding, binding, before->bindings)
		kept = one_in(2) ? lappend(kept, binding) : kept;
	merge = capture_merge(before, after, kept, false);
	merged = json_get(subject_result(merge.spec), "bindings");

	EXPECT(
		"a merge changes no byte outside the bindings",
		same_outside(after->spec, lappend(NIL, discovered), merge.spec, lappend(NIL, merged)));
	EXPECT("a merge adds what was dropped, and takes out what it withholds",
		   json_count(merged) == json_count(discovered) + list_length(merge.dropped) -
									 list_length(merge.withheld));
	if (kept == NIL)
		EXPECT("without hand-written bindings a discover stands",
			   same_texts(merge.spec, after->spec));

	for (int i = 0; i < json_count(merged); i++)
	{
		const Json *binding = json_item(merged, i);

		if (i < list_length(kept))
			EXPECT("the hand-written bindings come first, in order and byte for byte",
				   same_bytes(binding->bytes, ((Binding *) list_nth(kept, i))->node));
		else if (count_matches(old, binding) == 0)
			EXPECT("no new binding shares the target of a hand-written one",
				   !writes_any(kept, json_get(binding, "target")));
	}
}

/* Any object will do for a status, with any value for its schedule and its alerts. */
static void
check_gate(const Json *schedule, const Json *alerts)
{
	const text *status = text_of_string(
		psprintf("{\"type\":\"Capture\",\"auto_discover\":%s,\"alerts\":{\"other\":%s,"
				 "\"auto_discover_failed\":{}}}",
				 string_of(schedule->bytes), string_of(alerts->bytes)));
	const text *closed = status_close_gate(status);
	const Json *left = json_get(subject_result(closed), "alerts");
	const text *opened = status_open_gate(closed, NULL);

	EXPECT("a closed gate has its interval",
		   strcmp(status_interval(closed), CLOSED_INTERVAL) == 0);
	EXPECT("closing a gate twice changes nothing",
		   same_texts(status_close_gate(closed), closed));
	EXPECT("closing a gate ends its own alert, and no other",
		   json_count(left) == 1 && same_bytes(json_get(left, "other")->bytes, alerts->bytes));
	EXPECT("an opened gate has no interval",
		   json_get(json_get(subject_result(opened), "auto_discover"), "interval") == NULL);
	EXPECT("an opened gate gets the host's interval back",
		   strcmp(status_interval(status_open_gate(closed, "\"30m\"")), "30m") == 0);
}

void
check_captures(const text *input, Json *parsed)
{
	TaskModel *tasks[2];

	if (json_count(parsed) < 2)
	{
		task_read(TASK_CAPTURE, input);
		return;
	}

	for (int i = 0; i < 2; i++)
		tasks[i] = task_read(TASK_CAPTURE, text_of(json_item(parsed, i)->bytes));
	check_gate(json_item(parsed, 0), json_item(parsed, 1));
	if (tasks[0]->problem == NULL)
		EXPECT("a model of today is read from the history as it is",
			   same_texts(capture_read_past(tasks[0]->spec)->spec, tasks[0]->spec));
	if (tasks[0]->problem || tasks[1]->problem || parsed->height > CANONICAL_HEIGHT)
		return;

	if (one_in(2))
		check_keep(tasks[0], tasks[1]->spec);
	else if (one_in(2))
		check_merge(tasks[0], tasks[1]);
	else if (one_in(2))
		check_recovery(tasks[0], tasks[1]);
	else
	{
		const text *same = respell(json_item(parsed, 0));

		EXPECT("a respelled capture has dropped nothing",
			   same_texts(keep(tasks[0], same), same));
		foreach_ptr(const Binding, binding, tasks[0]->bindings)
		{
			const char *stream = binding_stream(binding);

			/* A resource spells its own stream, so it makes a likely config. */
			EXPECT("no stream has moved while the config is the same",
				   !root_has_moved(stream, binding->resource, stream, binding->resource));
			(void) stream_is_left_behind(stream, binding->resource, tasks[1]->root);
		}
	}
}
