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

/* The key of a binding in the map of what is owed.  "name" is its path or its resource. */
static char *
key_of(Binding *binding, Span name)
{
	return psprintf("%s%s", canonical_text(name, "_meta"), binding_collection(binding));
}

static void
remember(NameMap *by_binding, StoredEntry *owed, Span name)
{
	const char *key = key_of(owed->binding, name);

	name_map_put(by_binding, key, lappend(name_map_get(by_binding, key), owed));
}

/* Call it for each live task that a draft or a commit changes, before any is gathered. */
void
owed_remember_task(StepContext *context, const char *name)
{
	Backlog backlog = state_backlog(name);

	foreach_ptr(StoredEntry, owed, owed_entries(&backlog))
	{
		if (context->owed == NULL)
			context->owed = name_map_create();
		if (binding_has_path(owed->binding))
			remember(context->owed, owed, owed->binding->path);
		remember(context->owed, owed, owed->binding->resource);
	}
}

/* What is owed to the live binding that this one is a copy of, in any of those tasks. */
const List *
owed_to_copy(const StepContext *context, Binding *copy)
{
	Span name = binding_has_path(copy) ? copy->path : copy->resource;

	if (context->owed == NULL)
		return NIL;
	return name_map_get(context->owed, key_of(copy, name));
}
