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
 * A draft can also change while it is built, and then an exclusion stays when in doubt.
 *
 * During a pause nothing can be put back, so what was dropped then is owed until it can: see
 * owed.c.
 */
#include "postgres.h"

#include "model/binding.h"
#include "reset/accidents.h"
#include "reset/owed.h"
#include "reset/step.h"
#include "reset/versions.h"

struct Accidents
{
	StepContext *context;
	const TaskFacts *task;
	const Versions *versions;

	/* Lists of StoredEntry for each binding of the model, by its index. */
	List **moved;
	List **owed;
	List **added;
	List *orphans; /* owed to a binding that is gone */

	NameMap *at_stake; /* by collection, a List of Entry; filled on first use */
};

/* The entries of one binding, as they are being listed. */
typedef struct Listing
{
	BindingFacts *binding;
	NameMap *by_field[ENTRY_KINDS];
} Listing;

static List **
lists_for(const TaskModel *model)
{
	return palloc0(sizeof(List *) * list_length(model->bindings));
}

/* For each binding of an earlier version, by its index, what it has become in the model. */
static Binding **
successors(const TaskModel *model, const TaskModel *earlier, Binding *const *matches)
{
	Binding **successors = palloc0(sizeof(Binding *) * list_length(earlier->bindings));

	foreach_ptr(Binding, binding, model->bindings)
	{
		if (matches[binding->index] != NULL)
			successors[matches[binding->index]->index] = binding;
	}
	return successors;
}

/*
 * Sorts stored entries by the binding of the model that each belongs to, which is found through
 * an earlier version.  Returns those that can go into none.
 */
static List *
sort_by_binding(const List *stored_entries, TaskModel *model, TaskModel *earlier,
				Binding *const *matches, List **lists)
{
	Binding **next = successors(model, earlier, matches);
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

static void
find_owed(Accidents *accidents)
{
	const Versions *versions = accidents->versions;
	List *owed = owed_entries(&accidents->task->backlog);

	/* A new task is not owed what an earlier one of its name was. */
	if (versions->live->spec == NULL)
		accidents->orphans = owed;
	else
		accidents->orphans = sort_by_binding(owed, versions->model, versions->live,
											 versions->origins, accidents->owed);

	foreach_ptr(Binding, binding, versions->model->bindings)
	{
		Binding *drafted = versions->as_drafted[binding->index];

		if (versions->origins[binding->index] != NULL)
			continue;
		foreach_ptr(StoredEntry, stored,
					owed_to_copy(accidents->context, drafted ? drafted : binding))
		{
			if (!entry_has_nul(&stored->entry))
				accidents->owed[binding->index] =
					lappend(accidents->owed[binding->index], stored);
		}
	}
}

static void
find_moved(Accidents *accidents)
{
	const Versions *versions = accidents->versions;
	const List *moved;

	if (!accidents->context->draft_was_edited || versions->is_prepared)
		return;
	if (versions->author == AUTHOR_NONE || versions->author == AUTHOR_AGENT)
		return;

	moved = state_moved_entries(accidents->context->cause.draft_id, accidents->task->name);
	if (versions->drafted != NULL)
		(void) sort_by_binding(moved, versions->model, versions->drafted, versions->as_drafted,
							   accidents->moved);
	else
		(void) sort_by_binding(moved, versions->model, versions->live, versions->origins,
							   accidents->moved);
}

Accidents *
accidents_begin(StepContext *context, const TaskInput *input, const TaskFacts *task,
				const Versions *versions)
{
	const TaskModel *model = versions->model;
	Accidents *accidents = palloc_copy(Accidents, context, task, versions, lists_for(model),
									   lists_for(model), lists_for(model));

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

	for (int i = 0; i < list_length(accidents->versions->model->bindings); i++)
		owed = list_concat(owed, accidents->owed[i]);
	return owed;
}

/* The StoredEntry of each that is owed to a binding which is gone. */
List *
accidents_orphans(const Accidents *accidents)
{
	return accidents->orphans;
}

static EntryFacts *
listed(const Listing *listing, EntryKind kind, const char *field)
{
	EntryFacts *e = name_map_get(listing->by_field[kind], field);

	return e != NULL && e->entry.kind == kind ? e : NULL;
}

static void
index_entry(Listing *listing, EntryFacts *e)
{
	NameMap **by_field = &listing->by_field[e->entry.kind];

	if (*by_field == NULL)
		*by_field = name_map_create();
	name_map_put(*by_field, e->entry.field, e);
}

static EntryFacts *
list_entry(Listing *listing, const Entry *entry, EntryPlace found, Accident accident)
{
	EntryFacts *e =
		palloc_copy(EntryFacts, .entry = *entry, .found = found, .accident = accident);

	index_entry(listing, e);
	listing->binding->entries = lappend(listing->binding->entries, e);
	return e;
}

/* Without its name in held.parents, an exclusion that flowrules added would pass for the user's. */
static void
recover_parent(Listing *listing, const Entry *parent, Accident accident)
{
	EntryFacts *e = listed(listing, ENTRY_EXCLUDE, parent->field);

	if (e == NULL || e->found != IN_FIELDS)
		return;
	e->entry.kind = ENTRY_PARENT;
	e->accident = accident;
	e->is_stale = false;
	index_entry(listing, e);
}

static bool
stands(const Listing *listing, EntryKind kind, const char *field)
{
	const EntryFacts *e = listed(listing, kind, field);

	return e != NULL && !e->is_stale;
}

/* Adds an entry, unless the binding has it or its opposite. */
static void
recover(Listing *listing, const Entry *entry, Accident accident)
{
	EntryFacts *same = listed(listing, entry->kind, entry->field);

	if (same != NULL)
		same->is_stale = false;
	else if (entry->kind == ENTRY_PARENT)
		recover_parent(listing, entry, accident);
	else if (entry->kind != ENTRY_GROUP_BY && !stands(listing, ENTRY_REQUIRE, entry->field) &&
			 !stands(listing, ENTRY_EXCLUDE, entry->field))
		(void) list_entry(listing, entry, NOWHERE, accident);
}

/* An exclusion under "fields" ends a held requirement, even if the agent has deleted it since. */
static void
overrule_held(Listing *listing, const Entry *entry)
{
	EntryFacts *requirement = listed(listing, ENTRY_REQUIRE, entry->field);

	if (entry->kind == ENTRY_EXCLUDE && requirement != NULL && requirement->found == IN_HELD)
		requirement->is_stale = true;
}

/* Did the draft have this entry under "fields", and a requirement of its field under "held"? */
static bool
overrules_in_draft(const Listing *listing, const Binding *drafted, const Entry *entry)
{
	if (drafted == NULL || entry->kind != ENTRY_EXCLUDE || entry->place != IN_FIELDS)
		return false;

	/* The search below reads all of "held", so it is not made for every exclusion. */
	if (listed(listing, ENTRY_REQUIRE, entry->field) == NULL)
		return false;
	return span_member(span_member(drafted->held, "require"), entry->field).start != NULL;
}

static bool
is_part_of_held(const Entry *entry)
{
	return entry->place == IN_HELD || entry->kind == ENTRY_PARENT;
}

/*
 * The agent takes all of "held" or none of it.  But an exclusion may have moved there only since
 * it read the draft, and then it has deleted that from "fields".
 */
static void
recover_from_agent(Listing *listing, Author author, const Binding *drafted)
{
	const BindingFacts *b = listing->binding;
	bool held_is_whole = author != AUTHOR_AGENT && binding_has_held(b->binding);

	foreach_ptr(const Entry, entry, binding_entries(b->given))
	{
		if (held_is_whole && is_part_of_held(entry) && entry->kind != ENTRY_EXCLUDE)
			continue;
		if (overrules_in_draft(listing, drafted, entry))
			overrule_held(listing, entry);
		recover(listing, entry, DROPPED_BY_AGENT);
	}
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
		EntryFacts *same = listed(listing, entry->kind, entry->field);

		if (!is_part_of_held(entry))
			continue;

		/* A Test has put it back once already, but this is still why it is missing. */
		if (same != NULL && same->accident == DROPPED_BY_DASHBOARD &&
			span_same_bytes(same->entry.config, entry->config))
			same->accident = DROPPED_BY_CLIENT;
		recover(listing, entry, DROPPED_BY_CLIENT);
	}
}

static bool
is_missing(const Accidents *accidents, Binding *binding, const Entry *entry)
{
	Collection *collection =
		collection_of(accidents->context->collections, binding_collection(binding));

	return collection_exists(collection) &&
		   collection_presence(collection, entry) == FIELD_MISSING;
}

/* What the live binding has, and the build cannot have been meant to change. */
static void
recover_from_race(Listing *listing, const Accidents *accidents)
{
	const Versions *versions = accidents->versions;
	const BindingFacts *b = listing->binding;

	foreach_ptr(const Entry, entry, binding_entries(b->origin))
	{
		/* exclude_field() has added it since the agent checked expect_pub_id. */
		if (entry->kind == ENTRY_EXCLUDE && versions->is_outdated)
			recover(listing, entry, DROPPED_BY_OLDER_BUILD);

		/* The agent may have built the live model, and not the one that joined the draft later. */
		if (entry->kind == ENTRY_EXCLUDE && versions->joined_late &&
			is_missing(accidents, b->binding, entry))
			recover(listing, entry, DROPPED_BY_AGENT);

		/* The draft has been prepared again since the agent read it, and freed the parent. */
		if (entry->kind == ENTRY_PARENT && b->given != NULL &&
			binding_entry(b->given, ENTRY_EXCLUDE, entry->field) == NULL)
			recover(listing, entry, DROPPED_BY_AGENT);
	}
}

static void
recover_from_dashboard(Listing *listing, const Accidents *accidents, const Binding *drafted)
{
	const BindingFacts *b = listing->binding;

	/* What the dashboard writes has a path or an expect_pub_id, and a file may have neither. */
	if (drafted != NULL && !accidents->versions->has_expect_pub_id &&
		!binding_has_path(drafted))
		return;

	foreach_ptr(const StoredEntry, moved, accidents->moved[b->binding->index])
	{
		const Entry *entry = &moved->entry;

		/* The entry of a copy was the live spec's, and someone may have removed it there since. */
		if (moved->is_from_copy && entry->kind != ENTRY_PARENT &&
			binding_entry(b->origin, entry->kind, entry->field) == NULL)
			continue;
		recover(listing, entry, DROPPED_BY_DASHBOARD);
	}
}

static void
recover_from_pause(Listing *listing, const Accidents *accidents)
{
	/* Prepare has put them into the draft, whose paths may since be those of other bindings. */
	if (accidents->versions->is_prepared && accidents->task->is_built)
		return;

	foreach_ptr(const StoredEntry, owed, accidents->owed[listing->binding->binding->index])
	{
		/* A user who writes the opposite entry ends what is owed, in that same commit. */
		if (!author_is_a_user(accidents->task->author))
			overrule_held(listing, &owed->entry);
		recover(listing, &owed->entry, DROPPED_IN_PAUSE);
	}
}

static void
add_at_stake(Accidents *accidents, Binding *binding, Entry *entry)
{
	const char *collection = binding_collection(binding);

	name_map_put(accidents->at_stake, collection,
				 lappend(name_map_get(accidents->at_stake, collection), entry));
}

/* What the agent would have dropped from the bindings of an earlier version that the commit lacks. */
static void
add_vanished(Accidents *accidents, const TaskModel *earlier, Binding *const *matches)
{
	Binding **next = successors(accidents->versions->model, earlier, matches);

	foreach_ptr(Binding, binding, earlier->bindings)
	{
		if (next[binding->index] != NULL)
			continue;
		foreach_ptr(Entry, entry, binding_entries(binding))
		{
			if (is_part_of_held(entry))
				add_at_stake(accidents, binding, entry);
			else if (entry->kind == ENTRY_EXCLUDE && is_missing(accidents, binding, entry))
				add_at_stake(accidents, binding, entry);
		}
	}
}

static const List *
entries_at_stake(Accidents *accidents, const char *collection)
{
	const Versions *versions = accidents->versions;

	if (accidents->at_stake == NULL)
	{
		accidents->at_stake = name_map_create();
		if (versions->drafted != NULL)
			add_vanished(accidents, versions->drafted, versions->as_drafted);
		add_vanished(accidents, versions->live, versions->origins);
		foreach_ptr(StoredEntry, owed, accidents->orphans)
			add_at_stake(accidents, owed->binding, &owed->entry);
	}
	return name_map_get(accidents->at_stake, collection);
}

/*
 * For a committed binding that is in neither the draft nor the live task, because the draft
 * changed while it was built.  It could be any of theirs that the commit lacks, less what the
 * agent has dropped, so the commit is refused.  A pause refuses nothing, and owes it all of that.
 */
static void
note_unaccounted(Listing *listing, Accidents *accidents)
{
	BindingFacts *b = listing->binding;
	const char *name = binding_collection(b->binding);
	Collection *collection = collection_of(accidents->context->collections, name);

	if (b->binding->disabled || !collection_exists(collection))
		return;

	foreach_ptr(const Entry, entry, entries_at_stake(accidents, name))
	{
		if (listed(listing, entry->kind, entry->field) != NULL)
			continue;
		if (!accidents->context->is_paused)
		{
			b->is_unaccounted = true;
			return;
		}
		recover(listing, entry, DROPPED_IN_PAUSE);
	}
}

/* Lists a binding's own entries, and then those that it may have lost. */
void
accidents_list_entries(Accidents *accidents, BindingFacts *b)
{
	const Versions *versions = accidents->versions;
	const TaskFacts *task = accidents->task;
	const Binding *drafted = versions->as_drafted[b->binding->index];
	Listing listing = {.binding = b};

	/* The agent adds no entry.  So one that is new is one that an amendment had taken out. */
	bool may_be_stale =
		task->author == AUTHOR_AGENT && b->given && task->before->awaits_rebuild;

	foreach_ptr(const Entry, entry, binding_entries(b->binding))
	{
		EntryFacts *e = list_entry(&listing, entry, entry->place, NO_ACCIDENT);

		if (may_be_stale && (entry->kind == ENTRY_REQUIRE || entry->kind == ENTRY_EXCLUDE))
			e->is_stale = binding_entry(b->given, entry->kind, entry->field) == NULL;
	}

	recover_from_race(&listing, accidents);
	recover_from_agent(&listing, task->author, drafted);
	recover_from_dashboard(&listing, accidents, drafted);
	recover_from_client(&listing, versions, drafted);
	recover_from_pause(&listing, accidents);
	foreach_ptr(const StoredEntry, added, accidents->added[b->binding->index])
		recover(&listing, &added->entry, ADDED_BY_CALLER);

	if (task->is_built && task->author != AUTHOR_AGENT && b->given == NULL)
		note_unaccounted(&listing, accidents);
}

/*
 * Call it once an entry's facts are known.  The model that is taken for the agent's may not be
 * the one that it loaded, and then an entry that it lacks may never have been published, or may
 * have been removed.
 */
bool
accident_is_plausible(const Versions *versions, const EntryFacts *e)
{
	if (e->accident != DROPPED_BY_AGENT || is_part_of_held(&e->entry))
		return true;
	if (versions->author == AUTHOR_AGENT || versions->is_prepared)
		return true;

	/* The agent itself takes nothing from "fields" but a missing exclusion. */
	if (versions->author != AUTHOR_USER)
		return e->field == FIELD_MISSING &&
			   (e->entry.kind == ENTRY_EXCLUDE || may_be_lifted(&e->entry, &e->grounds));
	if (e->grounds.is_live)
		return true;
	return e->field == FIELD_MISSING && may_be_lifted(&e->entry, &e->grounds);
}
