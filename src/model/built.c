/*
 * built.c
 *		What the built specs of collections and materializations say.
 *
 * A built spec leaves out zero and empty values, and a materialization's can reach 100 MB.
 */
#include "postgres.h"

#include "model/built.h"
#include "model/task.h"

struct BuiltTask
{
	NameMap *by_path;
	NameMap *by_resource;
};

/* Notes what a projection's "types" say.  It is usable if it has a type other than null. */
static void
read_types(Projection *projection, Span types, bool has_default)
{
	foreach_item(type, types)
	{
		if (span_string_is(type.value, "null"))
		{
			projection->is_never_null = has_default;
			continue;
		}
		if (span_string_is(type.value, "object"))
			projection->may_be_object = true;
		projection->status = PROJECTION_USABLE;
	}
}

/* Fills in a projection from its "inference", which is what Flow concluded from the schema. */
static void
read_inference(Projection *projection, Span inference)
{
	Span exists = NO_SPAN;
	Span types = NO_SPAN;
	bool has_default = false;

	foreach_item(member, inference)
	{
		if (span_key_is(member.key, "exists"))
			exists = member.value;
		else if (span_key_is(member.key, "types"))
			types = member.value;
		else if (span_key_is(member.key, "default"))
			has_default = true;
	}

	projection->is_never_null = has_default || span_string_is(exists, "MUST");
	if (!span_string_is(exists, "CANNOT"))
		read_types(projection, types, has_default);
}

/* Reads one element of a built collection's "projections" into the map. */
static void
add_projection(NameMap *projections, Span node)
{
	Projection *projection =
		palloc_copy(Projection, .pointer = "", .status = PROJECTION_UNUSABLE);
	const char *field = NULL;

	foreach_item(member, node)
	{
		if (span_key_is(member.key, "field"))
			field = span_string(member.value);
		else if (span_key_is(member.key, "ptr") && span_kind(member.value) == SPAN_STRING)
			projection->pointer = span_string(member.value);
		else if (span_key_is(member.key, "inference"))
			read_inference(projection, member.value);
	}
	name_map_put(projections, field ? field : "", projection);
}

/* The projections of a collection's built spec, by field.  Keeps no pointer into the spec. */
NameMap *
built_projections(const text *built_spec)
{
	NameMap *projections = name_map_create();

	foreach_item(item, span_member(span_of_text(built_spec), "projections"))
		add_projection(projections, item.value);
	projections_mark_parents(projections);
	return projections;
}

/*
 * Indexes an array of built bindings by path and by resource, over any earlier ones.  A binding
 * has a copy of its collection or, on newer hosts, an index into the list "linked".
 */
static void
add_bindings(BuiltTask *task, Span bindings, const List *linked)
{
	foreach_item(item, bindings)
	{
		BuiltBinding *binding = palloc0(sizeof(BuiltBinding));
		uint32 link = 0;

		foreach_item(member, item.value)
		{
			if (span_key_is(member.key, "resourcePath"))
			{
				binding->path = member.value;
				name_map_put(task->by_path, canonical_text(binding->path, "_meta"), binding);
			}
			else if (span_key_is(member.key, "resourceConfig"))
				name_map_put(task->by_resource, canonical_text(member.value, "_meta"), binding);
			else if (span_key_is(member.key, "fieldSelection"))
				binding->values = span_member(member.value, "values");
			else if (span_key_is(member.key, "collection"))
				binding->collection = member.value;
			else if (span_key_is(member.key, "collectionIndex"))
				link = counter_of(member.value);
			else if (span_key_is(member.key, "backfill"))
				binding->backfill = counter_of(member.value);
			else if (span_key_is(member.key, "deltaUpdates"))
				binding->delta_updates = span_is_true(member.value);
		}
		if (binding->collection.start == NULL && link < (uint32) list_length(linked))
			binding->collection = *(Span *) list_nth(linked, (int) link);
	}
}

/*
 * Indexes a materialization's built spec for built_task_find().  The result points into the
 * spec.
 */
BuiltTask *
built_task_read(const text *built_spec)
{
	BuiltTask *task = palloc_copy(BuiltTask, name_map_create(), name_map_create());
	Span active = NO_SPAN;
	Span inactive = NO_SPAN;
	List *linked = NIL;

	foreach_item(member, span_of_text(built_spec))
	{
		if (span_key_is(member.key, "bindings"))
			active = member.value;
		else if (span_key_is(member.key, "inactiveBindings"))
			inactive = member.value;
		else if (span_key_is(member.key, "linkedCollections"))
		{
			foreach_item(collection, member.value)
				linked = lappend(
					linked, palloc_copy(Span, collection.value.start, collection.value.end));
		}
	}
	add_bindings(task, inactive, linked);
	add_bindings(task, active, linked);
	return task;
}

/* How the table of a binding of the live model was last built, or NULL. */
const BuiltBinding *
built_task_find(const BuiltTask *task, const Binding *binding)
{
	if (binding_has_path(binding))
		return name_map_get(task->by_path, canonical_text(binding->path, "_meta"));
	return name_map_get(task->by_resource, canonical_text(binding->resource, "_meta"));
}

/*
 * The journal template name of the collection as the binding was built with it, or NULL.  A
 * reset changes that name, so it tells which generation the binding reads.
 */
const char *
built_binding_journals(const BuiltBinding *binding)
{
	return span_string(
		span_member(span_member(binding->collection, "partitionTemplate"), "name"));
}

/* Did its collection have the field, with a type other than null, when it was built? */
bool
built_binding_knows(const BuiltBinding *binding, const char *field)
{
	NameMap *projections = name_map_create();

	foreach_item(item, span_member(binding->collection, "projections"))
	{
		if (span_string_is(span_member(item.value, "field"), field))
			add_projection(projections, item.value);
	}
	return projection_named(projections, field).status == PROJECTION_USABLE;
}

/* Is the field a column of the binding, which may be NULL? */
bool
built_binding_selects(const BuiltBinding *binding, const char *field)
{
	if (binding == NULL)
		return false;
	foreach_item(value, binding->values)
	{
		if (span_string_is(value.value, field))
			return true;
	}
	return false;
}
