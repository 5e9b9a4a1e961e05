/*
 * decide.c
 *		What becomes of each entry of a task.  This runs no query and raises no error.
 *
 * Prepare, the preview, Settle and Sweep all come here with their facts.  For each entry the
 * first row that fits decides, unless it says "go on".  Then come each binding's rows, and the
 * task's.  A row's name is that of its Rule, under which messages.c has its words.
 *
 * Any entry
 *	HAND_BACK			detach(), and it is out of the model		restore it; released
 *	RELEASE				release() or detach()						released
 *	GONE				its binding, task or collection is gone		end it
 *	CONTRADICTED		the opposite entry takes its place			end it
 *	REMOVED				its user removed it, or nobody wants it		end it
 *	IN_DOUBT			its user may never have seen it				refuse, quoting it
 *	UNKNOWN				a draft's fields cannot be predicted		leave it to the agent
 *	NEW_CONFIG			still held, but with another config			quote the old one; go on
 *
 * To end an entry is to quote it, and to supersede its hold or stop following that.  A draft
 * ends nothing.
 *
 * An entry that the model lacks
 *	NOT_WANTED			it was ended before, and has a closed hold	stop following that
 *	COMPLETE_DRAFT		a draft, and the field is present			put it into the draft
 *	-					a draft										leave it
 *	KEEP				an exclusion without a hold					kept; go on
 *	HOLD				no hold, or lifted after it was restored	held; go on
 *	STILL_HELD			lifted again								say so; go on
 *	REFUSE_BUILD		built with the field, and submitted or new	refuse the commit; go on
 *	REWIND				built with the field						rewind; go on
 *	EXPOSED				the build that runs selects an exclusion	say so; go on
 *	KEEP_AGAIN			an exclusion								restore it
 *	RETURN				the field is present						restore it; returning
 *	OVERWRITTEN			its policy had restored it					do that again
 *	LEFT_AGAIN			returning, or that policy was changed		held
 *	LAPSE				due, under policy backfill					lapsed
 *	LAPSE_AND_BACKFILL	the same, and the reset missed its backfill	lapsed; raise the counter
 *	ABORT				due, under policy abort						restore it; aborted
 *	DISABLE				due, under a disable policy					restore, disable; disabling
 *
 * An entry that the model has
 *	DISABLED			disabling, and built so						disabled
 *	-					built with the field inside a parent		REFUSE_BUILD or REWIND; go on
 *	OWN_ENTRY			the field is present, the config another	superseded
 *	RESTORED			present; nothing to build or to backfill	restored
 *	-					present, aborted, and another reset			RETURN, with no edit
 *	NEW_IN_DRAFT		a new requirement, and a reset takes it		refuse the submission
 *	NEW_REQUIREMENT		a new requirement names no projection		refuse the commit
 *	-					present, or new, or outside any reset		leave it
 *	-					aborted or released, and no new reset		leave it
 *	-					it does not run, or is a kept exclusion		LEFT_AGAIN, or leave it
 *	GROUP_BY			groupBy: lifting it would re-key the table	it blocks
 *	NOT_INFERRED		the draft itself removes the field			it blocks
 *	WILL_KEEP			an exclusion that the agent will tolerate	KEEP will see to it
 *	LIFT_FROM_DRAFT		a draft										lift it; HOLD or KEEP follows
 *	-					an exclusion								KEEP
 *	LIFT				a requirement								lift it; held
 *
 * With a field's return, in either case
 *	PURGE_PARENT		excluded, but inside a selected parent		raise the counter; returning
 *	FILL_COLUMN			rows may lack it, under policy backfill		the same
 *	COLUMN_GAP			rows may lack it, under another policy		say so
 *
 * Each binding
 *	KEEP_COUNTER		its counter is below one that we raised		raise it again; go on
 *	GIVE_PATH			edited in a draft, without the live path	give it that path; go on
 *	GIVE_COUNTER		edited in a draft, with a lower counter		give it the live one; go on
 *	MAY_DISABLE			reset, under a disable policy				say so in the preview
 *	ABORT_REKEYED		reset with a new key, under policy abort	it blocks, with any counter
 *	ABORT_ACCEPTED		reset, under policy abort, with consent		raise the draft's counter
 *	ABORT_BLOCKS		reset, under policy abort					it blocks
 *	CONSENT_USED		such a reset is committed					the consent ends
 *
 * The task: each row that fits
 *	TOO_MANY			its entries would take too much room		leave them to the agent
 *	TAKE_BACK_BACKFILL	rewound, with a counter raised for a reset	lower it: one backfill
 *	ADVANCE				only returns since its draft was made		advance expect_pub_id
 *	BUILD_AGAIN			a sweep finds it unbuilt, and backing off	rebuild, three times at most
 *	KEPT_AGAIN			KEEP_AGAIN fitted							one event for all
 *
 * A collection's projection, after the rows for any entry
 *	PROJECTION_COLLIDES	inference has a field of that name			take it out; superseded
 *	KEEP_PROJECTION		a reset takes its location					kept; go on
 *	PROJECTION_AGAIN	the model lacks it							restore it; a sweep rebuilds
 *	PROJECTION_RESTORED	its location is back						restored
 *
 * Unless the mode is enforce, a row acts only on an entry that is already held or lifted.
 */
#include "postgres.h"

#include "reset/decide.h"

#define MAX_REBUILDS 3

#define TO(state) (1 << (state))
#define TO_ENDS (TO(HOLD_RESTORED) | TO(HOLD_SUPERSEDED) | TO(HOLD_RELEASED))

/* The states to which a hold may move.  A closed one never does. */
static const int allowed_moves[HOLD_STATES] = {
	[HOLD_NONE] = TO(HOLD_KEPT) | TO(HOLD_HELD),
	[HOLD_KEPT] = TO(HOLD_RETURNING) | TO_ENDS,
	[HOLD_HELD] = TO(HOLD_HELD) | TO(HOLD_LAPSED) | TO(HOLD_RETURNING) | TO(HOLD_ABORTED) |
				  TO(HOLD_DISABLING) | TO_ENDS,
	[HOLD_LAPSED] = TO(HOLD_HELD) | TO(HOLD_LAPSED) | TO(HOLD_RETURNING) | TO_ENDS,
	[HOLD_RETURNING] = TO(HOLD_KEPT) | TO(HOLD_HELD) | TO(HOLD_RETURNING) | TO_ENDS,
	[HOLD_ABORTED] = TO(HOLD_HELD) | TO(HOLD_RETURNING) | TO(HOLD_ABORTED) | TO_ENDS,
	[HOLD_DISABLING] =
		TO(HOLD_HELD) | TO(HOLD_RETURNING) | TO(HOLD_DISABLING) | TO(HOLD_DISABLED) | TO_ENDS};

bool
hold_may_move(HoldState from, HoldState to)
{
	return (allowed_moves[from] & TO(to)) != 0;
}

/* Outside a reset, would a commit of its collection leave this open hold as it is? */
bool
hold_would_stay(const Hold *hold, bool present)
{
	return present == (hold->state == HOLD_RETURNING);
}

/* Where a decision has got to. */
typedef struct Decision
{
	const TaskFacts *task;
	BindingFacts *binding;
	EntryFacts *entry;
	List *actions;

	bool enforced;	 /* for the entry or binding at hand */
	HoldState state; /* of the entry's open hold, after the actions so far */
	uint32 counter;	 /* the binding's, likewise */
	bool edited;	 /* the binding is, in a draft */
	bool rewound;
	bool unbuilt;
	int kept_again;
} Decision;

/* A draft may yet be abandoned, so it moves no hold. */
static void
act(Decision *d, Rule rule, int effects, HoldState state)
{
	bool in_draft = d->task->step == STEP_DRAFT;

	if (!d->enforced && d->task->state.mode == MODE_OFF)
		return;
	if (in_draft)
		state = HOLD_NONE;
	d->actions = lappend(d->actions,
						 palloc_copy(Action, .rule = rule, .effects = d->enforced ? effects : 0,
									 .state = state, .binding = d->binding, .entry = d->entry,
									 .counter = d->counter, .observed = !d->enforced));
	if (!d->enforced)
		return;

	Assert(state == HOLD_NONE || hold_may_move(d->state, state));
	d->state = state == HOLD_NONE ? d->state : state;
	d->edited |= in_draft && (effects & DO_EDIT) != 0;
	d->rewound |= (effects & DO_REWIND) != 0;
}

/* For a row whose edit a live spec has to be built with. */
static void
edit(Decision *d, Rule rule, int effects, HoldState state)
{
	act(d, rule, d->task->step == STEP_DRAFT ? effects : effects | DO_REBUILD, state);
}

static void
backfill(Decision *d, Rule rule, HoldState state)
{
	d->counter = Max(d->counter, d->binding->built_backfill + 1);
	edit(d, rule, DO_SET_COUNTER, state);
}

/* For an entry that is no longer its user's wish. */
static void
end(Decision *d, Rule rule)
{
	if (d->task->step == STEP_DRAFT || d->entry->hold == NULL)
		return;
	d->enforced = true;
	if (d->state != HOLD_NONE)
		act(d, rule, 0, HOLD_SUPERSEDED);
	else
		act(d, d->entry->was_there || d->task->is_new ? rule : RULE_NOT_WANTED, DO_FORGET,
			HOLD_NONE);
}

/*
 * A rewind would leave a user's own edit unbuilt while telling them that it is published, and a
 * new task has no earlier build to go back to.
 */
static void
stop_wrong_build(Decision *d)
{
	if (!d->task->built || !d->binding->runs)
		return;
	if (d->task->submitted || d->task->is_new)
		act(d, RULE_REFUSE_BUILD, DO_REFUSE, HOLD_NONE);
	else
		act(d, RULE_REWIND, DO_REWIND | DO_REBUILD, HOLD_NONE);
}

/* The rows for a field's return.  Says whether one raised the counter. */
static bool
decide_second_backfill(Decision *d)
{
	bool fills = d->entry->admitted_early && d->binding->policy == POLICY_BACKFILL;

	if (d->entry->inside_parent)
		backfill(d, RULE_PURGE_PARENT, HOLD_RETURNING);
	else if (fills)
		backfill(d, RULE_FILL_COLUMN, HOLD_RETURNING);
	else if (d->entry->admitted_early)
		act(d, RULE_COLUMN_GAP, 0, HOLD_NONE);
	return d->entry->inside_parent || fills;
}

/* The rows for any entry.  Says whether one decided. */
static bool
decide_any(Decision *d)
{
	const EntryFacts *e = d->entry;
	Step step = d->task->step;

	if (step == STEP_RELEASE || step == STEP_DETACH)
	{
		/* Restoring a lapsed requirement would break a task that is healthy. */
		if (step == STEP_DETACH && d->state != HOLD_NONE && d->state != HOLD_LAPSED &&
			e->in_model == NULL && !d->binding->is_gone && !e->contradicted)
			edit(d, RULE_HAND_BACK, DO_RESTORE, HOLD_RELEASED);
		else if (d->state != HOLD_NONE)
			act(d, RULE_RELEASE, 0, HOLD_RELEASED);
	}
	else if (d->binding->is_gone)
		end(d, RULE_GONE);
	else if (e->in_model == NULL && e->contradicted && e->entry.kind != ENTRY_PROJECTION)
		end(d, RULE_CONTRADICTED);
	else if (e->in_model == NULL && e->author == AUTHOR_REMOVED_IT)
		end(d, RULE_REMOVED);
	else if (e->in_model == NULL && e->author == AUTHOR_IN_DOUBT && d->enforced)
		act(d, RULE_IN_DOUBT, DO_REFUSE, HOLD_NONE);
	else if (step == STEP_DRAFT && e->field == FIELD_UNKNOWN)
		act(d, RULE_UNKNOWN, 0, HOLD_NONE);
	else
		return false;
	return true;
}

/* An entry that was released is left to the agent, until another reset. */
static bool
is_released(const Decision *d)
{
	return d->entry->hold != NULL && d->entry->hold->state == HOLD_RELEASED &&
		   !d->binding->is_reset;
}

static bool
is_wanted(const Decision *d)
{
	const EntryFacts *e = d->entry;

	if (is_released(d))
		return e->lifted;

	/* A copy from its hold cannot be refused if it renames the task, or has left its draft. */
	if (e->hold != NULL && e->hold->in_doubt &&
		(d->task->is_new || (e->was_there && e->author == AUTHOR_NONE)))
		return true;
	return d->state != HOLD_NONE || e->lifted || e->deleted ||
		   (e->hold != NULL && e->was_there &&
			(e->author == AUTHOR_HAS_IT || e->author == AUTHOR_COULD_NOT_SEE));
}

static void
apply_policy(Decision *d)
{
	if (d->binding->policy == POLICY_ABORT)
		edit(d, RULE_ABORT, DO_RESTORE, HOLD_ABORTED);
	else if (d->binding->policy != POLICY_BACKFILL)
		edit(d, RULE_DISABLE, DO_RESTORE | DO_DISABLE, HOLD_DISABLING);
	else if (d->binding->missed_backfill)
		backfill(d, RULE_LAPSE_AND_BACKFILL, HOLD_LAPSED);
	else
		act(d, RULE_LAPSE, 0, HOLD_LAPSED);
}

/* The rows for an entry that the model lacks. */
static void
decide_absent(Decision *d)
{
	const EntryFacts *e = d->entry;
	bool is_exclusion = e->entry.kind == ENTRY_EXCLUDE;
	bool present = e->field == FIELD_PRESENT;

	if (!is_wanted(d))
	{
		end(d, RULE_REMOVED);
		return;
	}

	/* In no mode does an editor or a build that a return has made stale undo that return. */
	d->enforced |= e->hold != NULL && (e->author == AUTHOR_COULD_NOT_SEE ||
									   (e->author == AUTHOR_NONE && !e->deleted));
	if (d->task->step == STEP_DRAFT)
	{
		if (present && d->task->submitted)
		{
			act(d, RULE_COMPLETE_DRAFT, DO_RESTORE, HOLD_NONE);
			(void) decide_second_backfill(d);
		}
		return;
	}

	/* The policy is applied once for each reset. */
	if (is_exclusion && d->state == HOLD_NONE)
		act(d, RULE_KEEP, 0, HOLD_KEPT);
	else if (!is_exclusion && e->lifted &&
			 (d->state == HOLD_HELD || (d->state == HOLD_LAPSED && !d->binding->is_reset)))
		act(d, RULE_STILL_HELD, 0, HOLD_NONE);
	else if (!is_exclusion && (e->lifted || d->state == HOLD_NONE))
		act(d, RULE_HOLD, 0, HOLD_HELD);
	if (!d->enforced)
	{
		end(d, RULE_REMOVED);
		return;
	}

	if (present)
		stop_wrong_build(d);
	if (e->exposed)
		act(d, RULE_EXPOSED, 0, HOLD_NONE);

	if (is_exclusion)
	{
		act(d, RULE_KEEP_AGAIN, present ? DO_RESTORE | DO_REBUILD : DO_RESTORE, HOLD_NONE);
		d->kept_again += e->hold != NULL && hold_state_is_open(e->hold->state);
	}
	else if (present)
		edit(d, RULE_RETURN, DO_RESTORE, HOLD_RETURNING);
	else if (d->state == HOLD_ABORTED && d->binding->policy == POLICY_ABORT)
		edit(d, RULE_OVERWRITTEN, DO_RESTORE, HOLD_ABORTED);
	else if (d->state == HOLD_DISABLING && d->binding->policy >= POLICY_DISABLE_BINDING)
		edit(d, RULE_OVERWRITTEN, DO_RESTORE | DO_DISABLE, HOLD_DISABLING);
	else if (d->state >= HOLD_RETURNING)
		act(d, RULE_LEFT_AGAIN, 0, HOLD_HELD);
	else if (d->state == HOLD_HELD && e->hold != NULL && e->hold->is_due && d->binding->runs)
		apply_policy(d);

	if (present)
		(void) decide_second_backfill(d);
}

/* The rows for an entry that the model has, and whose field is present. */
static void
decide_present(Decision *d)
{
	const EntryFacts *e = d->entry;
	bool awaits_build = d->state >= HOLD_RETURNING &&
						(!e->built_since || (e->hold->backfill > 0 && !d->binding->runs));

	if (d->state != HOLD_NONE && d->task->step == STEP_DRAFT && d->task->submitted)
		(void) decide_second_backfill(d);
	if (d->state == HOLD_NONE || d->task->step == STEP_DRAFT)
		return;

	if (e->inside_parent)
		stop_wrong_build(d);
	if (!span_same_bytes(e->in_model->config, e->hold->entry.config))
		act(d, RULE_OWN_ENTRY, 0, HOLD_SUPERSEDED);
	else if (!decide_second_backfill(d) && !awaits_build)
		act(d, RULE_RESTORED, 0, HOLD_RESTORED);
	else if (d->state == HOLD_ABORTED && d->binding->is_reset)
		act(d, RULE_RETURN, 0, HOLD_RETURNING);
}

/* The rows for an entry that the model has, and whose field is missing. */
static void
decide_missing(Decision *d)
{
	const EntryFacts *e = d->entry;
	const BindingFacts *b = d->binding;
	bool in_draft = d->task->step == STEP_DRAFT;
	bool is_exclusion = e->entry.kind == ENTRY_EXCLUDE;
	bool is_held = d->state != HOLD_NONE || e->vouched;

	if (!is_held && !e->was_there)
	{
		if (e->entry.kind != ENTRY_REQUIRE || !e->no_projection || !b->runs)
			return;
		if (in_draft && b->is_reset && b->gets_placeholder)
			act(d, RULE_NEW_IN_DRAFT, DO_REFUSE, HOLD_NONE);
		else if (d->task->built)
			act(d, RULE_NEW_REQUIREMENT, DO_REFUSE, HOLD_NONE);
		return;
	}

	/* The agent refuses a draft's exclusion that it does not find in the live binding. */
	if (!is_held && !b->in_reset && !(in_draft && is_exclusion))
		return;

	/* Its policy has restored an aborted entry so that it fails, short of another reset. */
	if ((d->state == HOLD_ABORTED && !b->is_reset) || (is_released(d) && !in_draft))
		return;

	if (!b->runs || (is_exclusion && !in_draft && d->state != HOLD_NONE))
	{
		if (d->state == HOLD_RETURNING && !in_draft)
			act(d, RULE_LEFT_AGAIN, 0, is_exclusion ? HOLD_KEPT : HOLD_HELD);
	}
	else if (e->entry.kind == ENTRY_GROUP_BY)
		act(d, RULE_GROUP_BY, DO_BLOCK, HOLD_NONE);
	else if (e->removed_by_draft && !is_held)
		act(d, RULE_NOT_INFERRED, DO_BLOCK, HOLD_NONE);
	else if (in_draft && is_exclusion && e->was_there && binding_has_path(b->before))
	{
		act(d, RULE_WILL_KEEP, 0, HOLD_NONE);
		d->edited |= d->enforced;
	}
	else if (in_draft)
		act(d, RULE_LIFT_FROM_DRAFT, DO_LIFT, HOLD_NONE);
	else if (is_exclusion)
		act(d, RULE_KEEP, 0, HOLD_KEPT);
	else
		edit(d, RULE_LIFT, DO_LIFT,
			 d->state == HOLD_LAPSED && !b->is_reset ? HOLD_LAPSED : HOLD_HELD);
}

static void
begin_entry(Decision *d, EntryFacts *e)
{
	d->entry = e;
	d->state = e->hold && hold_state_is_open(e->hold->state) ? e->hold->state : HOLD_NONE;
	d->enforced = d->task->state.mode == MODE_ENFORCE || d->state != HOLD_NONE || e->lifted;
}

static void
decide_entry(Decision *d, EntryFacts *e)
{
	bool is_disabled;

	begin_entry(d, e);
	if (decide_any(d))
		return;

	is_disabled = d->state == HOLD_DISABLING && e->built_since && !d->binding->runs &&
				  d->task->step != STEP_DRAFT;

	/* OWN_ENTRY quotes the config of a hold that ends. */
	if (d->state != HOLD_NONE && d->task->step != STEP_DRAFT &&
		(e->in_model == NULL || e->field != FIELD_PRESENT || is_disabled) &&
		!span_same_bytes(e->entry.config, e->hold->entry.config))
		act(d, RULE_NEW_CONFIG, 0, HOLD_NONE);

	if (e->in_model == NULL)
		decide_absent(d);
	else if (is_disabled)
		act(d, RULE_DISABLED, 0, HOLD_DISABLED);
	else if (e->field == FIELD_PRESENT)
		decide_present(d);
	else if (e->field == FIELD_MISSING)
		decide_missing(d);

	d->unbuilt |= (d->state == HOLD_RETURNING || d->state == HOLD_DISABLING) &&
				  e->in_model != NULL && e->hold->rebuilds < MAX_REBUILDS;
}

/* The rows for a binding whose collection is being reset. */
static void
decide_reset(Decision *d)
{
	const BindingFacts *b = d->binding;
	bool in_draft = d->task->step == STEP_DRAFT;
	bool raised = d->counter > b->built_backfill;

	/* The agent sees a reset only in a binding that has the live path and the built counter. */
	if (in_draft && !d->edited && (!b->agent_finds_it || d->counter < b->built_backfill))
		return;

	d->enforced = d->task->state.mode == MODE_ENFORCE;
	if (b->policy >= POLICY_DISABLE_BINDING && in_draft && (!raised || b->rekeyed))
		act(d, RULE_MAY_DISABLE, 0, HOLD_NONE);
	if (b->policy != POLICY_ABORT)
		return;
	if (b->rekeyed && !d->task->built)
		act(d, RULE_ABORT_REKEYED, DO_BLOCK, HOLD_NONE);
	else if (!raised && in_draft && d->task->state.consented)
		backfill(d, RULE_ABORT_ACCEPTED, HOLD_NONE);
	else if (!raised && !d->task->built)
		act(d, RULE_ABORT_BLOCKS, DO_BLOCK, HOLD_NONE);
	else if (raised && d->task->built && d->task->state.consented)
		act(d, RULE_CONSENT_USED, DO_USE_CONSENT, HOLD_NONE);
}

static void
decide_binding(Decision *d, BindingFacts *b)
{
	d->binding = b;
	d->counter = b->backfill;
	d->edited = false;
	foreach_ptr(EntryFacts, e, b->entries)
		decide_entry(d, e);

	d->entry = NULL;
	d->enforced = true;
	if (b->is_gone || b->before == NULL || d->task->step > STEP_SWEEP)
		return;

	if (d->counter < b->least_backfill)
	{
		d->counter = b->least_backfill;
		edit(d, RULE_KEEP_COUNTER, DO_SET_COUNTER, HOLD_NONE);
	}
	if (d->edited && !b->agent_finds_it && b->live_path.start != NULL)
		act(d, RULE_GIVE_PATH, DO_SET_PATH, HOLD_NONE);
	if (d->edited && d->counter < b->built_backfill)
	{
		d->counter = b->built_backfill;
		act(d, RULE_GIVE_COUNTER, DO_SET_COUNTER, HOLD_NONE);
	}

	/* The build that uses a consent may also disable the task, for another binding's policy. */
	if (b->is_reset && (b->runs || d->task->built))
		decide_reset(d);
}

/* The actions for a materialization: each entry's, each binding's, then the task's. */
List *
decide_task(const TaskFacts *task)
{
	Decision d = {.task = task};

	foreach_ptr(BindingFacts, b, task->bindings)
		decide_binding(&d, b);

	d.binding = NULL;
	d.enforced = task->state.mode == MODE_ENFORCE;
	if (task->too_many != NULL)
		act(&d, RULE_TOO_MANY, 0, HOLD_NONE);

	/* The agent will raise those counters again, when it builds what was rewound. */
	d.enforced = true;
	foreach_ptr(BindingFacts, b, d.rewound ? task->bindings : NIL)
	{
		d.binding = b;
		d.counter = Max(b->backfill - 1, b->least_backfill);
		if (b->raised_for_reset)
			act(&d, RULE_TAKE_BACK_BACKFILL, DO_SET_COUNTER, HOLD_NONE);
	}

	d.binding = NULL;
	d.counter = d.kept_again;
	if (task->step == STEP_DRAFT && task->only_returns_since)
		act(&d, RULE_ADVANCE, DO_ADVANCE, HOLD_NONE);
	if (task->step == STEP_SWEEP && d.unbuilt && task->is_failing)
		act(&d, RULE_BUILD_AGAIN, DO_REBUILD, HOLD_NONE);
	if (d.kept_again > 0)
		act(&d, RULE_KEPT_AGAIN, 0, HOLD_NONE);
	return d.actions;
}

static void
decide_projection(Decision *d, EntryFacts *e)
{
	bool is_lost = e->was_there && e->field == FIELD_MISSING && d->binding->in_reset;

	begin_entry(d, e);
	if (decide_any(d))
		return;

	if (d->state == HOLD_NONE && (!is_lost || is_released(d) || !d->enforced))
	{
		/* In mode observe, say what would have been done. */
		if (is_lost && !is_released(d))
			act(d, e->contradicted ? RULE_PROJECTION_COLLIDES : RULE_KEEP_PROJECTION, 0,
				e->contradicted ? HOLD_NONE : HOLD_KEPT);
		if (e->in_model == NULL)
			end(d, RULE_REMOVED);
		return;
	}

	if (e->contradicted)
	{
		act(d, RULE_PROJECTION_COLLIDES, e->in_model ? DO_LIFT : 0,
			d->state == HOLD_NONE ? HOLD_NONE : HOLD_SUPERSEDED);
		return;
	}

	if (d->state == HOLD_NONE)
		act(d, RULE_KEEP_PROJECTION, 0, HOLD_KEPT);

	/* The agent has built the collection as it should be, for as long as the location is gone. */
	if (e->in_model == NULL)
		act(d, RULE_PROJECTION_AGAIN,
			d->task->step == STEP_SWEEP ? DO_RESTORE | DO_REBUILD : DO_RESTORE, HOLD_NONE);
	else if (e->field == FIELD_PRESENT)
		act(d, RULE_PROJECTION_RESTORED, 0, HOLD_RESTORED);
}

/* The actions for a collection's explicit projections. */
List *
decide_projections(const TaskFacts *collection)
{
	Decision d = {.task = collection, .binding = linitial(collection->bindings)};

	foreach_ptr(EntryFacts, e, d.binding->entries)
		decide_projection(&d, e);
	return d.actions;
}
