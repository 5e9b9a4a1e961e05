/*
 * races.c
 *		What to make of a commit whose draft or live spec changed while it was built.
 *
 * The agent reads a draft when its build begins, and leaves no record of what it read.  Settle
 * sees the draft as it was submitted, and as it is at the commit.  Mostly all three are the same.
 *
 * If they are not, an entry that the commit lacks goes back only if both versions have it.  If just
 * one has it, and the agent could have dropped it, then nothing tells which was built, and the
 * commit is refused.  A pause refuses nothing, so it owes the binding such an entry: a column that
 * has leaked cannot be taken back.  For a binding with no submitted version on record, the draft at
 * the commit counts.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "model/binding.h"
#include "reset/races.h"

/* The binding's collection, or NULL if the agent cannot have checked the binding against it. */
static Collection *
checked_collection(const Races *races, const BindingFacts *b)
{
	Collection *collection;

	if (!b->is_readable)
		return NULL;
	collection = collection_of(races->context->collections, binding_collection(b->binding));
	return collection_exists(collection) ? collection : NULL;
}

static bool
is_missing(const Races *races, const BindingFacts *b, const Entry *entry)
{
	Collection *collection = checked_collection(races, b);

	return collection != NULL && collection_presence(collection, entry) == FIELD_MISSING;
}

/* Could the agent have dropped the entry from this binding? */
static bool
can_be_dropped(const Races *races, const BindingFacts *b, const Entry *entry)
{
	if (is_part_of_held(entry))
		return true;
	return entry->kind == ENTRY_EXCLUDE && is_missing(races, b, entry);
}

/*
 * For an entry that b->given has, and the commit lacks.  Must the agent have built a version
 * without it?  Then the entry was never published, and must not be put "back".
 */
bool
is_of_unbuilt_version(const Races *races, const BindingFacts *b, const Entry *entry)
{
	const Versions *versions = races->versions;
	Binding *submitted = versions->as_submitted[b->binding->index];
	bool is_drafted = versions->as_drafted[b->binding->index] != NULL;
	bool is_live = binding_entry(b->origin, entry->kind, entry->field) != NULL;

	if (versions->author == AUTHOR_AGENT)
		return false;
	if (binding_entry(submitted, entry->kind, entry->field) != NULL)
		return false;

	/* In a version that is on no record, Prepare or a copy may have had the entry under "held". */
	if (is_drafted && (versions->is_prepared || is_live))
		return false;
	return !is_part_of_held(entry) && !is_missing(races, b, entry);
}

/* Checks the binding against entries that it may have been built from. */
static void
account_for(Listing *listing, const Races *races, const List *entries)
{
	BindingFacts *b = listing->binding;

	foreach_ptr(const Entry, entry, entries)
	{
		if (listing_find(listing, entry->kind, entry->field) != NULL)
			continue;
		if (!can_be_dropped(races, b, entry))
			continue;
		if (!races->context->is_paused)
		{
			b->is_unaccounted = true;
			return;
		}
		listing_recover(listing, entry, DROPPED_IN_PAUSE);
	}
}

/*
 * Could the agent have dropped anything from the binding?  Not if that was disabled before the
 * build too.  A policy disables one only after its fields are checked.
 */
static bool
may_have_lost_entries(const Races *races, const BindingFacts *b)
{
	const Binding *submitted = races->versions->as_submitted[b->binding->index];
	const Binding *earlier = submitted ? submitted : b->origin;

	if (b->binding->disabled && earlier != NULL && earlier->disabled)
		return false;
	return checked_collection(races, b) != NULL;
}

/* Checks the binding against what the agent would have built at the submission. */
static void
account_for_submitted(Listing *listing, const Races *races)
{
	const Versions *versions = races->versions;
	int index = listing->binding->binding->index;

	account_for(listing, races, binding_entries(versions->as_submitted[index]));
	if (versions->joined_late)
		account_for(listing, races, binding_entries(versions->tables[index]));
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
 * Lists the parents of another version of the binding, which may be NULL.  A file never has them,
 * nor does an older build.  Whether each is still needed is decided afresh.
 */
static void
recover_parents(Listing *listing, Binding *earlier)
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
	recover_parents(listing, b->origin);
	recover_parents(listing, versions->as_submitted[b->binding->index]);

	/* Of two opposite entries the first wins, so a pause takes the submitted one before the draft's. */
	if (!races->context->is_paused || !has_changed(versions, b->binding))
		return;
	if (may_have_lost_entries(races, b))
		account_for_submitted(listing, races);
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

/* Has an entry been recovered from the draft that was not submitted, or not with those settings? */
static bool
has_unsubmitted_entry(const BindingFacts *b, Binding *submitted)
{
	foreach_ptr(const EntryFacts, e, b->entries)
	{
		const Entry *same = binding_entry(submitted, e->entry.kind, e->entry.field);
		bool is_from_draft = e->accident == DROPPED_BY_AGENT ||
							 e->accident == DROPPED_BY_CLIENT ||
							 e->accident == DROPPED_BY_DASHBOARD;

		if (!is_from_draft || e->entry.kind == ENTRY_PARENT)
			continue;
		if (same == NULL || !span_same_bytes(same->config, e->entry.config))
			return true;
	}
	return false;
}

/* Compares a binding that a publication has committed with the versions that it may come from. */
void
note_unaccounted(Listing *listing, Races *races)
{
	const Versions *versions = races->versions;
	BindingFacts *b = listing->binding;
	Binding *submitted = versions->as_submitted[b->binding->index];
	const char *name = binding_collection(b->binding);

	if (submitted != NULL && has_changed(versions, b->binding))
		b->is_unaccounted = has_unsubmitted_entry(b, submitted);
	if (!may_have_lost_entries(races, b))
		return;
	account_for_submitted(listing, races);
	if (versions->as_drafted[b->binding->index] != NULL)
		return;

	/* It is not in the draft, and could be any binding that the commit lacks, renamed. */
	if (races->stakes == NULL)
		find_stakes(races);
	account_for(listing, races, entries_in_set(races->stakes->of_vanished, name));
	if (submitted != NULL || b->origin != NULL)
		return;

	/* It is new and was never submitted, so it could be a copy of any.  Exclusions come first. */
	account_for(listing, races, entries_in_set(races->stakes->of_any, ANY_COLLECTION));
	account_for(listing, races, entries_in_set(races->stakes->of_any, name));
}
