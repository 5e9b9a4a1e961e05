/*
 * gather.c
 *		Which bindings of a materialization are in question, and which hold is whose.
 *
 * accidents.c lists each binding's entries, and entry_facts.c fetches their facts.  Nothing here
 * writes, or reaches a verdict.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "model/binding.h"
#include "reset/accidents.h"
#include "reset/gather.h"
#include "reset/room.h"
#include "reset/step.h"
#include "reset/versions.h"

typedef struct Gathering
{
	StepContext *context;
	TaskFacts *task;
	Versions *versions;
	Accidents *accidents;
	NameSet *only;			   /* the collections in question, or NULL for all */
	NameSet *held_collections; /* on which the task has holds */
	bool needs_all;			   /* it has something to catch up with */
	int recovered;			   /* how many of the listed entries are not in the model */
	NameSet *readable; /* the prefixes that the task may read; NULL until they are needed */
} Gathering;

/* Is it all the same to the agent and to flowrules which of the two a task has? */
static bool
is_unchanged(const Binding *binding, const Binding *earlier)
{
	if (earlier == NULL || binding_has_held(earlier))
		return false;
	if (binding->disabled != earlier->disabled || binding->backfill != earlier->backfill)
		return false;
	return span_same_bytes(binding->fields, earlier->fields) &&
		   span_same_bytes(binding->resource, earlier->resource);
}

/* Does this step have to look at the binding?  Mostly not, which spares reading its collection. */
static bool
is_in_question(const Gathering *g, Binding *binding)
{
	const Versions *versions = g->versions;
	const char *name = binding_collection(binding);
	const Collection *collection = collection_if_known(g->context->collections, name);
	const Binding *drafted = versions->as_drafted[binding->index];
	const Binding *submitted = versions->as_submitted[binding->index];

	if (g->only != NULL)
		return name_set_has(g->only, name);
	if (g->needs_all || name_set_has(g->held_collections, name))
		return true;
	if (collection != NULL && collection->is_changing)
		return true;
	if (accidents_may_concern(g->accidents, binding))
		return true;
	if (drafted != NULL && !is_unchanged(binding, drafted))
		return true;
	if (submitted != NULL && !is_unchanged(binding, submitted))
		return true;
	return versions->model->disabled != versions->live->disabled ||
		   !is_unchanged(binding, versions->origins[binding->index]);
}

/*
 * Where an entry goes shows whether its field exists, so a task must not learn that of a
 * collection that it may not read.  The agent has checked the enabled bindings of a live model.
 */
static bool
may_read(Gathering *g, Binding *binding)
{
	if (g->task->step != STEP_DRAFT && !binding->disabled)
		return true;
	if (g->readable == NULL)
		g->readable = host_readable_prefixes(g->task->name);
	return prefixes_cover(g->readable, binding_collection(binding));
}

/* Adds the facts of a binding that its models give, and lists its entries. */
static void
add_binding(Gathering *g, Binding *binding)
{
	const Versions *versions = g->versions;
	Binding *drafted = versions->as_drafted[binding->index];
	BindingFacts *b = palloc_copy(
		BindingFacts, .binding = binding, .origin = versions->origins[binding->index],
		.policy = binding_policy(versions->model, binding), .is_readable = may_read(g, binding),
		.runs = binding_runs(versions->model, binding));

	if (g->task->is_built)
	{
		const TaskModel *given_model = drafted ? versions->drafted : versions->live;

		/* A policy may have disabled it in this build, after the agent had checked its fields. */
		b->given = drafted ? drafted : b->origin;
		b->was_built = b->runs || (b->given != NULL && binding_runs(given_model, b->given));
	}
	b->held_problem = held_problem(drafted ? drafted : binding);
	accidents_list_entries(g->accidents, b);
	g->recovered += list_length(b->entries) - list_length(binding_entries(binding));
	g->task->bindings = lappend(g->task->bindings, b);
}

/* Adds an entry that no binding has, and of which only a record is left. */
BindingFacts *
add_orphan(TaskFacts *task, Binding *binding, const Entry *entry, Hold *hold)
{
	EntryFacts *e = palloc_copy(EntryFacts, .entry = *entry, .hold = hold, .is_managed = true);
	Binding *gone = palloc_copy(Binding, .resource = binding->resource, .meta = binding->meta,
								.path = binding->path, .held = binding->held, .index = -1,
								.collection_name = binding_collection(binding));
	BindingFacts *b =
		palloc_copy(BindingFacts, .binding = gone, .entries = list_make1(e), .is_gone = true);

	task->bindings = lappend(task->bindings, b);
	return b;
}

/* Adds what a pause owes to bindings that are gone, so that the history quotes it. */
static void
add_owed_orphans(Gathering *g)
{
	foreach_ptr(const StoredEntry, owed, accidents_orphans(g->accidents))
	{
		if (owed->entry.kind != ENTRY_PARENT)
			(void) add_orphan(g->task, owed->binding, &owed->entry, NULL);
	}
}

/* The entries that a hold could be the record of, and have none yet. */
typedef struct Candidates
{
	List *entries;
	int next;
} Candidates;

/* What a hold and its entry have in common.  The table may be "", for any. */
static char *
hold_key(Binding *binding, const Entry *entry, const char *table)
{
	return psprintf("%s %d %d %s%s", binding_collection(binding), (int) entry->kind,
					(int) strlen(entry->field), entry->field, table);
}

/* A digest, since a resource may be long, and each entry's key repeats this. */
static char *
table_of(const Binding *binding)
{
	return digest_of(span_of_cstring(canonical_text(binding->resource, "_meta")));
}

/* The Candidates of each hold_key(). */
static NameMap *
index_candidates(const Gathering *g, bool by_table)
{
	NameMap *by_key = name_map_create();

	foreach_ptr(BindingFacts, b, g->task->bindings)
	{
		const char *table;

		CHECK_FOR_INTERRUPTS();
		if (!name_set_has(g->held_collections, binding_collection(b->binding)))
			continue;
		table = by_table ? table_of(b->origin ? b->origin : b->binding) : "";
		foreach_ptr(EntryFacts, e, b->entries)
		{
			const char *key = hold_key(b->binding, &e->entry, table);
			Candidates *candidates = name_map_get(by_key, key);

			if (candidates == NULL)
			{
				candidates = palloc0(sizeof(Candidates));
				name_map_put(by_key, key, candidates);
			}
			if (e->hold == NULL)
				candidates->entries = lappend(candidates->entries, e);
		}
	}
	return by_key;
}

/* Gives each hold to an entry of its collection, kind and field.  Returns those that are left. */
static List *
give_holds(const Gathering *g, const List *holds, bool by_table)
{
	const NameMap *by_key;
	List *left = NIL;

	if (holds == NIL)
		return NIL;

	by_key = index_candidates(g, by_table);
	foreach_ptr(Hold, hold, holds)
	{
		const char *table = by_table ? table_of(hold->binding) : "";
		Candidates *candidates =
			name_map_get(by_key, hold_key(hold->binding, &hold->entry, table));

		if (candidates != NULL && candidates->next < list_length(candidates->entries))
			((EntryFacts *) list_nth(candidates->entries, candidates->next++))->hold = hold;
		else
			left = lappend(left, hold);
	}
	return left;
}

/* Adds a hold whose entry is gone.  Its binding may still be there, which the message tells. */
static void
add_orphaned_hold(Gathering *g, Hold *hold)
{
	BindingFacts *b = add_orphan(g->task, hold->binding, &hold->entry, hold);

	b->origin = task_find_binding(g->versions->model, hold->binding);
}

/*
 * Gives each hold to its entry, in the same table if possible.  Holds of one field differ only in
 * their state, so it does no harm if two trade places.
 */
static void
attach_holds(Gathering *g, const List *holds, const Release *release)
{
	List *left = give_holds(g, give_holds(g, holds, true), false);

	foreach_ptr(Hold, hold, left)
	{
		if (g->task->step != STEP_DRAFT)
			add_orphaned_hold(g, hold);
	}
	foreach_ptr(const BindingFacts, b, g->task->bindings)
	{
		foreach_ptr(EntryFacts, e, b->entries)
		{
			if (g->task->step == STEP_DETACH)
				e->is_released = hold_is_open(e->hold);
			else
				e->is_released = release_covers(release, e->hold);
		}
	}
}

/* The facts of the task as a whole. */
static TaskFacts *
begin_facts(const StepContext *context, const TaskInput *input, const Versions *versions)
{
	const Write *write = input->write;
	TaskFacts *task = palloc_copy(
		TaskFacts, .name = input->name, .step = context->step, .author = versions->author,
		.mode = step_mode(context, input->name), .is_built = write != NULL,
		.is_outdated = versions->is_outdated, .has_consent = state_has_consent(input->name),
		.row = write ? write->after : input->live, .before = write ? write->before : NULL,
		.model = versions->model, .live_model = versions->live,
		.is_partial = input->collections != NIL, .backlog = state_backlog(input->name),
		.notes = versions->notes,
		.host_is_newer = host_has_column("publications", "draft_content_hash"));

	task->awaits_rebuild = input->live != NULL && input->live->awaits_rebuild;
	if (task->awaits_rebuild && (task->step == STEP_SWEEP || task->step == STEP_CALL))
		task->is_failing = host_controller_is_failing(input->live);
	return task;
}

/*
 * Gathers all that the decisions need.  If the model's "problem" is set, it could not be read,
 * which must not be taken for the removal of its bindings.  No binding is then in question.
 */
TaskFacts *
gather_task(StepContext *context, const TaskInput *input)
{
	Versions *versions = versions_read(context, input);
	TaskFacts *task = begin_facts(context, input, versions);
	Gathering g = {context, task, versions, .held_collections = name_set_create(),
				   .needs_all = task->backlog.marks != NIL};
	const List *holds = context->step == STEP_SWEEP
							? state_holds_for_sweep(input->name)
							: state_holds(input->name, input->collections);

	foreach_ptr(const Hold, hold, holds)
	{
		(void) name_set_add(g.held_collections, binding_collection(hold->binding));
		if (hold_is_open(hold))
			task->has_holds = true;
	}
	if (task->model->problem != NULL)
		return task;

	task->is_too_large = !task->is_built && reset_needs_too_much_room(context, task->model);
	if (task->is_too_large)
		return task;

	if (task->is_partial)
		g.only = name_set_of(input->collections);
	g.accidents = accidents_begin(context, input, task, versions);
	task->owed = accidents_owed(g.accidents);
	foreach_ptr(Binding, binding, task->model->bindings)
	{
		CHECK_FOR_INTERRUPTS();
		if (is_in_question(&g, binding))
			add_binding(&g, binding);
		task->outgrows_room = g.recovered > MAX_RECOVERED_ENTRIES;
		if (task->outgrows_room)
			return task;
	}
	if (task->step != STEP_DRAFT && !task->is_partial)
		add_owed_orphans(&g);

	attach_holds(&g, holds, input->release);
	fetch_facts(context, task, versions);
	task->outgrows_room = task_outgrows_room(task);
	return task;
}
