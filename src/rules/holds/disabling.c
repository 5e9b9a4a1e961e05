/*
 * disabling.c
 *		Sweep: applies policies disableBinding and disableTask, by a publication of its own.
 */
#include "postgres.h"

#include "rules/holds/holds.h"

static void
log_failure(const Settling *settling, const FlowPublication *failed)
{
	Cause cause = publication_cause(failed);
	const char *error = host_draft_error(failed->draft_id);
	const char *detail =
		psprintf("The publication that was to apply the policy ended as %s, "
				 "and is tried again.%s%s",
				 failed->status, error ? " Its error: " : "", error ? error : "");

	ledger_log(&cause, (Event){.name = settling->name, .action = "failed", .detail = detail});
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

		if (hold->disabling_publication_id == 0 || hold->disabling_publication_id == cleared ||
			(last = host_publication(hold->disabling_publication_id)) == NULL)
			continue;
		if (last->queued)
			return false;

		log_failure(settling, last);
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
	return psprintf(SAY_DISABLING, subject_of(holding), holding->collection->name,
					whole_task ? "disableTask" : "disableBinding",
					whole_task ? "task" : "binding");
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

/* Returns false if the publication of an earlier sweep is still queued. */
bool
disable_by_publication(const Settling *settling, const List *due)
{
	if (!clear_last_attempt(settling, due))
		return false;
	publish_disabling(settling, due);
	return true;
}
