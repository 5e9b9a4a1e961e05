/*
 * capture.c
 *		Reading a capture's model, and putting back the bindings that a discover took out of it.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "model/binding.h"
#include "model/capture.h"

static const char *const binding_order[] = {"resource", "disable", "target", "backfill", NULL};

/* The connector's image without its tag and digest, as _image_name() has it.  Empty if none. */
const char *
capture_image(const text *spec)
{
	Span endpoint = span_member(span_of_text(spec), "endpoint");
	char *image = span_string(span_member(span_member(endpoint, "connector"), "image"));
	char *last_part;

	if (image == NULL)
		return "";
	image[strcspn(image, "@")] = '\0';
	last_part = strrchr(image, '/');
	if (last_part == NULL)
		last_part = image;
	last_part[strcspn(last_part, ":")] = '\0';
	return image;
}

bool
capture_has_auto_discover(const TaskModel *capture)
{
	return span_is_set(span_member(capture->root, "autoDiscover"));
}

/*
 * Reads a capture's model from the history.  An old model may have disabled a binding by giving
 * it a null target.  Such bindings are left out, so that the rest can be read.
 */
TaskModel *
capture_read_past(const text *spec)
{
	TaskModel *capture = task_read(TASK_CAPTURE, spec);
	Splicer *splicer;

	if (capture->problem == NULL)
		return capture;
	if (capture->too_large || span_kind(capture->binding_array) != SPAN_ARRAY)
		return capture;

	splicer = splicer_begin(spec);
	foreach_item(item, capture->binding_array)
	{
		if (!span_is_set(span_member(item.value, "target")))
			splice_remove(splicer, capture->binding_array, item.value);
	}
	return task_read(TASK_CAPTURE, splicer_finish(splicer));
}

/* The folder that a file source's binding reads, or an empty string if it does not say. */
char *
binding_stream(const Binding *binding)
{
	char *stream = span_string(span_member(binding->resource, "stream"));

	return stream ? stream : pstrdup("");
}

/* The bindings of "before" that "after" lacks. */
List *
capture_dropped_bindings(const TaskModel *before, const TaskModel *after)
{
	Binding **matches = task_match_bindings(before, after);
	List *dropped = NIL;

	foreach_ptr(Binding, binding, before->bindings)
	{
		if (matches[binding->index] == NULL)
			dropped = lappend(dropped, binding);
	}
	return dropped;
}

/*
 * Inserts bindings of another model before the capture's own.  Those that were neighbours are
 * copied as one piece, with the whitespace between them.
 */
static void
insert_first(Splicer *splicer, const TaskModel *capture, const List *bindings)
{
	const Binding *first = first_or_null(capture->bindings);
	Span place = first ? first->node : NO_SPAN;
	Span neighbours = NO_SPAN;
	int next_index = 0;

	foreach_ptr(const Binding, binding, bindings)
	{
		if (neighbours.start != NULL && binding->index == next_index)
			neighbours.end = binding->node.end;
		else
		{
			if (neighbours.start != NULL)
				splice_insert(splicer, capture->binding_array, place, neighbours);
			neighbours = binding->node;
		}
		next_index = binding->index + 1;
	}
	if (neighbours.start != NULL)
		splice_insert(splicer, capture->binding_array, place, neighbours);
}

/*
 * The model "after", with the "kept" bindings of "before" at its start, in place of their
 * matches.  A binding that only "after" has is left out if "writers" has its target.  Otherwise
 * it stays, and is disabled if disable_new is set.
 */
static Merge
merge_bindings(const TaskModel *before, const TaskModel *after, const List *kept,
			   const NameMap *writers, bool disable_new)
{
	Binding **matches = task_match_bindings(before, after);
	bool *is_old = palloc0(sizeof(bool) * list_length(after->bindings));
	Splicer *splicer = splicer_begin(after->spec);
	Merge merge = {0};

	insert_first(splicer, after, kept);
	foreach_ptr(Binding, binding, kept)
	{
		if (matches[binding->index] == NULL)
			merge.dropped = lappend(merge.dropped, binding);
		else
			splice_remove(splicer, after->binding_array, matches[binding->index]->node);
	}
	foreach_ptr(const Binding, binding, before->bindings)
	{
		if (matches[binding->index] != NULL)
			is_old[matches[binding->index]->index] = true;
	}

	foreach_ptr(Binding, binding, after->bindings)
	{
		CHECK_FOR_INTERRUPTS();
		if (is_old[binding->index])
			continue;
		if (name_map_get(writers, binding_collection(binding)) != NULL)
		{
			merge.withheld = lappend(merge.withheld, binding);
			splice_remove(splicer, after->binding_array, binding->node);
		}
		else if (disable_new && !binding->disabled)
			set_member_in_order(splicer, binding->node, "disable", "true", binding_order);
	}
	merge.spec = splicer_finish(splicer);
	return merge;
}

/*
 * A model with all the bindings of "before", and then the new ones of "after", disabled.  If
 * "after" has dropped no binding, it is returned as it is.
 */
const text *
capture_keep_bindings(const TaskModel *before, const TaskModel *after)
{
	Merge merge = merge_bindings(before, after, before->bindings, NULL, true);

	return merge.dropped ? merge.spec : after->spec;
}

/* A map from each collection to the first of the bindings that writes it. */
NameMap *
bindings_by_target(const List *bindings)
{
	NameMap *writers = name_map_create();

	foreach_ptr(Binding, binding, bindings)
	{
		CHECK_FOR_INTERRUPTS();
		if (name_map_get(writers, binding_collection(binding)) == NULL)
			name_map_put(writers, binding_collection(binding), binding);
	}
	return writers;
}

/*
 * Takes back what a discover did to the "kept" bindings of "before".  No new binding may share
 * a target with one of them: the dashboard's Save drops the target of a disabled binding from
 * the draft, with whatever the user did to it.
 */
Merge
capture_merge(const TaskModel *before, const TaskModel *after, const List *kept,
			  bool disable_new)
{
	return merge_bindings(before, after, kept, bindings_by_target(kept), disable_new);
}

/* The collections that both lists of bindings write, each once, in the order of the first. */
List *
shared_targets(const List *bindings, const List *others)
{
	const NameMap *first_writers = bindings_by_target(bindings);
	const NameMap *other_writers = bindings_by_target(others);
	List *targets = NIL;

	foreach_ptr(Binding, binding, bindings)
	{
		const char *target = binding_collection(binding);

		if (name_map_get(first_writers, target) == binding &&
			name_map_get(other_writers, target) != NULL)
			targets = lappend(targets, (void *) target);
	}
	return targets;
}
