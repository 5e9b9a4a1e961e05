/*
 * entry_facts.c
 *		Fetches the facts of the bindings that are in question, and of their entries.
 *
 * What is costly, such as a prediction or the task's built spec, is read only for an entry whose
 * fate may depend on it.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "model/binding.h"
#include "model/built.h"
#include "reset/gather.h"
#include "reset/listing.h"
#include "reset/null_key.h"
#include "reset/step.h"
#include "reset/versions.h"

typedef struct Fetcher
{
	StepContext *context;
	TaskFacts *task;
	const Versions *versions;

	/* Each is read on first use. */
	NameMap *live_entries; /* by live_key() */
	BuiltTask *running;	   /* the build from before this transaction */
	BuiltTask *committed;  /* the one that the agent has just made */

	/* The latest binding whose path was looked up, and the live one at that path or NULL. */
	const BindingFacts *looked_up;
	Binding *at_path;
} Fetcher;

/*
 * The live task.
 */

/* The key of an entry in live_entries. */
static char *
live_key(Binding *binding, EntryKind kind, const char *field)
{
	return psprintf("%s %d %s", binding_collection(binding), (int) kind, field);
}

/*
 * The live task's entry for this field of the binding's collection, in any binding; or NULL.  One
 * that a pause owes counts as well.
 */
static const Entry *
live_entry(Fetcher *f, const BindingFacts *b, EntryKind kind, const char *field)
{
	const Entry *own = binding_entry(b->origin, kind, field);

	if (own != NULL)
		return own;
	if (f->live_entries == NULL)
	{
		f->live_entries = name_map_create();
		foreach_ptr(Binding, binding, f->versions->live->bindings)
		{
			foreach_ptr(Entry, entry, binding_entries(binding))
				name_map_put(f->live_entries, live_key(binding, entry->kind, entry->field),
							 entry);
		}
		foreach_ptr(StoredEntry, owed, f->task->owed)
			name_map_put(f->live_entries,
						 live_key(owed->binding, owed->entry.kind, owed->entry.field),
						 &owed->entry);
	}
	return name_map_get(f->live_entries, live_key(b->binding, kind, field));
}

/* Does the live binding that the agent finds by this one's path list the exclusion? */
static bool
agent_tolerates(Fetcher *f, const BindingFacts *b, const char *field)
{
	const Entry *entry;

	if (f->looked_up != b)
	{
		Span path = b->given ? b->given->path : b->binding->path;

		f->at_path =
			task_binding_at_path(f->versions->live, b->live_path.start ? b->live_path : path);
		f->looked_up = b;
	}
	entry = binding_entry(f->at_path, ENTRY_EXCLUDE, field);
	return entry != NULL && entry->place == IN_FIELDS;
}

/* Does the live task have the entry, for this collection or for this table? */
static bool
is_live(Fetcher *f, const BindingFacts *b, const Entry *entry)
{
	if (live_entry(f, b, entry->kind, entry->field) != NULL)
		return true;
	return entry->kind == ENTRY_EXCLUDE && agent_tolerates(f, b, entry->field);
}

/* How a binding was built in one version of the task, which may be NULL; or NULL. */
static const BuiltBinding *
find_built(const LiveSpec *version, BuiltTask **cached, const Binding *binding)
{
	if (version == NULL || binding == NULL)
		return NULL;
	if (*cached == NULL)
		*cached = built_task_read(stored_json(version->built_spec));
	return built_task_find(*cached, binding);
}

/* How the binding's table was built before this transaction, or NULL. */
static const BuiltBinding *
running_build(Fetcher *f, const BindingFacts *b)
{
	const TaskFacts *task = f->task;

	return find_built(task->is_built ? task->before : task->row, &f->running,
					  f->versions->tables[b->binding->index]);
}

/* The built binding, or NULL if it dates from before the collection's latest reset. */
static const BuiltBinding *
if_since_reset(const BuiltBinding *built, Collection *collection)
{
	if (built == NULL || generations_differ(built_binding_journals(built),
											collection_live(collection)->journals))
		return NULL;
	return built;
}

/*
 * Entries.
 */

/* Has a task that the user may edit an open hold of this entry? */
static bool
another_task_holds(const Fetcher *f, const Collection *collection, const Entry *entry)
{
	foreach_ptr(const char, holder, state_holders_of_entry(collection->name, entry))
	{
		if (step_may_edit(f->context, holder))
			return true;
	}
	return false;
}

static bool
has_had_policy(const Hold *hold)
{
	return hold->state == HOLD_LAPSED || hold->state == HOLD_ABORTED ||
		   hold->state == HOLD_DISABLING || hold->state == HOLD_DISABLED;
}

/* Fetches whether a policy has been applied to the entry's hold, and whether that still counts. */
static void
fetch_policy(EntryFacts *e, Collection *collection)
{
	const Reset *reset;

	if (e->hold == NULL || !has_had_policy(e->hold))
		return;

	reset = collection_reset(collection);
	e->reset_since_hold =
		collection->is_reset || (reset != NULL && reset->reset_at > e->hold->changed_at);

	/* A lapsed entry stays in "held".  Under any other policy it is back until the next reset. */
	if (e->hold->state != HOLD_LAPSED)
		e->grounds.put_back_by_policy = !e->reset_since_hold && e->field != FIELD_PRESENT;
}

/* Fetches what may_be_lifted() asks about an entry whose field is missing. */
static void
fetch_grounds(Fetcher *f, const BindingFacts *b, EntryFacts *e, Collection *collection)
{
	const Entry *entry = &e->entry;
	const Entry *live = live_entry(f, b, entry->kind, entry->field);
	EntryKind opposite = entry->kind == ENTRY_REQUIRE ? ENTRY_EXCLUDE : ENTRY_REQUIRE;
	bool is_owed = e->accident == DROPPED_IN_PAUSE || e->accident == ADDED_BY_CALLER;
	bool is_held_live = live != NULL && live->place == IN_HELD;
	Grounds *grounds = &e->grounds;

	e->has_projection = collection_field(collection, entry->field).status != PROJECTION_ABSENT;
	if (collection_forgets_fields(collection))
		e->removed_by_edit = collection_loses_by_edit(collection, entry->field);

	/* The agent refuses a binding that both requires and excludes a field, and says why. */
	if (binding_opposite(b->binding, entry) != NULL && e->found == IN_FIELDS)
		return;

	grounds->is_being_reset = collection_forgets_fields(collection) && !e->removed_by_edit;
	grounds->is_lost_now = collection->is_reset &&
						   collection_field_before(collection, entry->field).pointer != NULL;
	grounds->is_lost_by_reset = reset_has_taken(collection, entry->field);
	grounds->was_never_reset = !collection->is_reset && collection_reset(collection) == NULL;
	grounds->is_carried = entry->place == IN_HELD;
	grounds->is_on_hold = hold_is_open(e->hold) || is_owed || is_held_live;
	if (may_be_lifted(entry, grounds) || f->context->users == NIL)
		return;

	grounds->opposite_is_live = live_entry(f, b, opposite, entry->field) != NULL;
	grounds->is_on_hold = another_task_holds(f, collection, entry);
}

/*
 * For a held requirement whose field is back: has the running build written rows that could have
 * had the field, and lack its column?
 */
static bool
rows_may_lack_field(Fetcher *f, BindingFacts *b, const char *field, Collection *collection)
{
	bool is_late = reset_field_is_late(collection, field);
	const BuiltBinding *built;

	/* Only during a pause can a build that knows the field have run without its entry. */
	if (!is_late && f->task->backlog.marks == NIL)
		return false;

	built = if_since_reset(running_build(f, b), collection);
	if (built == NULL || built_binding_selects(built, field))
		return false;
	b->running_counter = built->backfill;
	return is_late || built_binding_knows(built, field);
}

/* For an exclusion or a parent that "fields" lacks: is it a column of the latest build? */
static bool
is_selected(Fetcher *f, const BindingFacts *b, const char *field, Collection *collection)
{
	const TaskFacts *task = f->task;
	const BuiltBinding *built = NULL;

	if (task->step == STEP_DRAFT || !b->runs)
		return false;
	if (task->is_built)
		built = find_built(task->row, &f->committed, b->binding);
	else if (task->backlog.marks != NIL)
		built = running_build(f, b);
	return built_binding_selects(if_since_reset(built, collection), field);
}

/*
 * Is a parent a column of the running build, and of the one that is being committed if there is
 * one?  That can be so only from a pause until the first build after it.
 */
static bool
is_let_in(Fetcher *f, const BindingFacts *b, const EntryFacts *e, Collection *collection)
{
	const TaskFacts *task = f->task;
	const char *field = e->entry.field;

	if (task->is_built)
	{
		if (e->found == IN_FIELDS || !is_selected(f, b, field, collection))
			return false;
	}
	else if (task->backlog.marks == NIL && !task->awaits_rebuild)
		return false;
	return built_binding_selects(if_since_reset(running_build(f, b), collection), field);
}

/* Fetches whether the entry's field is there, and whatever else its fate then depends on. */
static void
fetch_entry(Fetcher *f, BindingFacts *b, EntryFacts *e, Collection *collection)
{
	const Entry *entry = &e->entry;
	HoldState state = open_state_of(e);
	bool is_exclusion = entry->kind == ENTRY_EXCLUDE;
	bool was_held = state == HOLD_HELD || state == HOLD_LAPSED;

	CHECK_FOR_INTERRUPTS();
	e->field = collection_presence(collection, entry);
	if (entry->kind == ENTRY_PARENT)
	{
		e->parent.is_let_in = is_let_in(f, b, e, collection);
		e->is_selected = e->parent.is_let_in && e->found != IN_FIELDS;
		return;
	}
	if (e->field == FIELD_UNKNOWN)
		return;

	fetch_policy(e, collection);
	if (e->field == FIELD_MISSING)
		e->grounds.is_live = is_live(f, b, entry);

	/* A groupBy has no grounds to be lifted, which would give its table another key. */
	if (e->field == FIELD_MISSING && entry->kind != ENTRY_GROUP_BY)
	{
		fetch_grounds(f, b, e, collection);
		if (is_exclusion && f->task->step == STEP_DRAFT)
			e->agent_refuses = !agent_tolerates(f, b, entry->field);
	}
	else if (is_exclusion && e->found != IN_FIELDS)
		e->is_selected = is_selected(f, b, entry->field, collection);
	else if (was_held && f->task->step != STEP_DRAFT)
		e->rows_may_lack_field = rows_may_lack_field(f, b, entry->field, collection);
}

/*
 * Has flowrules taken the entry on?  In modes observe and off, the agent may go on deleting
 * exclusions that have no hold.
 */
static bool
is_managed(const EntryFacts *e)
{
	if (e->hold != NULL || e->is_stale)
		return true;
	if (is_part_of_held(&e->entry))
		return true;
	if (e->accident == DROPPED_BY_AGENT)
		return e->entry.kind != ENTRY_EXCLUDE || e->field == FIELD_PRESENT;
	return e->accident != NO_ACCIDENT;
}

/*
 * Parents.
 */

/* A binding's entries for the objects that its missing excluded fields would lie in. */
typedef struct Parents
{
	NameMap *by_field;
	NameSet *required;
	NameSet *excluded; /* by the user */
} Parents;

/* Notes that the object "field", at this depth, would contain the excluded child. */
static void
add_parent(Fetcher *f, BindingFacts *b, Parents *parents, const EntryFacts *child, char *field,
		   int depth)
{
	Collection *collection =
		collection_of(f->context->collections, binding_collection(b->binding));
	Projection projection = collection_field(collection, field);
	EntryFacts *e = name_map_get(parents->by_field, field);

	if (name_set_has(parents->excluded, field))
		return;
	if (e == NULL)
	{
		Entry entry = {ENTRY_PARENT, field, span_quote(field), NO_SPAN, NOWHERE};

		e = palloc_copy(EntryFacts, .entry = entry, .found = NOWHERE, .field = FIELD_PRESENT);
		name_map_put(parents->by_field, field, e);
		b->entries = lappend(b->entries, e);
	}

	e->parent = (ParentFacts){.hides_exclusion = true,
							  .is_let_in = e->parent.is_let_in,
							  .may_be_object = projection.may_be_object,
							  .has_children = projection.has_children,
							  .is_required = name_set_has(parents->required, field),
							  .depth = depth};
	if (child->is_managed)
		e->is_managed = true;
	if (e->found != IN_FIELDS && !projection.has_children)
		e->is_selected = is_selected(f, b, field, collection);
}

static bool
is_missing_nested_exclusion(const EntryFacts *e)
{
	if (e->entry.kind != ENTRY_EXCLUDE || e->field != FIELD_MISSING)
		return false;
	if (e->is_released || e->is_stale)
		return false;
	return strchr(e->entry.field, '/') != NULL;
}

/* Lists each object that a missing excluded field would lie in: for "a/b/c", "a" and "a/b". */
static void
fetch_parents(Fetcher *f, BindingFacts *b)
{
	List *children = NIL;
	Parents parents;

	foreach_ptr(EntryFacts, e, b->entries)
	{
		if (is_missing_nested_exclusion(e))
			children = lappend(children, e);
	}
	if (children == NIL)
		return;

	parents = (Parents){name_map_create(), name_set_create(), name_set_create()};
	foreach_ptr(EntryFacts, e, b->entries)
	{
		if (e->entry.kind == ENTRY_PARENT)
			name_map_put(parents.by_field, e->entry.field, e);
		else if (e->entry.kind == ENTRY_REQUIRE)
			(void) name_set_add(parents.required, e->entry.field);
		else if (e->entry.kind == ENTRY_EXCLUDE)
			(void) name_set_add(parents.excluded, e->entry.field);
	}

	foreach_ptr(const EntryFacts, child, children)
	{
		const char *name = child->entry.field;
		int depth = 0;

		for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/'))
		{
			char *field = pnstrdup(name, slash - name);
			Collection *collection =
				collection_of(f->context->collections, binding_collection(b->binding));

			CHECK_FOR_INTERRUPTS();
			if (collection_field(collection, field).status == PROJECTION_ABSENT)
				break;
			add_parent(f, b, &parents, child, field, ++depth);
		}
	}
}

/*
 * Bindings.
 */

/*
 * Fetches the path and the counter of the binding's table.  A file that disabled the binding may
 * have left the live one without them, and then its last build has them.
 */
static void
fetch_table(Fetcher *f, BindingFacts *b)
{
	const Binding *table = f->versions->tables[b->binding->index];
	const BuiltBinding *built = NULL;

	if (table == NULL)
		return;
	if (!binding_runs(f->versions->live, table))
		built = running_build(f, b);

	b->live_path = table->path;
	b->live_counter = table->backfill;
	if (built != NULL)
	{
		b->live_path = built->path;
		b->live_counter = Max(table->backfill, built->backfill);
	}
}

/* Fetches what a reset of the collection, now or earlier, means for the binding as a whole. */
static void
fetch_reset(Fetcher *f, BindingFacts *b, Collection *collection)
{
	bool has_own_key = !span_is_empty(binding_entry_list(b->binding, ENTRY_GROUP_BY));
	bool gets_new_key = collection->is_rekeyed && !has_own_key;

	b->is_reset = collection->is_reset;
	b->gets_placeholder = collection->gets_placeholder;
	if (f->task->is_built || !b->runs)
		return;

	if (!b->is_reset)
	{
		/* A file needs its table's path and counter at any time after a reset. */
		if (f->task->step == STEP_DRAFT && collection_reset(collection) != NULL)
			fetch_table(f, b);
		return;
	}

	fetch_table(f, b);
	b->nullable_key = key_made_nullable(collection, b->binding);
	if (gets_new_key && b->policy != POLICY_BACKFILL)
	{
		const BuiltBinding *built = running_build(f, b);

		b->is_rekeyed = built != NULL && !built->delta_updates;
	}
}

/* Fetches the facts of one binding and of its entries. */
static void
fetch_binding(Fetcher *f, BindingFacts *b)
{
	Collection *collection =
		collection_of(f->context->collections, binding_collection(b->binding));

	/* A binding without entries can only need the path and the counter of its table. */
	if (b->entries == NIL && !collection->is_changing)
	{
		if (b->is_readable)
			fetch_reset(f, b, collection);
		return;
	}

	/* The agent refuses or disables such a binding, and its fields stay unknown. */
	if (!b->is_readable || !collection_exists(collection))
	{
		b->is_gone = collection->knows_live && !collection_exists(collection);
		b->runs = false;
		b->was_built = false;
		foreach_ptr(EntryFacts, e, b->entries)
			e->is_managed = is_managed(e);
		return;
	}

	fetch_reset(f, b, collection);
	if (b->entries == NIL)
		return;

	b->doubt = collection_doubt(collection);
	foreach_ptr(EntryFacts, e, b->entries)
	{
		fetch_entry(f, b, e, collection);
		e->is_managed = is_managed(e);
	}
	fetch_parents(f, b);
}

/* Fills in the facts of the bindings that gather_task() has listed. */
void
fetch_facts(StepContext *context, TaskFacts *task, const Versions *versions)
{
	Fetcher f = {context, task, versions};
	List *bindings = NIL;
	List *sources = NIL;

	foreach_ptr(BindingFacts, b, task->bindings)
	{
		if (binding_is_in_model(b->binding))
			bindings = lappend(bindings, b);
		if (b->entries != NIL || task->step == STEP_DRAFT)
			sources = lappend(sources, (void *) binding_collection(b->binding));
	}
	collections_load_resets(context->collections, sources);

	foreach_ptr(BindingFacts, b, bindings)
	{
		CHECK_FOR_INTERRUPTS();
		fetch_binding(&f, b);
	}
}
