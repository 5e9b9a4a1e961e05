/*
 * requirements.c
 *		Settle: moves the open hold of a requirement on, by what is now stored.
 */
#include "postgres.h"

#include "rules/holds/holds.h"

static bool
is_amended_back(const Hold *hold)
{
	return hold->state == HOLD_RETURNING || hold->state == HOLD_ABORTED;
}

/* For a requirement that is in the model. */
static void
settle_entry_in_model(Settling *settling, Holding *holding, const Entry *in_model, bool present)
{
	const Hold *hold = holding->hold;
	const FlowPublication *disabling = hold->disabling_publication_id
										   ? host_publication(hold->disabling_publication_id)
										   : NULL;
	bool is_built = settling->task->last_build_id != hold->build_id;

	if (disabling != NULL && disabling->committed)
		settling_move(settling, holding, HOLD_DISABLED,
					  psprintf(SAY_DISABLED, subject_of(holding)));
	else if (!is_amended_back(hold) || !span_same_bytes(in_model->config, hold->entry.config) ||
			 (!present && settling_submitted(settling) != NULL))
		settling_supersede(settling, holding, "the model has its own entry for the field");
	else if (!present && hold->state == HOLD_RETURNING &&
			 binding_runs(settling->model, holding->binding))
		lift_by_amending(settling, holding);
	else if (is_built && (present || hold->state == HOLD_RETURNING))
		settling_move(settling, holding, HOLD_RESTORED,
					  psprintf(SAY_RESTORED, subject_of(holding)));
}

/*
 * Did a user take the entry out?  Only if the live model had it when they submitted theirs.
 * After a pause, any edit since it was amended back counts.
 */
static bool
user_removed_entry(Settling *settling, const Holding *holding)
{
	const Hold *hold = holding->hold;

	if (settling_submitted(settling) != NULL)
		return !holding->just_lifted && settling_submitter_saw(settling, holding);
	return settling->write == NULL && is_amended_back(hold) &&
		   host_edited_since(settling->task, hold->changed_at);
}

static void
return_entry(Settling *settling, Holding *holding)
{
	bool is_late = outlook_admitted_before(holding->collection, holding->hold->entry.field);
	const char *sentence = psprintf(is_late ? SAY_RETURNING_LATE : SAY_RETURNING,
									subject_of(holding), holding->collection->name);

	stop_wrong_build(settling, holding);
	settling_put_back(settling, holding, HOLD_RETURNING, sentence);
}

/* A build that was under way when the hold lapsed writes the old counter back. */
static void
keep_raised_backfill(Settling *settling, const Holding *holding)
{
	const Binding *before = settling_binding_before(settling, holding->binding);
	const char *sentence;

	if (before == NULL || before->backfill <= holding->binding->backfill ||
		settling->write->before->last_build_id != holding->hold->build_id)
		return;

	revision_set_backfill(settling->revision, holding->binding, before->backfill);
	settling->rebuild = true;
	sentence = psprintf(SAY_LAPSED_AGAIN, subject_of(holding));
	settling_explain(settling, sentence);
	settling_report(settling, holding, "overtaken", sentence);
}

/* For a requirement that is not in the model. */
static void
settle_lifted_entry(Settling *settling, Holding *holding, bool present)
{
	const Hold *hold = holding->hold;

	if (user_removed_entry(settling, holding))
		settling_supersede(settling, holding, "the user removed the entry");
	else if (present)
		return_entry(settling, holding);
	else if (hold->state == HOLD_ABORTED)
		settling_put_back(settling, holding, HOLD_ABORTED,
						  psprintf(SAY_ABORTED_AGAIN, subject_of(holding)));
	else if (hold->state == HOLD_RETURNING)
		settling_move(settling, holding, HOLD_HELD,
					  psprintf(SAY_HELD_AGAIN, subject_of(holding)));
	else if (hold->state == HOLD_LAPSED && settling->write != NULL)
		keep_raised_backfill(settling, holding);
}

void
settle_requirement(Settling *settling, Holding *holding, const Entry *in_model, bool present)
{
	if (in_model != NULL)
		settle_entry_in_model(settling, holding, in_model, present);
	else
		settle_lifted_entry(settling, holding, present);
}
