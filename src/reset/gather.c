/*
 * gather.c
 *		The facts of one materialization, for decide.c.
 *
 * First the entries in question are listed, from the models, the holds and the lifts.  Then the
 * facts of each are fetched.  What is costly, such as a prediction or the task's built spec, is
 * read only for an entry whose fate may depend on it.  Nothing here writes.
 */
#include "postgres.h"

#include "reset/reset.h"

/*
 * Each hold stores its binding's resource, and is opened inside the commit of a collection that
 * may be another tenant's.  This allows about 100,000 for a task at one reset.
 */
#define MAX_HOLDS_MB 32
#define HOLD_OVERHEAD 256

typedef struct Gathering
{
	StepContext *context;
	const TaskInput *input;
	TaskFacts *task;
	Submission *submission;

	/* For each binding of the model, by its index. */
	Binding **before;
	Binding **written; /* as its user did */
	BindingFacts **facts;

	Binding **after; /* for each binding of the model before, what it has become */
	NameMap *entries;

	/* Read on first use. */
	BuiltTask *running;
	NameMap *vouchers;
	FlowId earlier_pub_id;
	TaskModel *earlier;
} Gathering;

StepContext *
step_begin(Step step)
{
	return palloc_copy(StepContext, .step = step, .collections = collections_create(),
					   .edited = name_map_create());
}

/* What is copied into a draft is shown to its owner, and published by its submitter. */
bool
step_may_edit(const StepContext *context, const char *name)
{
	foreach_ptr(const char, user_id, context->users)
	{
		if (!host_may_edit(user_id, name))
			return false;
	}
	return true;
}

static CollectionState *
collection_read_by(const Gathering *g, Binding *binding)
{
	return collection_of(g->context->collections, binding_collection(binding));
}

static bool
has_open_hold(const EntryFacts *entry)
{
	return entry != NULL && entry->hold != NULL && hold_state_is_open(entry->hold->state);
}

/* How the binding was built before this transaction, or NULL.  This reads a built spec. */
static const BuiltBinding *
running_build(Gathering *g, const BindingFacts *b)
{
	LiveSpec *task = g->task->built ? g->task->before : g->task->live;

	if (b->before == NULL)
		return NULL;
	if (g->running == NULL)
		g->running = built_task_read(stored_json(task->built_spec));
	return built_task_find(g->running, b->before);
}

/* The same, unless that was before its collection's latest reset. */
static const BuiltBinding *
build_since_reset(Gathering *g, const BindingFacts *b)
{
	CollectionState *collection = collection_read_by(g, b->binding);
	const BuiltBinding *built = collection->is_reset ? NULL : running_build(g, b);

	if (built == NULL ||
		generations_differ(built->journals, collection_live(collection)->journals))
		return NULL;
	return built;
}

/* NULL also if flowrules did not see the reset.  A task's bindings mostly share theirs. */
static Binding *
binding_before_reset(Gathering *g, Binding *binding, const Reset *reset)
{
	FlowId pub_id = reset ? reset->pub_id : 0;

	if (g->earlier_pub_id != pub_id)
	{
		HistoryRow *row = host_history_before(g->task->live, pub_id);

		g->earlier_pub_id = pub_id;
		g->earlier = row ? stored_materialization(row->spec) : NULL;
	}
	return task_find_binding(g->earlier, binding);
}

/*
 * Which binding is which.
 */

static BindingFacts *
facts_of(Gathering *g, Binding *binding)
{
	TaskFacts *task = g->task;
	Binding *before = g->before[binding->index];
	const Binding *written = g->written[binding->index];

	if (g->facts[binding->index] != NULL)
		return g->facts[binding->index];

	g->facts[binding->index] = palloc_copy(
		BindingFacts, .binding = binding, .before = before,
		.policy = binding_policy(task->model, binding),
		.runs = binding_runs(task->model, binding),
		.from_file = written && task->unchecked && !binding_has_path(written),
		.backfill = binding->backfill, .built_backfill = (before ? before : binding)->backfill);
	task->bindings = lappend(task->bindings, g->facts[binding->index]);
	return g->facts[binding->index];
}

static void
match_bindings(Gathering *g, const List *holds)
{
	TaskModel *model = g->task->model;
	TaskModel *before = g->task->model_before;
	int count = list_length(model->bindings);

	g->facts = palloc0(sizeof(BindingFacts *) * count);
	g->after = palloc0(sizeof(Binding *) * list_length(before->bindings));

	/* The agent rewrites the path of a binding whose resource was edited. */
	g->written = task_match_bindings(model, g->submission ? g->submission->model : NULL);
	foreach_ptr(Binding, binding, g->submission ? model->bindings : NIL)
	{
		Binding *drafted = g->written[binding->index];
		Binding *unprepared =
			drafted ? task_find_binding(g->submission->written, drafted) : NULL;

		binding->former_path = drafted ? drafted->path : NO_SPAN;
		g->written[binding->index] = unprepared ? unprepared : drafted;
	}

	foreach_ptr(Hold, hold, before != model ? holds : NIL)
	{
		Binding *binding = task_find_binding(before, hold->binding);

		if (binding != NULL && hold_state_is_open(hold->state))
			binding->held = lappend(binding->held, &hold->entry);
	}
	g->before = task_match_bindings(model, before);
	foreach_ptr(Binding, binding, model->bindings)
	{
		if (g->before[binding->index] != NULL)
			g->after[g->before[binding->index]->index] = binding;
	}
}

/* What has become of a binding of the live model, or NULL. */
static Binding *
follow_binding(Gathering *g, Binding *remembered)
{
	const Binding *before = task_find_binding(g->task->model_before, remembered);

	return before ? g->after[before->index] : task_find_binding(g->task->model, remembered);
}

/*
 * The entries in question.
 */

static char *
entry_key(const BindingFacts *b, EntryKind kind, const char *field)
{
	return psprintf("%d %d %s", b->binding->index, (int) kind, field);
}

static EntryFacts *
opposite_of(const Gathering *g, const BindingFacts *b, const Entry *entry)
{
	EntryKind kind = entry->kind == ENTRY_REQUIRE ? ENTRY_EXCLUDE : ENTRY_REQUIRE;

	return name_map_get(g->entries, entry_key(b, kind, entry->field));
}

static EntryFacts *
add_entry(Gathering *g, BindingFacts *b, const Entry *entry)
{
	const char *key = entry_key(b, entry->kind, entry->field);
	EntryFacts *e = name_map_get(g->entries, key);

	if (e == NULL)
	{
		const Entry *in_model = binding_entry(b->binding, entry->kind, entry->field);
		const Entry *before = binding_entry(b->before, entry->kind, entry->field);
		const Entry *latest = in_model ? in_model : before;

		e = palloc_copy(EntryFacts, .entry = latest ? *latest : *entry, .in_model = in_model,
						.was_there = before != NULL);
		name_map_put(g->entries, key, e);
		b->entries = lappend(b->entries, e);
	}
	return e;
}

/* A hold with nothing to return to. */
static EntryFacts *
add_orphan(TaskFacts *task, Hold *hold)
{
	EntryFacts *e = palloc_copy(EntryFacts, .entry = hold->entry, .hold = hold);

	task->bindings =
		lappend(task->bindings, palloc_copy(BindingFacts, .binding = hold->binding,
											.entries = list_make1(e), .is_gone = true));
	return e;
}

static void
add_holds(Gathering *g, const List *holds)
{
	foreach_ptr(Hold, hold, holds)
	{
		Binding *binding = follow_binding(g, hold->binding);
		EntryFacts *e = binding ? add_entry(g, facts_of(g, binding), &hold->entry) : NULL;

		if (e != NULL && e->hold == NULL)
			e->hold = hold;
		else if (strcmp(hold->owner, g->task->name) == 0)
			add_orphan(g->task, hold)->was_there =
				e == NULL &&
				binding_entry(task_find_binding(g->task->model_before, hold->binding),
							  hold->entry.kind, hold->entry.field) != NULL;
	}
}

/* Of a field's requirement and its exclusion, the one that was lifted later counts. */
static void
mark_lifted(Gathering *g, BindingFacts *b, EntryFacts *e, const Entry *entry)
{
	EntryFacts *opposite = opposite_of(g, b, entry);

	e->entry = *entry;
	e->lifted = true;
	if (opposite != NULL)
		opposite->lifted = false;
}

static void
add_lifts(Gathering *g)
{
	foreach_ptr(const Lift, lift, state_lifts(g->context->cause.draft_id, g->task->name))
	{
		Binding *binding = task_find_binding(g->task->model, lift->binding);
		BindingFacts *b;
		EntryFacts *e;

		if (binding == NULL && (binding = follow_binding(g, lift->binding)) == NULL)
			continue;
		if (binding_entry(binding, lift->entry.kind, lift->entry.field) != NULL)
			continue;

		e = add_entry(g, b = facts_of(g, binding), &lift->entry);
		e->author = author_of(g->submission, g->written[binding->index], e);
		if (lift_counts(lift, g->context->publication, b, e))
			mark_lifted(g, b, e, &lift->entry);
	}
}

static void
add_missed_entries(Gathering *g, const List *missed_entries)
{
	foreach_ptr(const MissedEntry, missed, missed_entries)
	{
		Binding *binding = follow_binding(g, missed->binding);
		BindingFacts *b;
		EntryFacts *e;

		if (binding == NULL ||
			!(missed->lifted || missed->deleted || missed->removed || missed->ended))
			continue;
		e = add_entry(g, b = facts_of(g, binding), &missed->entry);
		e->deleted |= missed->deleted;
		e->left_in_pause |= missed->removed;
		e->ended_in_pause |= missed->ended;
		if (missed->lifted)
			mark_lifted(g, b, e, &missed->entry);
	}
}

/* The form of a binding whose requirements may be lifted now although they have no hold, or NULL. */
static Binding *
binding_in_reset(Gathering *g, Binding *binding, CollectionState *collection)
{
	Binding *before = g->before[binding->index];
	const Reset *reset;

	if (collection_is_relaxed(collection))
		return collection->involves_inference ? binding : NULL;
	if ((g->task->step != STEP_DRAFT && g->task->state.behind_since == 0) ||
		(reset = collection_reset(collection)) == NULL || collection_live(collection) == NULL)
		return NULL;

	/* A reset lasts until its first real schema, or until the task has caught up with that. */
	if (!reset->has_schema ||
		(g->task->state.behind_since != 0 && reset->schema_at >= g->task->state.behind_since))
		return binding;

	/* For what a binding had then, it lasts until that is enabled. */
	if (g->task->step != STEP_DRAFT || before == NULL ||
		binding_runs(g->task->model_before, before) ||
		build_since_reset(g, facts_of(g, binding)) != NULL)
		return NULL;
	return reset->pub_id == 0 ? binding : binding_before_reset(g, before, reset);
}

/* All the entries of the bindings that a reset concerns, unless they would take too much room. */
static void
add_entries_in_reset(Gathering *g)
{
	bool needs_resets = g->task->step == STEP_DRAFT || g->task->state.behind_since != 0;
	List *sources = NIL;
	List *in_reset = NIL;
	size_t room = 0;

	foreach_ptr(Binding, binding, needs_resets ? g->task->model->bindings : NIL)
		sources = lappend(sources, (void *) binding_collection(binding));
	collections_load_resets(g->context->collections, sources);

	foreach_ptr(Binding, binding, g->task->model->bindings)
	{
		CollectionState *collection =
			collection_if_known(g->context->collections, binding_collection(binding));

		if (collection == NULL)
			continue;
		if (collection->is_reset)
			(void) facts_of(g, binding);
		if (!binding_runs(g->task->model, binding) || !binding_in_reset(g, binding, collection))
			continue;

		in_reset = lappend(in_reset, binding);
		room += list_length(binding_entries(binding)) *
				(HOLD_OVERHEAD + span_length(binding->resource));
		if (room > (size_t) MAX_HOLDS_MB * 1024 * 1024)
		{
			g->task->too_many =
				psprintf("Its entries on reset collections would take more than %d MB to hold.",
						 MAX_HOLDS_MB);
			return;
		}
	}

	foreach_ptr(Binding, binding, in_reset)
	{
		Binding *then = binding_in_reset(g, binding, collection_read_by(g, binding));

		facts_of(g, binding)->in_reset = true;
		foreach_ptr(const Entry, entry, binding_entries(binding))
		{
			if (binding_entry(then, entry->kind, entry->field) != NULL)
				(void) add_entry(g, facts_of(g, binding), entry);
		}
	}
}

static char *
voucher_key(const char *collection, const Entry *entry)
{
	return psprintf("%s %d %s", collection, (int) entry->kind, entry->field);
}

/* The open holds on the task's collections, of the tasks that the draft's user may edit. */
static NameMap *
read_vouchers(const Gathering *g)
{
	NameMap *vouchers = name_map_create();
	List *sources = NIL;

	foreach_ptr(Binding, binding, g->task->model->bindings)
		sources = lappend(sources, (void *) binding_collection(binding));
	foreach_ptr(const char, owner, state_holders(sources))
	{
		foreach_ptr(Hold, hold,
					step_may_edit(g->context, owner) ? state_holds(owner, sources) : NIL)
		{
			if (hold_state_is_open(hold->state))
				name_map_put(vouchers,
							 voucher_key(binding_collection(hold->binding), &hold->entry),
							 hold);
		}
	}
	return vouchers;
}

/*
 * Does a draft's new entry count as one that was there?  Its user may exclude a held field or
 * require a kept one, may copy a task that has holds, and may purge a column with a reset.
 */
static bool
vouch_for(Gathering *g, Binding *binding, const Entry *entry)
{
	CollectionState *collection = collection_read_by(g, binding);
	const BindingFacts *b = g->facts[binding->index];

	if (entry->kind == ENTRY_GROUP_BY || binding_opposite(binding, entry) != NULL)
		return false;
	if (b != NULL && has_open_hold(opposite_of(g, b, entry)))
		return true;
	if (entry->kind == ENTRY_EXCLUDE && collection->is_reset &&
		collection_has_now(collection, entry->field))
		return true;
	if (g->vouchers == NULL)
		g->vouchers = read_vouchers(g);
	return name_map_get(g->vouchers, voucher_key(collection->name, entry)) != NULL;
}

/* The entries of a drafted binding that the agent would refuse if their field were missing. */
static void
add_drafted_entries(Gathering *g, Binding *binding)
{
	Binding *before = g->before[binding->index];
	bool agent_finds_it = before != NULL && binding_has_path(binding) &&
						  canonical_equal(binding->path, before->path);

	if (agent_finds_it && span_same_bytes(before->fields, binding->fields))
		return;
	foreach_ptr(const Entry, entry, binding_entries(binding))
	{
		if (binding_entry(before, entry->kind, entry->field) != NULL)
		{
			if (entry->kind == ENTRY_EXCLUDE && !agent_finds_it)
				(void) add_entry(g, facts_of(g, binding), entry);
		}
		else if (vouch_for(g, binding, entry))
			add_entry(g, facts_of(g, binding), entry)->vouched = true;
	}
}

/* The requirements that a commit adds, and the exclusions that the agent may have deleted. */
static void
add_committed_entries(Gathering *g, Binding *binding)
{
	Binding *before = g->before[binding->index];
	Binding *intended = before ? before : g->written[binding->index];

	if (before != NULL && span_same_bytes(before->fields, binding->fields))
		return;

	if (intended == NULL && (intended = task_find_moved(g->task->model_before, binding)))
		intended = g->after[intended->index] ? NULL : intended;
	foreach_ptr(const Entry, entry, binding_entries(binding))
	{
		if (entry->kind == ENTRY_REQUIRE && binding_runs(g->task->model, binding) &&
			binding_entry(before, entry->kind, entry->field) == NULL)
			(void) add_entry(g, facts_of(g, binding), entry);
	}
	foreach_ptr(const Entry, entry, intended ? binding_entries(intended) : NIL)
	{
		if (entry->kind == ENTRY_EXCLUDE &&
			binding_entry(binding, entry->kind, entry->field) == NULL)
			add_entry(g, facts_of(g, binding), entry)->left_in_build = true;
	}
}

/*
 * Their facts.
 */

static bool
selects(const BuiltBinding *built, const char *field)
{
	foreach_item(value, built ? built->values : NO_SPAN)
	{
		if (span_string_is(value.value, field))
			return true;
	}
	return false;
}

/*
 * After a reset the agent selects an object that has no known children, and then keeps it until
 * a backfill.  A fresh selection leaves it out if it lies above the binding's depth.
 */
static bool
is_inside_parent(Gathering *g, BindingFacts *b, const Entry *entry)
{
	CollectionState *collection = collection_read_by(g, b->binding);
	const char *pointer = collection_field(collection, entry->field).pointer;
	const BuiltBinding *built;
	int depth = 0;

	if (pointer == NULL || *pointer == '\0' || strchr(pointer + 1, '/') == NULL ||
		collection_reset(collection) == NULL || (built = build_since_reset(g, b)) == NULL ||
		built->backfill < b->backfill)
		return false;

	for (const char *end = pointer; (end = strchr(end + 1, '/')) != NULL;)
	{
		const char *parent = pnstrdup(pointer + 1, end - pointer - 1);

		if (++depth < binding_depth(b->binding) && selects(built, parent) &&
			binding_entry(b->binding, ENTRY_REQUIRE, parent) == NULL &&
			binding_entry(b->binding, ENTRY_EXCLUDE, parent) == NULL &&
			collection_field(collection, parent).is_object)
		{
			b->built_backfill = built->backfill;
			return true;
		}
	}
	return false;
}

static void
fetch_entry(Gathering *g, BindingFacts *b, EntryFacts *e, CollectionState *collection)
{
	const EntryFacts *opposite = e->in_model ? NULL : opposite_of(g, b, &e->entry);
	Binding *written = g->written[b->binding->index];
	const Hold *hold = e->hold;
	bool is_exclusion = e->entry.kind == ENTRY_EXCLUDE;

	e->field = collection_presence(collection, &e->entry, &e->doubt);
	e->author = author_of(g->submission, written, e);
	e->deleted |=
		is_exclusion && e->field == FIELD_MISSING && (e->left_in_build || e->left_in_pause);
	e->built_since = hold && g->task->live && hold->build_id != g->task->live->last_build_id;

	if (e->lifted && e->author != AUTHOR_NONE && e->author != AUTHOR_HAS_IT)
		e->author = AUTHOR_COULD_NOT_SEE;
	else if ((e->left_in_pause || e->ended_in_pause) && !e->deleted && !e->lifted &&
			 e->author != AUTHOR_HAS_IT)
		e->author = AUTHOR_REMOVED_IT;

	/*
	 * A draft may be rewritten after its lift.  If that went back to the live exclusion, which
	 * the agent deletes, the commit cannot show which of the two the agent loaded.
	 */
	if (e->in_model == NULL && e->entry.kind == ENTRY_REQUIRE && opposite != NULL &&
		opposite->left_in_build && binding_opposite(written, &e->entry) != NULL)
		e->contradicted = true;
	else if (e->in_model == NULL)
		e->contradicted = binding_opposite(b->binding, &e->entry) != NULL ||
						  (opposite != NULL && opposite->lifted &&
						   !(e->left_in_build && e->author == AUTHOR_HAS_IT));

	/* What ends is the entry that was published, and not one from a lift that was overruled. */
	if (e->contradicted && hold != NULL)
		e->entry = e->was_there ? *binding_entry(b->before, e->entry.kind, e->entry.field)
								: hold->entry;

	if (has_open_hold(e) || (hold != NULL && g->task->only_returns_since &&
							 g->submission->expect_pub_id < hold->returned_pub_id))
		b->least_backfill = Max(b->least_backfill, hold->backfill);

	/* The build from before a purge selects the field rightly. */
	if (is_exclusion && !e->was_there && e->in_model == NULL &&
		(has_open_hold(e) || e->deleted || (e->lifted && e->field == FIELD_PRESENT)))
		e->exposed = selects(running_build(g, b), e->entry.field);

	if (e->field == FIELD_PRESENT && is_exclusion)
		e->inside_parent =
			(has_open_hold(e) || e->deleted || e->lifted) && is_inside_parent(g, b, &e->entry);
	else if (e->field == FIELD_PRESENT)
		e->admitted_early = has_open_hold(e) && hold->state <= HOLD_LAPSED &&
							collection_admitted_before(collection, e->entry.field) &&
							build_since_reset(g, b) != NULL;
	else if (e->field == FIELD_MISSING && e->in_model != NULL && e->entry.kind == ENTRY_REQUIRE)
	{
		e->no_projection = collection_field(collection, e->entry.field).status == FIELD_ABSENT;
		e->removed_by_draft = b->in_reset && e->was_there && !has_open_hold(e) &&
							  collection_is_relaxed(collection) &&
							  collection_loses_by_edit(collection, e->entry.field);
	}
	else if (hold != NULL && hold->is_due && b->policy == POLICY_BACKFILL)
	{
		/* The agent backfills for a reset at the next build, but only if it finds the binding. */
		const Binding *then = binding_before_reset(g, b->binding, collection_reset(collection));

		b->missed_backfill = then && then->backfill == b->backfill && build_since_reset(g, b);
	}
}

static void
fetch_binding(Gathering *g, BindingFacts *b)
{
	CollectionState *collection = collection_read_by(g, b->binding);
	const BuiltBinding *built;

	if ((b->is_gone = b->is_gone || collection_live(collection) == NULL))
		return;

	b->is_reset = collection->is_reset;
	b->gets_placeholder = collection->gets_placeholder;
	b->rekeyed = b->is_reset && collection->rekeyed && b->policy != POLICY_BACKFILL &&
				 span_kind(binding_entry_list(b->binding, ENTRY_GROUP_BY)) != SPAN_ARRAY &&
				 (built = running_build(g, b)) != NULL && !built->delta_updates;

	/* A file that disabled the binding may have left the live one without its path or counter. */
	if (g->task->step == STEP_DRAFT && b->before != NULL)
	{
		bool is_enabled_now = b->runs && !binding_runs(g->task->model_before, b->before);

		built = is_enabled_now ? running_build(g, b) : NULL;
		b->live_path = built && !binding_has_path(b->before) ? built->path : b->before->path;
		b->built_backfill = Max(b->built_backfill, built ? built->backfill : 0);
		b->agent_finds_it =
			binding_has_path(b->binding) && canonical_equal(b->binding->path, b->live_path);
	}

	foreach_ptr(EntryFacts, e, b->entries)
		fetch_entry(g, b, e, collection);
}

static bool
may_be_rewound(const TaskFacts *task)
{
	foreach_ptr(const BindingFacts, b, task->built && !task->submitted ? task->bindings : NIL)
	{
		foreach_ptr(const EntryFacts, e, b->entries)
		{
			if (e->field == FIELD_PRESENT && (e->in_model == NULL || e->inside_parent))
				return true;
		}
	}
	return false;
}

/* The agent raises a counter when the built spec has an older generation of the collection. */
static void
fetch_raised_counters(Gathering *g)
{
	foreach_ptr(Binding, binding, g->task->model->bindings)
	{
		const Binding *before = g->before[binding->index];
		BindingFacts *b;

		if (before == NULL || binding->backfill != (uint64) before->backfill + 1 ||
			!binding_runs(g->task->model, binding))
			continue;
		b = facts_of(g, binding);
		b->raised_for_reset =
			build_since_reset(g, b) == NULL &&
			(running_build(g, b) == NULL || running_build(g, b)->backfill < b->backfill);
	}
}

static TaskModel *
model_of(LiveSpec *live)
{
	return live ? stored_materialization(live->spec)
				: palloc_copy(TaskModel, .kind = TASK_MATERIALIZATION);
}

/* A task that one publication deletes hands its holds to one that it creates. */
static List *
read_holds(const StepContext *context, const TaskInput *input, const TaskFacts *task)
{
	const List *collections = task->state.behind_since != 0 ? NIL : input->collections;
	List *holds = context->step == STEP_SWEEP ? state_holds_for_sweep(input->name)
											  : state_holds(input->name, collections);

	foreach_ptr(const char, name, task->is_new ? context->deleted : NIL)
		holds = list_concat(holds, state_holds(name, NIL));
	return holds;
}

/*
 * If the model's "problem" is set, it could not be read, which must not be taken for the removal
 * of its bindings.  There are then no facts but "has_holds".
 */
TaskFacts *
gather_task(StepContext *context, const TaskInput *input)
{
	TaskFacts *task = palloc_copy(TaskFacts, .name = input->name, .step = context->step,
								  .state = state_of_task(input->name), .live = input->live,
								  .built = input->write != NULL,
								  .before = input->write ? input->write->before : NULL);
	Gathering g = {context, input, task, .entries = name_map_create()};
	bool has_lifts = name_map_get(context->edited, input->name) != NULL;
	List *missed = NIL;
	List *holds;

	if (context->as_enforced)
		task->state.mode = MODE_ENFORCE;
	if (input->missed_since != 0 &&
		(task->state.behind_since == 0 || input->missed_since < task->state.behind_since))
		task->state.behind_since = input->missed_since;

	task->model =
		input->drafted ? stored_materialization(input->drafted->spec) : model_of(input->live);
	task->model_before = input->drafted ? model_of(input->live)
						 : task->built	? model_of(task->before)
										: task->model;
	task->is_new = task->built ? task->before == NULL : input->drafted && input->live == NULL;
	holds = read_holds(context, input, task);
	task->has_holds = has_lifts && task->built;
	foreach_ptr(Hold, hold, holds)
	{
		task->has_holds |= hold_state_is_open(hold->state);
		hold->binding->disabled = hold->is_dormant && !task->model_before->disabled;
	}
	if (task->model->problem != NULL)
		return task;

	if ((g.submission = submission_read(context, input, task->model)) != NULL)
	{
		task->submitted = true;
		task->unchecked = !g.submission->is_checked;
		task->only_returns_since = input->live != NULL &&
								   input->live->last_pub_id == task->state.returns_until &&
								   g.submission->expect_pub_id >= task->state.returns_since &&
								   g.submission->expect_pub_id < task->state.returns_until;
	}
	if (task->state.behind_since != 0 && input->live != NULL)
		missed = replay_history(task, context, holds);

	match_bindings(&g, holds);
	add_holds(&g, holds);
	add_missed_entries(&g, missed);
	if (has_lifts && (task->built || task->submitted))
		add_lifts(&g);

	if (task->state.mode != MODE_OFF)
		add_entries_in_reset(&g);
	foreach_ptr(Binding, binding, task->built || task->submitted ? task->model->bindings : NIL)
	{
		if (task->built)
			add_committed_entries(&g, binding);
		else if (binding_runs(task->model, binding) && (task->state.mode != MODE_OFF || holds))
			add_drafted_entries(&g, binding);
	}

	foreach_ptr(BindingFacts, b, task->bindings)
		fetch_binding(&g, b);
	if (may_be_rewound(task))
		fetch_raised_counters(&g);
	task->is_failing = context->step == STEP_SWEEP && input->live != NULL &&
					   input->live->awaits_rebuild && host_controller_is_failing(input->live);
	return task;
}

/* For release(), which must work even if the model cannot be read. */
TaskFacts *
gather_holds(const char *name, LiveSpec *live, const List *holds)
{
	TaskFacts *task = palloc_copy(TaskFacts, .name = name, .step = STEP_RELEASE, .live = live);

	foreach_ptr(Hold, hold, holds)
		(void) add_orphan(task, hold);
	return task;
}
