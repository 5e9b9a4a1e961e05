/*
 * task.c
 *		Reading the model of a capture or a materialization, in one pass over its text.
 *
 * Only what flowrules relies on is checked.  The rest is for the agent to judge.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "utils/builtins.h"

#include "model/held.h"
#include "model/task.h"

#define BINDINGS_PER_BATCH ((int) (4096 / sizeof(Binding)))
#define MAX_LABEL_BYTES 200

/* Records the first thing found to be wrong with a model.  "where" is a JSON pointer. */
void
task_note_problem(TaskModel *task, const char *where, Span found, const char *expected)
{
	if (task->problem == NULL)
		task->problem = psprintf("%s must be %s, but it is %s.", *where ? where : "The model",
								 expected, span_kind_name(span_kind(found)));
}

/* Notes a problem unless a member of a binding, such as "/resource", is of this kind. */
static void
expect_in_binding(TaskModel *task, const Binding *binding, const char *member, Span found,
				  SpanKind kind)
{
	if (span_kind(found) != kind && task->problem == NULL)
		task_note_problem(task, psprintf("/bindings/%d%s", binding->index, member), found,
						  span_kind_name(kind));
}

/* Reads the _meta that a cursor has stepped to.  Of duplicate members, the last one counts. */
static void
read_meta(Binding *binding, SpanCursor *meta)
{
	SpanCursor member = span_cursor(meta->value);

	binding->path = NO_SPAN;
	binding->held = NO_SPAN;
	while (span_next(&member))
	{
		if (span_key_is(member.key, "path"))
			binding->path = member.value;
		else if (span_key_is(member.key, "held"))
			binding->held = member.value;
	}
	span_leave(meta, &member);

	binding->meta = meta->value;
	if (span_kind(binding->path) != SPAN_ARRAY || span_is_empty(binding->path))
		binding->path = NO_SPAN;
}

/* Reads the resource that a cursor has stepped to, and its _meta on the way. */
static void
read_resource(Binding *binding, SpanCursor *resource)
{
	SpanCursor member = span_cursor(resource->value);

	binding->meta = NO_SPAN;
	binding->path = NO_SPAN;
	binding->held = NO_SPAN;
	while (span_step(&member))
	{
		if (span_key_is(member.key, "_meta"))
			read_meta(binding, &member);
		else
			span_skip(&member);
	}
	span_leave(resource, &member);
	binding->resource = resource->value;
}

/* The value of a counter such as "backfill".  Zero for anything but an unsigned 32-bit integer. */
uint32
counter_of(Span number)
{
	uint64 counter = 0;

	for (const char *digit = number.start; digit < number.end; digit++)
	{
		if (*digit < '0' || *digit > '9')
			return 0;
		counter = counter * 10 + (*digit - '0');
		if (counter > PG_UINT32_MAX)
			return 0;
	}
	return (uint32) counter;
}

/* Reads the binding that a cursor has stepped to, and notes a problem if it is malformed. */
static void
read_binding(TaskModel *task, Binding *binding, SpanCursor *element)
{
	bool is_capture = task->kind == TASK_CAPTURE;
	SpanCursor member = span_cursor(element->value);

	while (span_step(&member))
	{
		if (span_key_is(member.key, "resource"))
		{
			read_resource(binding, &member);
			continue;
		}

		span_skip(&member);
		if (is_capture ? span_key_is(member.key, "target") : span_key_is(member.key, "source"))
			binding->collection = member.value;
		else if (span_key_is(member.key, "fields"))
			binding->fields = member.value;
		else if (span_key_is(member.key, "disable"))
			binding->disabled = span_is_true(member.value);
		else if (span_key_is(member.key, "backfill"))
			binding->backfill = counter_of(member.value);
	}
	span_leave(element, &member);
	binding->node = element->value;

	if (!is_capture && span_kind(binding->collection) == SPAN_OBJECT)
		binding->collection = span_member(binding->collection, "name");

	expect_in_binding(task, binding, "", binding->node, SPAN_OBJECT);

	/* flowctl may send a file's name in place of a disabled binding's resource. */
	if (!binding->disabled || !span_is_set(binding->resource))
		expect_in_binding(task, binding, "/resource", binding->resource, SPAN_OBJECT);
	expect_in_binding(task, binding, is_capture ? "/target" : "/source", binding->collection,
					  SPAN_STRING);
}

/*
 * Appends a blank binding.  They are allocated in batches, as one at a time would take half as
 * much memory again.
 */
static Binding *
add_binding(TaskModel *task)
{
	int index = list_length(task->bindings);
	Binding *binding;

	if (index % BINDINGS_PER_BATCH == 0)
		binding = palloc(sizeof(Binding) * BINDINGS_PER_BATCH);
	else
		binding = (Binding *) llast(task->bindings) + 1;
	*binding = (Binding){.index = index};
	task->bindings = lappend(task->bindings, binding);
	return binding;
}

/* Reads the array of bindings that a cursor has stepped to. */
static void
read_bindings(TaskModel *task, SpanCursor *member)
{
	SpanCursor element = span_cursor(member->value);

	/* Of duplicate members, the last one counts. */
	task->bindings = NIL;
	task->problem = NULL;
	task->too_large = false;
	while (span_step(&element))
	{
		if (task->problem == NULL && list_length(task->bindings) == MAX_BINDINGS)
		{
			task->problem = psprintf("The model has more than %d bindings.", MAX_BINDINGS);
			task->too_large = true;
		}

		/* Past a problem, keeping more could only let a long array exhaust memory. */
		if (task->problem != NULL)
			span_skip(&element);
		else
			read_binding(task, add_binding(task), &element);
	}
	span_leave(member, &element);
	task->binding_array = member->value;
}

/*
 * Reads a task's model.  The result points into the spec.  A model that is NULL, malformed or
 * too large raises no error: look at "problem", or call task_check().
 */
TaskModel *
task_read(TaskKind kind, const text *spec)
{
	TaskModel *task = palloc0(sizeof(TaskModel));
	SpanCursor member;

	task->kind = kind;
	task->spec = spec;
	task->root = span_of_text(spec);
	if (span_length(task->root) > (size_t) MAX_MODEL_MB * 1024 * 1024)
	{
		task->problem = psprintf("The model is larger than %d MB.", MAX_MODEL_MB);
		task->too_large = true;
		return task;
	}

	member = span_cursor(task->root);
	while (span_step(&member))
	{
		if (span_string_is(member.key, "bindings") && span_kind(member.value) == SPAN_ARRAY)
		{
			read_bindings(task, &member);
			continue;
		}

		span_skip(&member);
		if (span_string_is(member.key, "bindings"))
			task->binding_array = member.value;
		else if (span_string_is(member.key, "endpoint"))
			task->endpoint = member.value;
		else if (span_string_is(member.key, "shards"))
			task->shards = member.value;
		else if (span_string_is(member.key, "onIncompatibleSchemaChange"))
			task->policy = member.value;
	}
	task->disabled = span_is_true(span_member(task->shards, "disable"));

	if (span_kind(task->root) != SPAN_OBJECT)
		task_note_problem(task, "", task->root, "an object");
	if (span_kind(task->binding_array) != SPAN_ARRAY)
		task_note_problem(task, "/bindings", task->binding_array, "an array");
	if (task->problem != NULL)
		task->bindings = NIL;
	return task;
}

/* Raises the model's problem, if it has one.  "what" names the model in the message. */
void
task_check(const TaskModel *task, const char *what)
{
	if (task->too_large)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("%s is too large for flowrules", what),
						errdetail_internal("%s", task->problem)));
	if (task->problem != NULL)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("%s is not a %s model", what,
							   task->kind == TASK_CAPTURE ? "capture" : "materialization"),
						errdetail_internal("%s", task->problem)));
}

/* The endpoint's config.  An endpoint has one member, which is named after its kind. */
Span
task_config(const TaskModel *task)
{
	Span config = NO_SPAN;

	foreach_item(kind, task->endpoint)
		config = span_member(kind.value, "config");
	return config;
}

/* The model with these bindings, of other models, after its own. */
text *
task_add_bindings(const TaskModel *task, const List *bindings)
{
	Splicer *splicer = splicer_begin(task->spec);

	foreach_ptr(const Binding, binding, bindings)
		splice_insert(splicer, task->binding_array, NO_SPAN, binding->node);
	return splicer_finish(splicer);
}

/* A model that has these bindings, and nothing else. */
text *
task_of_bindings(const List *bindings)
{
	return task_add_bindings(task_read(TASK_CAPTURE, cstring_to_text("{\"bindings\":[]}")),
							 bindings);
}

/*
 * Makes a binding from the columns of a table of flowrules, to look for in a model.  The
 * resource is JSON, as binding_address() gave it.
 */
Binding *
binding_recall(const char *collection, const char *resource)
{
	Binding *binding = palloc_copy(Binding, .index = -1, .collection_name = collection);
	Span span = span_of_cstring(resource);

	read_resource(binding, &(SpanCursor){.value = span, .end = span.end});
	return binding;
}

/* What flowrules stores to find a binding again: its resource as JSON, without _meta.held. */
char *
binding_address(const Binding *binding)
{
	Span before_held = {binding->resource.start, binding->held.start};
	Span after_held = {binding->held.end, binding->resource.end};
	text *copy;
	Binding inside = {0};
	Span span;
	Splicer *splicer;

	if (!binding_has_held(binding))
		return span_to_cstring(binding->resource);

	/* This runs once for each held entry, so it must not copy or read all of "held" each time. */
	copy = cstring_to_text(
		psprintf("%s{}%s", span_to_cstring(before_held), span_to_cstring(after_held)));
	span = span_of_text(copy);
	read_resource(&inside, &(SpanCursor){.value = span, .end = span.end});
	splicer = splicer_begin(copy);
	splice_meta(splicer, &inside, NULL, NO_SPAN);
	return span_to_cstring(span_of_text(splicer_finish(splicer)));
}

/* The same span in a copy, at "to", of the text that starts at "from". */
static Span
move_span(Span span, const char *from, const char *to)
{
	return span.start ? (Span){to + (span.start - from), to + (span.end - from)} : NO_SPAN;
}

/* A copy that outlives its model. */
Binding *
binding_copy(const Binding *binding)
{
	const char *from = binding->node.start;
	Binding *copy = palloc(sizeof(Binding) + span_length(binding->node));
	const char *to = memcpy(copy + 1, from, span_length(binding->node));

	*copy = (Binding){.node = move_span(binding->node, from, to),
					  .resource = move_span(binding->resource, from, to),
					  .meta = move_span(binding->meta, from, to),
					  .path = move_span(binding->path, from, to),
					  .held = move_span(binding->held, from, to),
					  .collection = move_span(binding->collection, from, to),
					  .fields = move_span(binding->fields, from, to),
					  .index = -1,
					  .collection_name = span_string(binding->collection),
					  .backfill = binding->backfill,
					  .disabled = binding->disabled};
	return copy;
}

/* The name of the collection that the binding reads or, in a capture, writes. */
const char *
binding_collection(Binding *binding)
{
	if (binding->collection_name == NULL)
		binding->collection_name = span_string(binding->collection);
	return binding->collection_name;
}

/* The parts of the resource path, as C strings. */
List *
binding_path(const Binding *binding)
{
	List *parts = NIL;

	foreach_item(part, binding->path)
	{
		char *name = span_string(part.value);

		parts = lappend(parts, name ? name : span_to_cstring(part.value));
	}
	return parts;
}

/* Adds a string to a label, after a dot.  Any other value is passed over. */
static void
append_part(StringInfo label, Span part)
{
	char *name = span_string(part);

	if (name == NULL)
		return;
	appendStringInfo(label, "%s%s", label->len > 0 ? "." : "", name);
	pfree(name);
}

/* What to call the binding in a sentence, such as "public.orders".  A long name is cut short. */
char *
binding_label(const Binding *binding)
{
	Span stream = NO_SPAN;
	StringInfoData label;
	int length;
	char *clipped;

	/* Without a path, the resource's own strings are the nearest thing to one. */
	if (!binding_has_path(binding))
		stream = span_member(binding->resource, "stream");

	initStringInfo(&label);
	if (span_kind(stream) == SPAN_STRING)
		append_part(&label, stream);
	else
	{
		Span parts = binding_has_path(binding) ? binding->path : binding->resource;

		foreach_item(part, parts)
			append_part(&label, part.value);
	}

	length = pg_mbcliplen(label.data, label.len, MAX_LABEL_BYTES);
	clipped = psprintf("%.*s%s", length, label.data, length < label.len ? "..." : "");
	pfree(label.data);
	return clipped;
}

/*
 * Sets a member.  A new one goes where Flow would write it, so that flowctl finds nothing to
 * publish in what it has just pulled.  "order" names Flow's members, and ends with NULL.
 */
void
set_member_in_order(Splicer *splicer, Span object, const char *name, const char *value,
					const char *const *order)
{
	Span next = NO_SPAN;

	if (span_member(object, name).start != NULL)
	{
		splice_set_member(splicer, object, name, value);
		return;
	}

	while (strcmp(*order, name) != 0)
		order++;
	for (order++; next.start == NULL && *order != NULL; order++)
		next = span_member(object, *order);
	splice_insert(splicer, object, next, span_of_cstring(psprintf("\"%s\":%s", name, value)));
}
