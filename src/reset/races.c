/*
 * races.c
 *		What to make of a commit whose draft or live spec changed while it was built.
 *
 * The agent reads a draft when its build begins, and leaves no record of what it read.  Settle
 * sees the draft as it was submitted, and as it is at the commit.  Mostly all three are the same.
 * Where they may not be, an exclusion stays when in doubt, since a column that has leaked cannot
 * be taken back.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "model/binding.h"
#include "reset/races.h"

/* Does the binding's collection exist, and lack the entry's field? */
static bool
is_missing(const Races *races, Binding *binding, const Entry *entry)
{
	Collection *collection =
		collection_of(races->context->collections, binding_collection(binding));

	return collection_exists(collection) &&
		   collection_presence(collection, entry) == FIELD_MISSING;
}

/* Could the agent have dropped the entry from this binding? */
static bool
can_be_dropped(const Races *races, Binding *binding, const Entry *entry)
{
	if (is_part_of_held(entry))
		return true;
	return entry->kind == ENTRY_EXCLUDE && is_missing(races, binding, entry);
}

/*
 * For entries that a committed binding may have been built from.  If it lacks one that the agent
 * may have dropped, the commit is refused.  A pause refuses nothing, and owes it every such entry.
 */
static void
account_for(Listing *listing, const Races *races, const List *entries)
{
	BindingFacts *b = listing->binding;

	foreach_ptr(const Entry, entry, entries)
	{
		if (listing_find(listing, entry->kind, entry->field) != NULL)
			continue;
		if (!can_be_dropped(races, b->binding, entry))
			continue;
		if (!races->context->is_paused)
		{
			b->is_unaccounted = true;
			return;
		}
		listing_recover(listing, entry, DROPPED_IN_PAUSE);
	}
}

/* The same for the submitted version.  Returns false if the agent can have dropped nothing. */
static bool
account_for_submitted(Listing *listing, const Races *races)
{
	const BindingFacts *b = listing->binding;
	Binding *submitted = races->versions->as_submitted[b->binding->index];
	const Binding *earlier = submitted ? submitted : b->origin;
	Collection *collection;

	/* It drops nothing from a disabled binding.  But a policy disables one afterwards. */
	if (b->binding->disabled && earlier != NULL && earlier->disabled)
		return false;
	collection = collection_of(races->context->collections, binding_collection(b->binding));
	if (!collection_exists(collection))
		return false;

	account_for(listing, races, binding_entries(submitted));

	/* The agent may have built the live model, not the one that joined the draft later. */
	if (races->versions->joined_late)
		account_for(listing, races,
					binding_entries(races->versions->tables[b->binding->index]));
	return true;
}

/* Is a committed binding no longer in its draft as it was submitted? */
static bool
has_changed(const Versions *versions, const Binding *binding)
{
	const Binding *submitted = versions->as_submitted[binding->index];
	const Binding *drafted = versions->as_drafted[binding->index];

	if (submitted == NULL)
		return versions->joined_late && drafted != NULL;
	return drafted == NULL || !span_same_bytes(drafted->node, submitted->node);
}

/*
 * The draft may have been prepared again since the agent read it, and have lost a parent that an
 * earlier version of the binding has.  That may be NULL.
 */
static void
recover_freed_parents(Listing *listing, Binding *earlier)
{
	Binding *given = listing->binding->given;

	foreach_ptr(const Entry, entry, binding_entries(earlier))
	{
		bool is_users_own = binding_entry(given, ENTRY_EXCLUDE, entry->field) != NULL;

		if (entry->kind == ENTRY_PARENT && !is_users_own)
			listing_recover(listing, entry, DROPPED_BY_AGENT);
	}
}

/* Recovers what exclude_field() or a sweep may have added during the build, and lost parents. */
void
recover_from_race(Listing *listing, const Races *races)
{
	const Versions *versions = races->versions;
	const BindingFacts *b = listing->binding;

	foreach_ptr(const Entry, entry, binding_entries(b->origin))
	{
		/* A sweep may have put back a requirement that a pause owed, unless Prepare had. */
		bool may_be_added = entry->kind == ENTRY_EXCLUDE ||
							(entry->kind == ENTRY_REQUIRE && !versions->is_prepared);

		if (versions->is_outdated && may_be_added)
			listing_recover(listing, entry, DROPPED_BY_OLDER_BUILD);
	}
	recover_freed_parents(listing, b->origin);
	recover_freed_parents(listing, versions->as_submitted[b->binding->index]);

	/* A pause has to choose between two versions, and what was saved comes first. */
	if (races->context->is_paused && has_changed(versions, b->binding))
		(void) account_for_submitted(listing, races);
}

/* Entries, of which no two have the same kind and field. */
typedef struct EntrySet
{
	List *entries;
	NameSet *seen;
} EntrySet;

/* What a commit's bindings may have had in a version that is gone: an EntrySet by collection. */
typedef struct Stakes
{
	NameMap *of_vanished; /* from bindings that the commit lacks */
	NameMap *of_any;	  /* from any that a user could have copied */
} Stakes;

/* The key in of_any for exclusions under "fields", whichever collection they are of. */
#define ANY_COLLECTION ""

static void
add_to_set(NameMap *sets, const char *collection, Entry *entry)
{
	EntrySet *set = name_map_get(sets, collection);

	if (set == NULL)
	{
		set = palloc_copy(EntrySet, .seen = name_set_create());
		name_map_put(sets, collection, set);
	}
	if (name_set_add(set->seen, psprintf("%d %s", (int) entry->kind, entry->field)))
		set->entries = lappend(set->entries, entry);
}

static const List *
entries_in_set(const NameMap *sets, const char *collection)
{
	const EntrySet *set = name_map_get(sets, collection);

	return set ? set->entries : NIL;
}

/* Adds the entries of an earlier version.  "matches" has its binding for each of the model's. */
static void
add_version(Races *races, const TaskModel *earlier, Binding *const *matches)
{
	Stakes *stakes = races->stakes;
	Binding **next = successors_in(races->versions->model, earlier, matches);

	foreach_ptr(Binding, binding, earlier->bindings)
	{
		const char *collection = binding_collection(binding);

		foreach_ptr(Entry, entry, binding_entries(binding))
		{
			CHECK_FOR_INTERRUPTS();
			if (!is_part_of_held(entry) && entry->kind != ENTRY_EXCLUDE)
				continue;
			if (next[binding->index] == NULL)
				add_to_set(stakes->of_vanished, collection, entry);

			/* The agent goes by a binding's path, whichever collection that reads now. */
			add_to_set(stakes->of_any, is_part_of_held(entry) ? collection : ANY_COLLECTION,
					   entry);
		}
	}
}

/* Fills in races->stakes. */
static void
find_stakes(Races *races)
{
	const Versions *versions = races->versions;
	Stakes *stakes = palloc_copy(Stakes, name_map_create(), name_map_create());

	races->stakes = stakes;
	if (versions->drafted != NULL)
		add_version(races, versions->drafted, versions->as_drafted);
	add_version(races, versions->live, versions->origins);
	foreach_ptr(StoredEntry, owed, races->orphans)
	{
		bool was_live = task_find_binding(versions->live, owed->binding) != NULL;

		add_to_set(was_live ? stakes->of_vanished : stakes->of_any,
				   binding_collection(owed->binding), &owed->entry);
	}
	foreach_ptr(StoredEntry, moved,
				state_moved_entries(races->context->cause.draft_id, races->task))
		add_to_set(stakes->of_any, binding_collection(moved->binding), &moved->entry);
}

/* Compares a binding that a publication has committed with the versions that it may come from. */
void
note_unaccounted(Listing *listing, Races *races)
{
	const BindingFacts *b = listing->binding;
	const char *name = binding_collection(b->binding);

	if (!account_for_submitted(listing, races))
		return;
	if (races->versions->as_drafted[b->binding->index] != NULL)
		return;

	/* It is not in the draft, and could be any binding that the commit lacks, renamed. */
	if (races->stakes == NULL)
		find_stakes(races);
	account_for(listing, races, entries_in_set(races->stakes->of_vanished, name));
	if (races->versions->as_submitted[b->binding->index] != NULL || b->origin != NULL)
		return;

	/* It is new and was never submitted, so it could be a copy of any.  Exclusions come first. */
	account_for(listing, races, entries_in_set(races->stakes->of_any, ANY_COLLECTION));
	account_for(listing, races, entries_in_set(races->stakes->of_any, name));
}

/*
 * Can the agent really have dropped this entry?  The model that Settle takes for the one that the
 * agent loaded may be a later one.  An entry that only the later one has was never published, and
 * must not be put "back".  Call this once the entry's facts are known.
 */
bool
accident_is_plausible(const Versions *versions, const EntryFacts *e)
{
	bool may_be_spared;

	if (e->accident != DROPPED_BY_AGENT || is_part_of_held(&e->entry))
		return true;
	if (e->is_confirmed)
		return true;

	/* In these cases the model is certain. */
	if (versions->author == AUTHOR_AGENT || versions->is_prepared)
		return true;

	may_be_spared = e->field == FIELD_MISSING && may_be_lifted(&e->entry, &e->grounds);
	if (author_is_a_user(versions->author))
		return e->grounds.is_live || may_be_spared;

	/* Probably this was a touch. */
	return may_be_spared;
}

/*
 * Does a recovered entry come from a version that nobody has submitted?  The agent may have built
 * that or the submitted one, and nothing tells which.
 */
bool
is_unsubmitted(const Versions *versions, const BindingFacts *b, const EntryFacts *e)
{
	Binding *submitted = versions->as_submitted[b->binding->index];
	const Entry *same = binding_entry(submitted, e->entry.kind, e->entry.field);
	bool is_from_draft = e->accident == DROPPED_BY_AGENT || e->accident == DROPPED_BY_CLIENT ||
						 e->accident == DROPPED_BY_DASHBOARD;

	if (submitted == NULL || !is_from_draft || e->entry.kind == ENTRY_PARENT)
		return false;
	if (!has_changed(versions, b->binding))
		return false;
	return same == NULL || !span_same_bytes(same->config, e->entry.config);
}
