/*
 * owed.c
 *		The entries that a pause owes: those that were dropped while nothing could be put back.
 *
 * Until its task catches up, the live binding lacks such an entry, and so does a copy of it.  A
 * user moves a binding, or renames a task, by publishing a copy together with the change to the
 * original.  So the tasks of one draft or commit share what they are owed.
 */
#include "postgres.h"

#include "reset/owed.h"

/*
 * A StoredEntry for each.  If a write could not even be noted, all that the agent might have
 * dropped from it is owed.
 */
List *
owed_entries(const Backlog *backlog)
{
	List *owed = list_copy(backlog->owed);

	foreach_ptr(const LiveSpec, kept, backlog->kept)
	{
		foreach_ptr(Binding, binding, stored_materialization(kept->spec)->bindings)
		{
			foreach_ptr(const Entry, entry, binding_entries(binding))
			{
				bool is_safe = entry->kind == ENTRY_GROUP_BY ||
							   (entry->kind == ENTRY_REQUIRE && entry->place == IN_FIELDS);

				if (!is_safe)
					owed = lappend(owed, palloc_copy(StoredEntry, binding, *entry));
			}
		}
	}
	return owed;
}

/*
 * A key in the map of what is owed.  "name" is a binding's path or its resource, and "scope" is
 * its collection or its task.
 */
static char *
key_of(Span name, const char *scope)
{
	return psprintf("%s%s", canonical_text(name, "_meta"), scope);
}

static void
remember(StepContext *context, const char *key, StoredEntry *owed)
{
	if (context->owed == NULL)
		context->owed = name_map_create();
	name_map_put(context->owed, key, lappend(name_map_get(context->owed, key), owed));
}

/* The keys by which a copy of this binding of a task finds what it is owed. */
static List *
keys_of(Binding *binding, const char *task)
{
	const char *collection = binding_collection(binding);
	char *by_table = key_of(binding->resource, collection);

	if (!binding_has_path(binding))
		return list_make1(by_table);
	return list_make3(by_table, key_of(binding->path, collection), key_of(binding->path, task));
}

/* Call it for each live task that a draft or a commit changes, before any is gathered. */
void
owed_remember_task(StepContext *context, const char *task)
{
	Backlog backlog = state_backlog(task);
	const Binding *keyed = NULL;
	List *keys = NIL;

	foreach_ptr(StoredEntry, owed, owed_entries(&backlog))
	{
		/* The entries of a kept model share their binding, whose resource may be long. */
		if (owed->binding != keyed)
			keys = keys_of(owed->binding, task);
		keyed = owed->binding;

		foreach_ptr(const char, key, keys)
			remember(context, key, owed);
	}
}

/* What is owed to the live binding that this binding of a task is a copy of. */
const List *
owed_to_copy(const StepContext *context, const char *task, Binding *copy)
{
	const char *collection = binding_collection(copy);
	const List *owed;

	if (context->owed == NULL)
		return NIL;
	if (!binding_has_path(copy))
		return name_map_get(context->owed, key_of(copy->resource, collection));

	/* Within its own task, the binding may have been pointed at another collection. */
	owed = name_map_get(context->owed, key_of(copy->path, collection));
	return owed != NIL ? owed : name_map_get(context->owed, key_of(copy->path, task));
}
