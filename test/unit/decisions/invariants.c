/*
 * invariants.c
 *		What holds of the actions for any facts at all, whichever rows fit.
 */
#include "postgres.h"

#include "../chance.h"
#include "decisions.h"

/* Counts each time that the premise is met, and reports the first time that the rest is not. */
#define INVARIANT(name, premise, holds) \
	do \
	{ \
		static Tally tally = {name}; \
		bool is_met = (premise); \
		count(&tally, is_met, is_met && !(holds)); \
	} while (0)

typedef struct Tally
{
	const char *name;
	int64 met;
	int64 broken;
	bool is_listed;
	struct Tally *next;
} Tally;

/* What the actions for one entry come to, without those that are only observed. */
typedef struct Outcome
{
	int effects;
	int restores;
	int lifts;
	int moves;
	bool was_open;
	HoldState state;
	List *actions;
} Outcome;

static Tally *tallies;
static char *words;
static const TaskFacts *task;
static List *actions;

static void
count(Tally *tally, bool is_met, bool is_broken)
{
	if (!tally->is_listed)
	{
		tally->is_listed = true;
		tally->next = tallies;
		tallies = tally;
	}
	tally->met += is_met;
	if (is_broken && tally->broken++ == 0)
		(void) printf("not ok: %s\n  %s => %s\n", tally->name, words,
					  actions_in_words(task, actions));
}

static bool
is_open(const EntryFacts *e)
{
	return e->hold != NULL && hold_state_is_open(e->hold->state);
}

static Outcome
outcome_of(const EntryFacts *e)
{
	Outcome o = {.was_open = is_open(e), .state = is_open(e) ? e->hold->state : HOLD_NONE};

	foreach_ptr(Action, action, actions)
	{
		if (action->entry != e || action->observed)
			continue;
		INVARIANT("every move of a hold is allowed", action->state != HOLD_NONE,
				  hold_may_move(o.state, action->state));
		o.effects |= action->effects;
		o.restores += (action->effects & DO_RESTORE) != 0;
		o.lifts += (action->effects & DO_LIFT) != 0;
		o.moves += action->state != HOLD_NONE;
		o.state = action->state != HOLD_NONE ? action->state : o.state;
		o.actions = lappend(o.actions, action);
	}
	return o;
}

static bool
is_quoted(const EntryFacts *e, const Outcome *o)
{
	const char *history = actions_history(task, o->actions);

	/* An exclusion's text is only its name, which every line has. */
	return history != NULL &&
		   (strstr(history, psprintf("was %s", entry_text(&e->hold->entry))) ||
			strstr(history, psprintf("was %s", entry_text(&e->entry))));
}

static void
check_edits(const BindingFacts *b, const EntryFacts *e, const Outcome *o)
{
	bool in_draft = task->step == STEP_DRAFT;

	INVARIANT("an entry is restored once, and only where the model lacks it", o->restores > 0,
			  o->restores == 1 && e->in_model == NULL && !b->is_gone);
	INVARIANT("an entry is lifted once, and only where the model has it", o->lifts > 0,
			  o->lifts == 1 && e->in_model != NULL && !b->is_gone);
	INVARIANT("only an entry whose field is missing is lifted, and never a groupBy",
			  o->lifts > 0, e->field == FIELD_MISSING && e->entry.kind != ENTRY_GROUP_BY);
	INVARIANT(
		"a requirement is lifted only in a reset that it was there before, or with a hold",
		o->lifts > 0 && e->entry.kind == ENTRY_REQUIRE,
		(b->in_reset && e->was_there) || o->was_open || e->vouched);
	INVARIANT("what its user removed or contradicted is not restored",
			  e->author == AUTHOR_REMOVED_IT || e->contradicted, o->restores == 0);
	INVARIANT("a requirement that is lifted from a live spec has an open hold",
			  !in_draft && o->lifts > 0 && e->entry.kind == ENTRY_REQUIRE,
			  hold_state_is_open(o->state));
	INVARIANT("a requirement that changes in a live spec is rebuilt",
			  !in_draft && o->lifts + o->restores > 0 && e->entry.kind == ENTRY_REQUIRE,
			  o->effects & DO_REBUILD);
	INVARIANT("the history explains each edit of a live spec",
			  !in_draft && o->effects & DO_EDIT, actions_history(task, o->actions) != NULL);
}

static void
check_holds(const BindingFacts *b, const EntryFacts *e, const Outcome *o)
{
	bool is_live = task->step == STEP_COMMIT || task->step == STEP_SWEEP;
	bool stays = hold_state_is_open(o->state);
	bool is_in_model = e->in_model ? o->lifts == 0 : o->restores > 0;

	/* A policy has put a disabling hold's entry back, so its user saw what they changed. */
	bool is_as_saved = o->was_open && (e->hold->state == HOLD_DISABLING ||
									   span_same_bytes(e->entry.config, e->hold->entry.config));

	INVARIANT("a draft moves no hold, and touches no build", task->step == STEP_DRAFT,
			  o->moves == 0 && !(o->effects & (DO_FORGET | DO_REBUILD | DO_REWIND)));
	INVARIANT(
		"an open hold ends only with its entry quoted, or in the model", o->was_open && !stays,
		is_quoted(e, o) || o->restores > 0 || (is_in_model && !b->is_gone && is_as_saved));
	INVARIANT("an entry that has had a hold is quoted when it goes",
			  is_live && e->hold != NULL && e->was_there && !is_in_model && !stays,
			  o->effects & DO_REFUSE || is_quoted(e, o));
	INVARIANT("a committed lift leaves an open hold",
			  is_live && e->lifted && !e->contradicted && !b->is_gone, stays);
	INVARIANT("no held entry stays out of the model once its field is present",
			  is_live && stays && e->field == FIELD_PRESENT,
			  is_in_model || o->effects & DO_REFUSE);
	INVARIANT("no build runs that saw a held field without its entry",
			  task->built && b->runs && stays && e->field == FIELD_PRESENT && !e->in_model &&
				  e->entry.kind != ENTRY_PROJECTION,
			  o->effects & (DO_REFUSE | DO_REWIND));
	INVARIANT("only a build that nobody submitted is rewound", o->effects & DO_REWIND,
			  task->built && !task->submitted && !task->is_new);
	INVARIANT("a release or a detach leaves no hold open",
			  o->was_open && (task->step == STEP_RELEASE || task->step == STEP_DETACH), !stays);

	/* An editor that a return made stale is served in every mode. */
	INVARIANT("in modes observe and off, nothing is done for an entry without a hold or a lift",
			  task->state.mode != MODE_ENFORCE && !o->was_open && !e->lifted &&
				  !(e->hold != NULL && e->author == AUTHOR_COULD_NOT_SEE),
			  o->moves == 0 && (o->effects & ~(e->hold ? DO_FORGET : 0)) == 0);
}

static bool
has_hold_or_lift(const BindingFacts *b)
{
	foreach_ptr(const EntryFacts, e, b->entries)
	{
		if (e->hold != NULL || e->lifted)
			return true;
	}
	return false;
}

static void
check_action(const Action *action)
{
	const BindingFacts *b = action->binding;
	const Event *event = first_or_null(actions_events(task, lappend(NIL, (void *) action)));

	INVARIANT("an action is only observed in mode observe, and has no effect", action->observed,
			  task->state.mode == MODE_OBSERVE && action->effects == 0);
	INVARIANT("in modes observe and off, a binding without a hold or a lift is left alone",
			  task->state.mode != MODE_ENFORCE && b != NULL && !has_hold_or_lift(b) &&
				  action->rule != RULE_TAKE_BACK_BACKFILL,
			  action->observed);
	INVARIANT("only a rewind lowers a counter, and never below one that flowrules set",
			  b != NULL && action->effects & DO_SET_COUNTER,
			  action->rule == RULE_TAKE_BACK_BACKFILL ? action->counter >= b->least_backfill
													  : action->counter >= b->backfill);
	INVARIANT("only a draft gets a path or an expect_pub_id",
			  action->effects & (DO_SET_PATH | DO_ADVANCE), task->step == STEP_DRAFT);
	INVARIANT("only a draft or a build is refused", action->effects & DO_REFUSE,
			  task->built || task->submitted);

	/* Only the preview decides about a draft's projections, and it logs nothing. */
	INVARIANT("an event has a name and a sentence",
			  event != NULL && !(task->step == STEP_DRAFT && action->entry != NULL &&
								 action->entry->entry.kind == ENTRY_PROJECTION),
			  strcmp(event->action, hold_state_name(HOLD_NONE)) != 0 && *event->detail != '\0');
}

static void
print_words(void *arg)
{
	(void) printf("not ok: %s\n", words);
}

static void
check_seed(long seed)
{
	MemoryContext outer = scratch_begin();

	chance_seed(seed);
	words = chance_facts();
	task = facts_from_words(words);
	actions = decide(task);

	foreach_ptr(const BindingFacts, b, task->bindings)
	{
		foreach_ptr(const EntryFacts, e, b->entries)
		{
			Outcome outcome = outcome_of(e);

			check_edits(b, e, &outcome);
			check_holds(b, e, &outcome);
		}
	}
	foreach_ptr(const Action, action, actions)
		check_action(action);
	scratch_end(outer);
}

int
check_invariants(long first_seed, long seeds)
{
	static ErrorContextCallback on_assertion = {.callback = print_words};
	int failures = 0;

	for (HoldState from = HOLD_NONE; from < HOLD_STATES; from++)
	{
		for (HoldState to = HOLD_NONE; to < HOLD_STATES; to++)
		{
			if (hold_may_move(from, to) &&
				(from == HOLD_NONE ? !hold_state_is_open(to) : !hold_state_is_open(from)))
				failures += printf("not ok: a hold may go from %s to %s\n",
								   hold_state_name(from), hold_state_name(to)) > 0;
		}
	}

	error_context_stack = &on_assertion;
	for (long seed = first_seed; seed < first_seed + seeds; seed++)
		check_seed(seed);

	for (const Tally *tally = tallies; tally != NULL; tally = tally->next)
	{
		(void) printf("%12lld  %s%s\n", (long long) tally->met,
					  tally->met == 0 ? "not ok, as it was never put to the test: " : "",
					  tally->name);
		failures += tally->broken > 0 || tally->met == 0;
	}
	return failures;
}
