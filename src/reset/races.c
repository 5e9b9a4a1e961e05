/*
 * races.c
 *		What to make of a commit whose draft or live spec changed while it was built.
 *
 * The agent reads a draft when its build begins, and leaves no record of what it read.  Settle
 * sees only the draft as it is at the commit.  Mostly that is the same.  Where it may not be, an
 * exclusion stays when in doubt, since a column that has leaked cannot be taken back.
 */
#include "postgres.h"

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

/* Recovers what the live binding has, and the build cannot have been meant to change. */
void
recover_from_race(Listing *listing, const Races *races)
{
	const Versions *versions = races->versions;
	const BindingFacts *b = listing->binding;

	foreach_ptr(const Entry, entry, binding_entries(b->origin))
	{
		if (entry->kind == ENTRY_EXCLUDE)
		{
			/* exclude_field() has added it since the agent checked expect_pub_id. */
			if (versions->is_outdated)
				listing_recover(listing, entry, DROPPED_BY_OLDER_BUILD);

			/* The agent may have built the live model, not the one that joined the draft later. */
			if (versions->joined_late && is_missing(races, b->binding, entry))
				listing_recover(listing, entry, DROPPED_BY_AGENT);
		}
		else if (entry->kind == ENTRY_REQUIRE)
		{
			/* A sweep has put back what a pause owed, and Prepare had no chance to. */
			if (versions->is_outdated && !versions->is_prepared)
				listing_recover(listing, entry, DROPPED_BY_OLDER_BUILD);
		}
		else if (entry->kind == ENTRY_PARENT && b->given != NULL)
		{
			/* The draft has been prepared again since the agent read it, and freed the parent. */
			if (binding_entry(b->given, ENTRY_EXCLUDE, entry->field) == NULL)
				listing_recover(listing, entry, DROPPED_BY_AGENT);
		}
	}
}

static void
add_at_stake(Races *races, Binding *binding, Entry *entry)
{
	const char *collection = binding_collection(binding);

	name_map_put(races->at_stake, collection,
				 lappend(name_map_get(races->at_stake, collection), entry));
}

/* What the agent would have dropped from the bindings of an earlier version that the commit lacks. */
static void
add_vanished(Races *races, const TaskModel *earlier, Binding *const *matches)
{
	Binding **next = successors_in(races->versions->model, earlier, matches);

	foreach_ptr(Binding, binding, earlier->bindings)
	{
		if (next[binding->index] != NULL)
			continue;
		foreach_ptr(Entry, entry, binding_entries(binding))
		{
			if (is_part_of_held(entry))
				add_at_stake(races, binding, entry);
			else if (entry->kind == ENTRY_EXCLUDE && is_missing(races, binding, entry))
				add_at_stake(races, binding, entry);
		}
	}
}

/* What Prepare has seen in earlier versions of the draft, but for bindings that are still there. */
static void
add_withdrawn(Races *races)
{
	const Versions *versions = races->versions;

	foreach_ptr(StoredEntry, stored,
				state_prepared_entries(races->context->cause.draft_id, races->task))
	{
		const Binding *built = task_find_binding(versions->model, stored->binding);

		if (built == NULL || versions->as_drafted[built->index] == NULL)
			add_at_stake(races, stored->binding, &stored->entry);
	}
}

/* The entries of one collection that a binding which matches no other may have lost. */
static const List *
entries_at_stake(Races *races, const char *collection)
{
	const Versions *versions = races->versions;

	if (races->at_stake == NULL)
	{
		races->at_stake = name_map_create();
		if (versions->drafted != NULL)
			add_vanished(races, versions->drafted, versions->as_drafted);
		add_vanished(races, versions->live, versions->origins);
		add_withdrawn(races);
		foreach_ptr(StoredEntry, owed, races->orphans)
			add_at_stake(races, owed->binding, &owed->entry);
	}
	return name_map_get(races->at_stake, collection);
}

/*
 * For a committed binding that is not in the draft, which has changed while it was built.  It
 * could be any binding that the commit lacks, less what the agent has dropped.  If that makes a
 * difference, the commit is refused.  A pause refuses nothing, and owes it all of that.
 */
void
note_unaccounted(Listing *listing, Races *races)
{
	BindingFacts *b = listing->binding;
	const char *name = binding_collection(b->binding);
	Collection *collection = collection_of(races->context->collections, name);

	if (b->binding->disabled || !collection_exists(collection))
		return;

	foreach_ptr(const Entry, entry, entries_at_stake(races, name))
	{
		if (listing_find(listing, entry->kind, entry->field) != NULL)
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

	/* Probably this was a touch.  The agent deletes every missing exclusion from "fields". */
	if (e->entry.kind == ENTRY_EXCLUDE)
		return e->field == FIELD_MISSING;
	return may_be_spared;
}
