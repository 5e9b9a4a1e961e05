/*
 * captures.c
 *		Keeping a capture's bindings, and gating it.  The input is [before, after].
 */
#include "postgres.h"

#include "model/capture.h"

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
keep(const Task *before, const text *after)
{
	List *kept;

	return capture_keep_bindings(before, task_read(TASK_CAPTURE, after), &kept);
}

static void
check_keep(const Task *before, const text *after)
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
check_recovery(const Task *before, const Task *after)
{
	const Json *all =
		json_get(subject_result(capture_add_bindings(after, before->bindings)), "bindings");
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

static void
check_gate(const text *spec, const Json *model)
{
	const Json *setting = json_get(model, "autoDiscover");
	char *removed = NULL;
	const text *gated = capture_remove_auto_discover(spec, &removed);
	const Json *result;
	int kept = 0;

	EXPECT("the gate acts if and only if autoDiscover is set",
		   (gated != NULL) == (setting != NULL && setting->kind != SPAN_NULL));
	if (gated == NULL || setting == NULL)
		return;

	result = subject_result(gated);
	EXPECT("the gate reports the value", strcmp(removed, string_of(setting->bytes)) == 0);
	foreach_json(member, model)
	{
		if (strcmp(member->key->string, "autoDiscover") != 0)
			EXPECT("the gate keeps every other member byte for byte",
				   kept < json_count(result) &&
					   same_bytes(bytes_of_item(json_item(result, kept++)),
								  bytes_of_item(member)));
	}
	EXPECT("the gate removes every duplicate", kept == json_count(result));
}

void
check_captures(const text *input, Json *parsed)
{
	Task *tasks[2];
	const char *image;

	if (json_count(parsed) < 2)
	{
		task_read(TASK_CAPTURE, input);
		return;
	}

	for (int i = 0; i < 2; i++)
		tasks[i] = task_read(TASK_CAPTURE, text_of(json_item(parsed, i)->bytes));
	if (json_item(parsed, 0)->kind == SPAN_OBJECT)
		check_gate(tasks[0]->spec, json_item(parsed, 0));
	if ((image = capture_image(tasks[0]->spec)) != NULL)
		EXPECT("an image's name has no digest", strchr(image_name(image), '@') == NULL);
	if (tasks[0]->problem || tasks[1]->problem || parsed->height > CANONICAL_HEIGHT)
		return;

	if (one_in(2))
		check_keep(tasks[0], tasks[1]->spec);
	else if (one_in(2))
		check_recovery(tasks[0], tasks[1]);
	else
	{
		const text *same = respell(json_item(parsed, 0));

		EXPECT("a respelled capture has dropped nothing",
			   same_texts(keep(tasks[0], same), same));
		EXPECT("a root has not moved while the endpoint is the same",
			   !capture_moved_root(tasks[0], tasks[1], tasks[1]));
	}
}
