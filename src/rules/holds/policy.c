/*
 * policy.c
 *		Sweep: applies onIncompatibleSchemaChange to the holds whose field has not come back.
 */
#include "postgres.h"

#include "rules/holds/holds.h"

/* The model as it was before a reset.  Holds that fall due together mostly share theirs. */
typedef struct EarlierModel
{
	FlowId pub_id;
	Task *model;
} EarlierModel;

/*
 * The agent backfills for a reset at the task's next build, but only if it can match the
 * binding.
 */
static bool
missed_backfill(Settling *settling, const Holding *holding, EarlierModel *earlier)
{
	const Reset *reset = outlook_reset(holding->collection);
	const Binding *then;

	if (reset == NULL || reset->pub_id == 0)
		return false;

	if (earlier->pub_id != reset->pub_id)
	{
		earlier->pub_id = reset->pub_id;
		earlier->model = history_model(host_history_before(settling->task, reset->pub_id));
	}
	then = task_find_binding(earlier->model, holding->binding);
	return then != NULL && then->backfill == holding->binding->backfill &&
		   settling_built_since_reset(settling, holding->collection);
}

static void
lapse(Settling *settling, Holding *holding, EarlierModel *earlier)
{
	bool backfill = missed_backfill(settling, holding, earlier);
	const char *sentence = psprintf(SAY_LAPSED, subject_of(holding), holding->collection->name,
									backfill ? "is backfilled" : "carries on");

	if (backfill)
	{
		revision_set_backfill(settling->revision, holding->binding,
							  (int64) holding->binding->backfill + 1);
		settling->rebuild = true;
		settling_explain(settling, sentence);
	}
	settling_move(settling, holding, HOLD_LAPSED, sentence);
}

static List *
due_holdings(const Settling *settling)
{
	NameMap *ids = name_map_create();
	List *due = NIL;
	ListCell *cell;

	foreach(cell, ledger_due_holds(settling->name))
		name_map_put(ids, lfirst(cell), ids);

	foreach(cell, settling->holdings)
	{
		Holding *holding = lfirst(cell);

		/* The clock may be running on after a reset that this sweep could not catch up with. */
		if (holding->hold->state == HOLD_HELD && !holding->hold->is_dormant &&
			name_map_get(ids, psprintf(INT64_FORMAT, holding->hold->id)) &&
			!collection_awaits_schema(outlook_model(holding->collection)))
			due = lappend(due, holding);
	}
	return due;
}

/* Takes the place of settling_finish(), in a sweep. */
bool
finish_with_policies(Settling *settling)
{
	EarlierModel earlier = {0};
	List *to_disable = NIL;
	bool changed;
	ListCell *cell;

	foreach(cell, due_holdings(settling))
	{
		Holding *holding = lfirst(cell);
		Policy policy = binding_policy(settling->model, holding->binding);

		if (policy == POLICY_BACKFILL)
			lapse(settling, holding, &earlier);
		else if (policy == POLICY_ABORT)
			settling_put_back(
				settling, holding, HOLD_ABORTED,
				psprintf(SAY_ABORTED, subject_of(holding), holding->collection->name));
		else
			to_disable = lappend(to_disable, holding);
	}

	changed = settling_finish(settling);
	return (to_disable != NIL && disable_by_publication(settling, to_disable)) || changed;
}
