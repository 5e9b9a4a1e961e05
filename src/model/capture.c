/*
 * capture.c
 *		What discovers do to a capture's model, and the part of its controller's status that
 *		schedules them.
 */
#include "postgres.h"

#include "model/model.h"

/* More than any connector joins into its root.  It bounds the work for one stream. */
#define MAX_ROOT_SETTINGS 4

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
	last_part = strrchr(image, '/') ? strrchr(image, '/') : image;
	last_part[strcspn(last_part, ":")] = '\0';
	return image;
}

bool
capture_has_auto_discover(const TaskModel *capture)
{
	return span_is_set(span_member(capture->root, "autoDiscover"));
}

/* Reads a model from the history, but for bindings that were disabled by a null target. */
TaskModel *
capture_read_past(const text *spec)
{
	TaskModel *capture = task_read(TASK_CAPTURE, spec);
	Splicer *splicer;

	if (capture->problem == NULL || span_kind(capture->binding_array) != SPAN_ARRAY ||
		capture->too_large)
		return capture;

	splicer = splicer_begin(spec);
	foreach_item(item, capture->binding_array)
	{
		if (!span_is_set(span_member(item.value, "target")))
			splice_remove(splicer, capture->binding_array, item.value);
	}
	return task_read(TASK_CAPTURE, splicer_finish(splicer));
}

/* What a file source's binding reads; empty if it does not say. */
char *
binding_stream(const Binding *binding)
{
	char *stream = span_string(span_member(binding->resource, "stream"));

	return stream ? stream : pstrdup("");
}

/* The stream that a discover takes it for.  An edit leaves the old path until the next build. */
char *
binding_found_as(const Binding *binding)
{
	return binding_has_path(binding) ? linitial(binding_path(binding))
									 : binding_stream(binding);
}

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

/* Puts bindings of another model first.  Neighbours keep the whitespace between them. */
static void
insert_first(Splicer *splicer, const TaskModel *capture, const List *bindings)
{
	const Binding *first = first_or_null(capture->bindings);

	for (int i = 0; i < list_length(bindings);)
	{
		const Binding *last = list_nth(bindings, i);
		const char *start = last->node.start;

		while (++i < list_length(bindings) &&
			   ((Binding *) list_nth(bindings, i))->index == last->index + 1)
			last = list_nth(bindings, i);
		splice_insert(splicer, capture->binding_array, first ? first->node : NO_SPAN,
					  (Span){start, last->node.end});
	}
}

/*
 * "after", led by those of before's bindings that are to be kept.  A binding that only "after"
 * has is left out if its target is one of "reserved", and otherwise may be disabled.
 */
static Rescue
merge(const TaskModel *before, const TaskModel *after, const List *kept,
	  const NameMap *reserved, bool disable_found)
{
	Binding **matches = task_match_bindings(before, after);
	bool *is_known = palloc0(sizeof(bool) * list_length(after->bindings));
	Splicer *splicer = splicer_begin(after->spec);
	NameMap *listed = name_map_create();
	Rescue rescue = {0};

	insert_first(splicer, after, kept);
	foreach_ptr(Binding, binding, kept)
	{
		if (matches[binding->index] == NULL)
			rescue.dropped = lappend(rescue.dropped, binding);
		else
			splice_remove(splicer, after->binding_array, matches[binding->index]->node);
	}
	foreach_ptr(const Binding, binding, before->bindings)
	{
		if (matches[binding->index] != NULL)
			is_known[matches[binding->index]->index] = true;
	}

	foreach_ptr(Binding, binding, after->bindings)
	{
		char *shared = name_map_get(reserved, binding_collection(binding));

		if (shared != NULL && name_map_get(listed, shared) == NULL)
		{
			name_map_put(listed, shared, shared);
			rescue.collections = lappend(rescue.collections, shared);
		}

		if (is_known[binding->index])
			continue;
		if (shared != NULL)
		{
			rescue.withheld = lappend(rescue.withheld, binding);
			splice_remove(splicer, after->binding_array, binding->node);
		}
		else if (disable_found && !binding->disabled)
			set_member_in_order(splicer, binding->node, "disable", "true", binding_order);
	}
	rescue.spec = splicer_finish(splicer);
	return rescue;
}

/* All of before's bindings and then the new ones, disabled; or "after", if it dropped none. */
const text *
capture_keep_bindings(const TaskModel *before, const TaskModel *after)
{
	Rescue rescue = merge(before, after, before->bindings, name_map_create(), true);

	return rescue.dropped ? rescue.spec : after->spec;
}

/*
 * Takes back what a discover did to these bindings of "before".  No new binding may share a
 * target with one: the dashboard's Save drops the target of a disabled binding from the draft,
 * with whatever the user did to it.
 */
Rescue
capture_rescue(const TaskModel *before, const TaskModel *after, const List *kept,
			   bool disable_found)
{
	NameMap *targets = name_map_create();

	foreach_ptr(Binding, binding, kept)
		name_map_put(targets, binding_collection(binding),
					 (void *) binding_collection(binding));
	return merge(before, after, kept, targets, disable_found);
}

/* How much of a path a setting spells, up to a slash; -1 if it spells something else. */
static int
spelled_length(const char *path, Span setting)
{
	const char *value = span_kind(setting) == SPAN_STRING ? span_string(setting) : "";
	int length;

	value += strspn(value, "/");
	for (length = (int) strlen(value); length > 0 && value[length - 1] == '/';)
		length--;
	if (length > 0 && (strncmp(path, value, length) != 0 || !strchr("/", path[length])))
		return -1;
	return length;
}

/*
 * Most connectors join a few settings into their root, such as a bucket and a prefix.  Follows a
 * stream for as long as settings spell it, and says whether they spell it all.  Sets *moved if
 * one of them names another place in the new config.
 */
static bool
follow_settings(const char *stream, Span config, Span new_config, bool *moved)
{
	for (int parts = 0; *(stream += strspn(stream, "/")) != '\0'; parts++)
	{
		Span key = NO_SPAN;
		int longest = 0;

		foreach_item(setting, config)
		{
			int length = spelled_length(stream, setting.value);

			key = length > longest ? setting.key : key;
			longest = Max(longest, length);
		}
		if (longest == 0 || parts == MAX_ROOT_SETTINGS)
			return false;
		*moved |= spelled_length(stream, span_member(new_config, span_string(key))) < 0;
		stream += longest;
	}
	return true;
}

static bool
config_spells(Span config, const char *stream)
{
	bool moved = false;

	return follow_settings(stream, config, NO_SPAN, &moved);
}

/* Was a stream this config's root, until an edit of the config led to the new one? */
bool
root_has_moved(const char *root, Span config, const char *new_root, Span new_config)
{
	return config_spells(config, root) &&
		   !(config_spells(new_config, root) && config_spells(config, new_root));
}

/* Does a stream name a bucket or a folder from which the config has moved away? */
bool
stream_is_left_behind(const char *stream, Span config, Span new_config)
{
	bool moved = false;

	(void) follow_settings(stream, config, new_config, &moved);
	return moved;
}

/* The override in a controller's status, or NULL. */
char *
status_interval(const text *status)
{
	return span_string(
		span_member(span_member(span_of_text(status), "auto_discover"), "interval"));
}

/* The controller works out the time of the next auto-discover again once it is cleared. */
static Splicer *
reschedule(const text *status, Span schedule, const char *interval)
{
	Splicer *splicer = splicer_begin(status);

	if (interval != NULL)
		splice_set_member(splicer, schedule, "interval", psprintf("\"%s\"", interval));
	else
		splice_remove_member(splicer, schedule, "interval");
	if (span_is_set(span_member(schedule, "next_at")))
		splice_remove_member(splicer, schedule, "next_at");
	return splicer;
}

/* Only a success would end a failure and its alert, and none is coming, so they go too. */
text *
status_close_gate(const text *status)
{
	Span root = span_of_text(status);
	Span schedule = span_member(root, "auto_discover");
	Span alerts = span_member(root, "alerts");
	bool other_alerts = false;
	Splicer *splicer;

	if (span_kind(schedule) == SPAN_OBJECT)
	{
		splicer = reschedule(status, schedule, CLOSED_INTERVAL);
		splice_remove_member(splicer, schedule, "failure");
		splice_remove_member(splicer, schedule, "pending_publish");
	}
	else
	{
		splicer = splicer_begin(status);
		if (!span_is_set(span_member(root, "type")))
			splice_set_member(splicer, root, "type", "\"Capture\"");
		splice_set_member(splicer, root, "auto_discover",
						  "{\"interval\":\"" CLOSED_INTERVAL "\"}");
	}

	/* The host looks into every status that has "alerts", even an empty one. */
	foreach_item(alert, alerts)
		other_alerts |= !span_string_is(alert.key, "auto_discover_failed");
	if (other_alerts)
		splice_remove_member(splicer, alerts, "auto_discover_failed");
	else
		splice_remove_member(splicer, root, "alerts");
	return splicer_finish(splicer);
}

/* Puts this interval, or none, in the place of Gate's. */
text *
status_open_gate(const text *status, const char *interval)
{
	Span schedule = span_member(span_of_text(status), "auto_discover");

	Assert(span_kind(schedule) == SPAN_OBJECT);
	return splicer_finish(reschedule(status, schedule, interval));
}
