/*
 * policy.c
 *		Sweep: applies onIncompatibleSchemaChange to the holds whose field has not come back.
 */
#include "postgres.h"

#include "rules/amend.h"
#include "rules/settle.h"

static char *
describe_due(const Holding *holding, const char *consequence)
{
	return psprintf("%s has not come back since collection %s was reset. %s",
					describe_entry(holding->binding, &holding->hold->entry),
					holding->collection->name, consequence);
}

/* The model as it was before a reset.  Holds that fall due together mostly share theirs. */
typedef struct EarlierModel
{
	FlowId pub_id;
	Task *model;
} EarlierModel;

/* The agent backfills for a reset at the task's next build, but only if it can match the
 * binding. */
static bool
missed_backfill(const Settling *settling, const Holding *holding, EarlierModel *earlier)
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
	const char *sentence = describe_due(
		holding,
		psprintf("As onIncompatibleSchemaChange is backfill, the binding %s without it. "
				 "The requirement comes back if the field ever does.",
				 backfill ? "is backfilled" : "carries on"));

	if (backfill)
	{
		revision_set_backfill(settling->revision, holding->binding,
							  (int64) holding->binding->backfill + 1);
		settling->rebuild = true;
		settling_explain(settling, sentence);
	}
	settling_move(settling, holding, HOLD_LAPSED, sentence);
}

/* Clears away Sweep's last publication for these holds.  False if it is still queued. */
static bool
clear_last_attempt(const Settling *settling, const List *due)
{
	FlowId cleared = 0;
	const ListCell *cell;

	foreach(cell, due)
	{
		const Hold *hold = ((Holding *) lfirst(cell))->hold;
		const FlowPublication *last;
		const char *error;
		Cause cause;

		if (hold->disabling_publication_id == 0 || hold->disabling_publication_id == cleared ||
			(last = host_publication(hold->disabling_publication_id)) == NULL)
			continue;
		if (last->queued)
			return false;

		error = host_draft_error(last->draft_id);
		cause = publication_cause(last);
		ledger_log(
			&cause,
			(Event){
				.name = settling->name,
				.action = "failed",
				.detail = psprintf(
					"The publication that was to apply the policy ended as %s, and is tried again.%s%s",
					last->status, error ? " Its error: " : "", error ? error : "")});
		host_delete_draft(last->draft_id);
		cleared = last->id;
	}
	return true;
}

/* Puts the entry back and disables its binding or task.  Returns the explanation. */
static char *
revise_to_disable(Revision *revision, Task *model, const Holding *holding)
{
	Binding *binding = list_nth(model->bindings, holding->binding->index);
	bool whole_task = binding_policy(model, binding) == POLICY_DISABLE_TASK;

	revision_put_back(revision, binding, &holding->hold->entry, NULL);
	if (whole_task)
		revision_disable_task(revision);
	else
		revision_disable_binding(revision, binding);
	return describe_due(
		holding,
		psprintf(
			"As onIncompatibleSchemaChange is %s, the requirement is back and the %s is disabled. "
			"Remove the requirement or bring the field back, then enable it.",
			whole_task ? "disableTask" : "disableBinding", whole_task ? "task" : "binding"));
}

/*
 * Disabling changes edges and what runs, which only the agent can do properly, so it takes a
 * real publication.  That fails if anyone edits the task first, and their edit wins.
 */
static void
publish_disabling(const Settling *settling, const List *due)
{
	LiveSpec *task = host_live_spec(settling->name, SPEC_MATERIALIZATION);
	Task *model = task_read(TASK_MATERIALIZATION, stored_json(&task->spec));
	Revision *revision = revision_begin(model);
	List *sentences = NIL;
	StringInfoData detail;
	Cause cause = {0};
	const ListCell *cell;
	const ListCell *sentence;

	initStringInfo(&detail);
	foreach(cell, due)
	{
		sentences = lappend(sentences, revise_to_disable(revision, model, lfirst(cell)));
		appendStringInfo(&detail, "%s%s", detail.len > 0 ? "\n" : SIGNATURE,
						 (char *) llast(sentences));
	}

	cause.draft_id = host_create_draft(host_system_user(false), detail.data);
	(void) host_add_draft_spec(cause.draft_id, task, revision_finish(revision, NULL), NULL);

	/* Prepare must know the draft for ours before it is submitted. */
	ledger_set_disabling(((Holding *) linitial(due))->hold, cause.draft_id, 0);
	cause.publication_id = host_publish(cause.draft_id, detail.data);

	forboth(cell, due, sentence, sentences)
	{
		const Holding *holding = lfirst(cell);

		ledger_set_disabling(holding->hold, cause.draft_id, cause.publication_id);
		ledger_log(&cause, (Event){.name = settling->name,
								   .action = "disabling",
								   .detail = psprintf("A publication is queued, which says: %s",
													  (char *) lfirst(sentence)),
								   .collection = holding->collection->name,
								   .field = holding->hold->entry.field,
								   .hold_id = holding->hold->id});
	}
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
				describe_due(
					holding,
					"As onIncompatibleSchemaChange is abort, the requirement is back, "
					"and the task fails to build until you remove it or the field returns."));
		else
			to_disable = lappend(to_disable, holding);
	}

	changed = settling_finish(settling);
	if (to_disable == NIL || !clear_last_attempt(settling, to_disable))
		return changed;
	publish_disabling(settling, to_disable);
	return true;
}
