/*
 * held.c
 *		Checking and writing resource._meta.held.
 *
 * Flow rejects unknown keys everywhere but in a resource, and strips the resource's _meta before
 * any connector or build sees it.  So that is where a binding can carry an entry unseen:
 *
 *		"held": {"require": {"total": {}}, "exclude": ["tax_id"], "parents": ["customer"]}
 */
#include "postgres.h"

#include "model/entries.h"
#include "model/held.h"
#include "model/task.h"

static const EntryKind held_kinds[] = {ENTRY_REQUIRE, ENTRY_EXCLUDE, ENTRY_PARENT};

/*
 * What is wrong with one list in "held", or NULL.  In a YAML file, deleting the last item of a
 * list leaves null, so that counts as empty.
 */
static const char *
list_problem(const char *where, EntryKind kind, Span list)
{
	SpanKind expected = kind == ENTRY_REQUIRE ? SPAN_OBJECT : SPAN_ARRAY;
	int index = 0;

	if (span_kind(list) != expected && span_kind(list) != SPAN_NULL)
		return psprintf("%s/%s must be %s, but it is %s", where, entry_kind_name(kind),
						span_kind_name(expected), span_kind_name(span_kind(list)));

	foreach_item(item, list)
	{
		if (expected == SPAN_ARRAY && span_kind(item.value) != SPAN_STRING)
			return psprintf("%s/%s/%d must be a string, but it is %s", where,
							entry_kind_name(kind), index,
							span_kind_name(span_kind(item.value)));
		index++;
	}
	return NULL;
}

/* What is wrong with one member of "held", or NULL. */
static const char *
member_problem(const char *where, const SpanCursor *member, Span held)
{
	for (size_t i = 0; i < lengthof(held_kinds); i++)
	{
		const char *name = entry_kind_name(held_kinds[i]);

		if (!span_string_is(member->key, name))
			continue;
		if (span_member(held, name).start != member->value.start)
			return psprintf("%s has \"%s\" twice", where, name);
		return list_problem(where, held_kinds[i], member->value);
	}
	return psprintf("%s has the unknown member %s; it may have \"require\", \"exclude\" and "
					"\"parents\"",
					where, span_to_cstring(member->key));
}

/* What is wrong with a binding's "held", as a clause that starts with its place; or NULL. */
const char *
held_problem(Binding *binding)
{
	const char *where;

	if (!span_is_set(binding->held))
		return NULL;

	where = psprintf("/bindings/%d/resource/_meta/held", binding->index);
	if (span_kind(binding->held) != SPAN_OBJECT)
		return psprintf("%s must be an object, but it is %s", where,
						span_kind_name(span_kind(binding->held)));

	foreach_item(member, binding->held)
	{
		const char *problem = member_problem(where, &member, binding->held);

		if (problem != NULL)
			return problem;
	}
	foreach_ptr(const Entry, entry, binding_entries(binding))
	{
		bool is_held_exclusion = entry->kind == ENTRY_EXCLUDE && entry->place == IN_HELD;

		if (is_held_exclusion && binding_opposite(binding, entry) != NULL)
			return psprintf("%s both requires and excludes %s", where,
							span_to_cstring(entry->name));
	}
	return NULL;
}

/* Must "held" list this entry?  It lists a parent even while the exclusion is under "fields". */
static bool
is_named_in_held(const Entry *entry)
{
	if (entry->kind == ENTRY_PARENT)
		return entry->place != NOWHERE;
	return entry->place == IN_HELD;
}

/* The "held" of a binding with these entries, or NULL if it needs none. */
char *
held_text(const List *entries)
{
	StringInfoData members;

	initStringInfo(&members);
	for (size_t i = 0; i < lengthof(held_kinds); i++)
	{
		List *named = NIL;

		foreach_ptr(Entry, entry, entries)
		{
			if (entry->kind == held_kinds[i] && is_named_in_held(entry))
				named = lappend(named, entry);
		}
		if (named != NIL)
			appendStringInfo(&members, ",\"%s\":%s", entry_kind_name(held_kinds[i]),
							 write_entries(named));
	}
	if (members.len == 0)
	{
		pfree(members.data);
		return NULL;
	}
	members.data[0] = '{';
	appendStringInfoChar(&members, '}');
	return repalloc(members.data, members.len + 1);
}

/* Does "held" say just what flowrules would write, with nothing empty or overruled? */
bool
held_is_tidy(Binding *binding)
{
	if (!binding_has_held(binding))
		return true;
	return canonical_equal(binding->held, span_of_cstring(held_text(binding_entries(binding))));
}

/* Would this _meta be empty without "held"? */
static bool
has_only_held(Span meta)
{
	foreach_item(member, meta)
	{
		if (!span_string_is(member.key, "held"))
			return false;
	}
	return true;
}

/* Gives a resource a new _meta with "held" and "path", of which either or both may be NULL. */
static void
splice_new_meta(Splicer *splicer, Span resource, const char *held, const char *path)
{
	const char *meta;

	if (held != NULL && path != NULL)
		meta = psprintf("{\"held\":%s,\"path\":%s}", held, path);
	else if (held != NULL)
		meta = psprintf("{\"held\":%s}", held);
	else if (path != NULL)
		meta = psprintf("{\"path\":%s}", path);
	else
		return;
	splice_set_member(splicer, resource, "_meta", meta);
}

/*
 * Sets a binding's _meta.held, or removes it if "held" is NULL.  Also sets its _meta.path,
 * unless "path" is absent.  A _meta that this leaves empty is removed.
 */
void
splice_meta(Splicer *splicer, const Binding *binding, const char *held, Span path)
{
	static const char *const order[] = {"held", "path", NULL};
	bool needs_meta = held != NULL || path.start != NULL;
	bool becomes_empty;

	if (span_kind(binding->meta) != SPAN_OBJECT)
	{
		splice_new_meta(splicer, binding->resource, held, span_to_cstring(path));
		return;
	}
	becomes_empty = !needs_meta && binding_has_held(binding) && has_only_held(binding->meta);
	if (becomes_empty)
	{
		splice_remove_member(splicer, binding->resource, "_meta");
		return;
	}

	if (held == NULL)
		splice_remove_member(splicer, binding->meta, "held");
	else
		set_member_in_order(splicer, binding->meta, "held", held, order);
	if (path.start != NULL)
		splice_set_member(splicer, binding->meta, "path", span_to_cstring(path));
}

/* Has any binding of the model a "held"? */
bool
task_has_held(const TaskModel *model)
{
	foreach_ptr(const Binding, binding, model->bindings)
	{
		if (binding_has_held(binding))
			return true;
	}
	return false;
}
