/*
 * capture.c
 *		The parts of a capture's model that discovers affect.
 */
#include "postgres.h"

#include "json/json.h"
#include "model/capture.h"

/* An image without its tag and digest.  A colon before the last slash is a registry's port. */
char *
image_name(const char *image)
{
	char *name = pnstrdup(image, strcspn(image, "@"));
	char *last_slash = strrchr(name, '/');
	char *tag = strchr(last_slash ? last_slash : name, ':');

	if (tag != NULL)
		*tag = '\0';
	return name;
}

/* The connector's image, or NULL if the model names none. */
char *
capture_image(const text *spec)
{
	Span endpoint = span_member(span_of_text(spec), "endpoint");

	return span_string(span_member(span_member(endpoint, "connector"), "image"));
}

/* The model without autoDiscover, and the value that it had; or NULL if it is off already. */
text *
capture_remove_auto_discover(const text *spec, char **removed)
{
	Span root = span_of_text(spec);
	Span value = span_member(root, "autoDiscover");
	Splicer *splicer;

	if (!span_is_set(value))
		return NULL;

	*removed = span_to_cstring(value);
	splicer = splicer_begin(spec);
	splice_remove_member(splicer, root, "autoDiscover");
	return splicer_finish(splicer, NULL);
}

/* The bindings of "before" that "after" lacks.  Marks the others as paired in "after". */
List *
capture_dropped_bindings(const Task *before, Task *after)
{
	List *dropped = NIL;
	ListCell *cell;

	task_unpair_bindings(after);
	foreach(cell, before->bindings)
	{
		if (task_pair_binding(after, lfirst(cell)) == NULL)
			dropped = lappend(dropped, lfirst(cell));
	}
	return dropped;
}

/*
 * "after" with all of before's bindings, followed by the newly discovered ones; or "after"
 * itself, if it dropped none.  The new ones are disabled, because a root covers the files of
 * the bindings below it.  The bindings that had to be put back are returned in *kept.
 */
const text *
capture_keep_bindings(const Task *before, Task *after, List **kept)
{
	Span old_bindings;
	Splicer *splicer;
	ListCell *cell;

	*kept = capture_dropped_bindings(before, after);
	if (*kept == NIL)
		return after->spec;

	old_bindings = (Span){((Binding *) linitial(before->bindings))->node.start,
						  ((Binding *) llast(before->bindings))->node.end};
	splicer = splicer_begin(after->spec);
	splice_insert(splicer, after->binding_array,
				  after->bindings ? ((Binding *) linitial(after->bindings))->node : NO_SPAN,
				  old_bindings);

	foreach(cell, after->bindings)
	{
		const Binding *binding = lfirst(cell);

		if (binding->paired)
			splice_remove(splicer, after->binding_array, binding->node);
		else if (!binding->disabled)
			splice_set_member(splicer, binding->node, "disable", "true");
	}
	return splicer_finish(splicer, NULL);
}

/* The model with these bindings, of other models, after its own. */
text *
capture_add_bindings(const Task *capture, const List *bindings)
{
	Splicer *splicer = splicer_begin(capture->spec);
	const ListCell *cell;

	foreach(cell, bindings)
		splice_insert(splicer, capture->binding_array, NO_SPAN,
					  ((Binding *) lfirst(cell))->node);
	return splicer_finish(splicer, NULL);
}

/* Is the stream this root, or a path below it? */
static bool
is_under(const char *stream, const char *root)
{
	size_t length = strlen(root);

	while (length > 0 && root[length - 1] == '/')
		length--;
	if (length == 0)
		return true;
	return strncmp(stream, root, length) == 0 &&
		   (stream[length] == '/' || stream[length] == '\0');
}

static char *
lone_stream(const Task *capture)
{
	if (list_length(capture->bindings) != 1)
		return NULL;
	return span_string(
		span_member(((Binding *) linitial(capture->bindings))->resource, "stream"));
}

/*
 * Did the user point the capture at another root, so that its only binding is simply out of
 * date?  "live" is NULL if the capture has not been published.
 */
bool
capture_moved_root(const Task *before, const Task *after, const Task *live)
{
	const char *stream = lone_stream(before);
	const char *root = lone_stream(after);

	if (stream == NULL || root == NULL || is_under(stream, root))
		return false;
	return live == NULL || !canonical_equal(task_config(live), task_config(after));
}
