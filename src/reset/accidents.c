/*
 * accidents.c
 *		Which entries a binding has, counting those that it has lost by accident.
 *
 * An entry that a submitted model has neither under "fields" nor under "held" is removed.  But
 * three parties rewrite a binding without meaning anything by it:
 *
 * - The agent deletes an exclusion whose field is missing, and replaces _meta when a path
 *   changes.  The entries come back from the model that it was given.
 * - A client may send a copy of the live spec with no "held" at all.  They come back from the
 *   live binding.
 * - The dashboard takes "fields" from the draft, and "resource" from what it read earlier.  The
 *   entries that Prepare has moved in that draft come back.
 *
 * During a pause nothing can be put back, so what was dropped then is owed until it can: see
 * owed.c.  A draft can also change while it is built: see races.c.
 */
#include "postgres.h"

#include "model/binding.h"
#include "reset/accidents.h"
#include "reset/owed.h"
#include "reset/races.h"

struct Accidents
{
	StepContext *context;
	const TaskFacts *task;
	const Versions *versions;

	/* Lists of StoredEntry for each binding of the model, by its index. */
	List **moved;
	List **owed;
	List **added;

	Races races;
};

/* An empty list for each binding of the model. */
static List **
lists_for(const TaskModel *model)
{
	return palloc0(sizeof(List *) * list_length(model->bindings));
}

/*
 * Sorts stored entries by the binding of the model that each belongs to, which is found through
 * an earlier version.  Returns those that can go into none.
 */
static List *
sort_by_binding(const List *stored_entries, TaskModel *model, TaskModel *earlier,
				Binding *const *matches, List **lists)
{
	Binding **next = successors_in(model, earlier, matches);
	List *left = NIL;

	foreach_ptr(StoredEntry, stored, stored_entries)
	{
		const Binding *was = task_find_binding(earlier, stored->binding);
		const Binding *is = was ? next[was->index] : task_find_binding(model, stored->binding);

		/* Flow would refuse such an entry, and never gets to see this one. */
		if (is == NULL || entry_has_nul(&stored->entry))
			left = lappend(left, stored);
		else
			lists[is->index] = lappend(lists[is->index], stored);
	}
	return left;
}

/*
 * Could a binding be the copy of another than its origin?  That is so if it has none, or only
 * shares the origin's table and brings another path.  Either binding may be NULL.
 */
static bool
may_be_from_elsewhere(const Binding *written, const Binding *origin)
{
	if (origin == NULL)
		return true;
	if (written == NULL || !binding_has_path(written))
		return false;
	return !canonical_equal(written->path, origin->path);
}

/* Sorts what a pause owes, to this task or to another of its publication, by binding. */
static void
find_owed(Accidents *accidents)
{
	const Versions *versions = accidents->versions;
	List *owed = owed_entries(&accidents->task->backlog);

	/* A new task is not owed what an earlier one of its name was. */
	if (versions->live->spec == NULL)
		accidents->races.orphans = owed;
	else
		accidents->races.orphans = sort_by_binding(owed, versions->model, versions->live,
												   versions->origins, accidents->owed);

	foreach_ptr(Binding, binding, versions->model->bindings)
	{
		Binding *written = written_binding(versions, binding);
		List **list = &accidents->owed[binding->index];

		if (!may_be_from_elsewhere(written, versions->origins[binding->index]))
			continue;
		foreach_ptr(StoredEntry, stored,
					owed_to_copy(accidents->context, accidents->task->name,
								 written ? written : binding))
		{
			if (!entry_has_nul(&stored->entry))
				*list = lappend(*list, stored);
		}
	}
}

/*
 * A moved entry is stored with the path that its user wrote.  But Prepare gives a binding its
 * table's path, and a client may have copied that.  If two tables were swapped, the stored path
 * would then name the wrong one.  If that one has the entry, though, they were swapped back.
 */
static void
follow_given_path(const Versions *versions, StoredEntry *moved)
{
	Binding *by_path = task_find_binding(versions->drafted, moved->binding);
	Binding by_table = *moved->binding;
	Binding *drafted;
	const Binding *live;

	if (binding_entry(by_path, moved->entry.kind, moved->entry.field) != NULL)
		return;

	by_table.path = NO_SPAN;
	drafted = task_find_binding(versions->drafted, &by_table);
	live = task_find_binding(versions->live, &by_table);
	if (drafted == NULL || live == NULL)
		return;
	if (binding_has_path(drafted) && canonical_equal(drafted->path, live->path))
		moved->binding = drafted;
}

/* Sorts the entries that Prepare has ever moved in this draft by the bindings of the model. */
static void
find_moved(Accidents *accidents)
{
	const Versions *versions = accidents->versions;
	const List *moved;

	if (!accidents->context->draft_was_edited)
		return;
	if (versions->drafted == NULL || versions->is_prepared)
		return;

	moved = state_moved_entries(accidents->context->cause.draft_id, accidents->task->name);
	foreach_ptr(StoredEntry, stored, moved)
		follow_given_path(versions, stored);
	(void) sort_by_binding(moved, versions->model, versions->drafted, versions->as_drafted,
						   accidents->moved);
}

/* Reads what flowrules has stored about the task, once for all its bindings. */
Accidents *
accidents_begin(StepContext *context, const TaskInput *input, const TaskFacts *task,
				const Versions *versions)
{
	const TaskModel *model = versions->model;
	Accidents *accidents = palloc_copy(Accidents, context, task, versions, lists_for(model),
									   lists_for(model), lists_for(model));

	accidents->races = (Races){context, task->name, versions};
	find_owed(accidents);
	find_moved(accidents);
	foreach_ptr(StoredEntry, stored, input->added)
		accidents->added[stored->binding->index] = list_make1(stored);
	return accidents;
}

/* Are there entries for the binding that none of the models show? */
bool
accidents_may_concern(const Accidents *accidents, const Binding *binding)
{
	int i = binding->index;

	return accidents->moved[i] != NIL || accidents->owed[i] != NIL ||
		   accidents->added[i] != NIL;
}

/* The StoredEntry of each that is owed to a binding of the model. */
List *
accidents_owed(const Accidents *accidents)
{
	List *owed = NIL;

	foreach_ptr(Binding, binding, accidents->versions->model->bindings)
	{
		foreach_ptr(const StoredEntry, stored, accidents->owed[binding->index])
			owed = lappend(owed, palloc_copy(StoredEntry, binding, stored->entry));
	}
	return owed;
}

/* The StoredEntry of each that is owed to a binding which is gone. */
List *
accidents_orphans(const Accidents *accidents)
{
	return accidents->races.orphans;
}

/* An exclusion under "fields" ends a held requirement, even if the agent has deleted it since. */
static void
overrule_held(Listing *listing, const Entry *entry)
{
	EntryFacts *requirement = listing_find(listing, ENTRY_REQUIRE, entry->field);

	if (entry->kind != ENTRY_EXCLUDE || requirement == NULL)
		return;
	if (requirement->found == IN_HELD)
		requirement->is_stale = true;
}

/*
 * The agent takes all of "held" or none of it.  But an exclusion may have moved there only since
 * it read the draft, and then it has deleted that from "fields".
 */
static void
recover_from_agent(Listing *listing, const Races *races)
{
	const BindingFacts *b = listing->binding;
	bool held_is_whole =
		races->versions->author != AUTHOR_AGENT && binding_has_held(b->binding);

	foreach_ptr(const Entry, entry, binding_entries(b->given))
	{
		bool is_only_ever_held = is_part_of_held(entry) && entry->kind != ENTRY_EXCLUDE;
		bool is_listed = listing_find(listing, entry->kind, entry->field) != NULL;

		if (held_is_whole && is_only_ever_held)
			continue;
		if (!is_listed && is_of_unbuilt_version(races, b, entry))
			continue;
		if (binding_overrules_held(b->given, entry->field))
			overrule_held(listing, entry);
		listing_recover(listing, entry, DROPPED_BY_AGENT);
	}
}

/* Has the entry been recovered, with these same settings, as one that Prepare moved? */
static bool
is_back_from_draft(const EntryFacts *listed, const Entry *entry)
{
	if (listed == NULL || listed->accident != DROPPED_BY_DASHBOARD)
		return false;
	return span_same_bytes(listed->entry.config, entry->config);
}

/* To remove a held requirement, a user deletes it and leaves "held", even if that is empty. */
static void
recover_from_client(Listing *listing, const Versions *versions, const Binding *drafted)
{
	if (drafted == NULL || versions->is_prepared)
		return;
	if (!versions->has_expect_pub_id || binding_has_held(drafted))
		return;

	foreach_ptr(const Entry, entry, binding_entries(listing->binding->origin))
	{
		EntryFacts *same = listing_find(listing, entry->kind, entry->field);

		if (!is_part_of_held(entry))
			continue;

		/* A Test has put it back once already, but this is still why it is missing. */
		if (is_back_from_draft(same, entry))
			same->accident = DROPPED_BY_CLIENT;
		listing_recover(listing, entry, DROPPED_BY_CLIENT);
	}
}

/* What the dashboard writes has a path or an expect_pub_id, and a file may have neither. */
static bool
is_from_file(const Versions *versions, const Binding *drafted)
{
	return !versions->has_expect_pub_id && !binding_has_path(drafted);
}

/* Recovers what Prepare moved between "fields" and "held", if the draft now has it in neither. */
static void
recover_from_dashboard(Listing *listing, const Accidents *accidents, Binding *drafted)
{
	const BindingFacts *b = listing->binding;
	bool is_file;

	if (drafted == NULL)
		return;

	is_file = is_from_file(accidents->versions, drafted);
	foreach_ptr(const StoredEntry, moved, accidents->moved[b->binding->index])
	{
		const Entry *entry = &moved->entry;

		/* A file says all that its user wants.  But Prepare may have lifted what it still has. */
		if (is_file && binding_entry(drafted, entry->kind, entry->field) == NULL)
			continue;

		/* Someone may have removed it from the live spec since Prepare copied that. */
		if (moved->is_from_copy && binding_entry(b->origin, entry->kind, entry->field) == NULL)
			continue;
		listing_recover(listing, entry, DROPPED_BY_DASHBOARD);
	}
}

/* Recovers what was dropped during a pause. */
static void
recover_from_pause(Listing *listing, const Accidents *accidents)
{
	foreach_ptr(const StoredEntry, owed, accidents->owed[listing->binding->binding->index])
	{
		/* A user who writes the opposite entry ends what is owed, in that same commit. */
		if (!author_is_a_user(accidents->task->author))
			overrule_held(listing, &owed->entry);
		listing_recover(listing, &owed->entry, DROPPED_IN_PAUSE);
	}
}

/* Lists a binding's own entries, and then those that it may have lost. */
void
accidents_list_entries(Accidents *accidents, BindingFacts *b)
{
	const Versions *versions = accidents->versions;
	const TaskFacts *task = accidents->task;
	Binding *drafted = versions->as_drafted[b->binding->index];
	Listing listing = {.binding = b};
	bool is_from_draft = task->is_built && task->author != AUTHOR_AGENT;

	/* The agent adds no entry.  So one that is new is one that an amendment had taken out. */
	bool may_be_stale = versions->may_be_stale && b->given != NULL;

	foreach_ptr(const Entry, entry, binding_entries(b->binding))
	{
		EntryFacts *e = listing_add(&listing, entry, entry->place, NO_ACCIDENT);

		if (may_be_stale && is_liftable_kind(e))
			e->is_stale = binding_entry(b->given, entry->kind, entry->field) == NULL;
	}

	recover_from_race(&listing, &accidents->races);
	recover_from_agent(&listing, &accidents->races);
	recover_from_dashboard(&listing, accidents, drafted);
	recover_from_client(&listing, versions, drafted);
	recover_from_pause(&listing, accidents);
	foreach_ptr(const StoredEntry, added, accidents->added[b->binding->index])
		listing_recover(&listing, &added->entry, ADDED_BY_CALLER);

	if (is_from_draft)
		note_unaccounted(&listing, &accidents->races);
}
