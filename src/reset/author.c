/*
 * author.c
 *		What a user submitted, and what they meant by leaving an entry out.
 *
 * Nobody can see an entry while it is lifted, so a model that lacks one may be a removal or an
 * innocent copy.  No guess may lose an entry: unless it is certainly a removal, the entry stays
 * or the publication is refused.
 */
#include "postgres.h"

#include "reset/reset.h"

/* The model that a user has put in the draft that is prepared or committed, or NULL. */
Submission *
submission_read(const StepContext *context, const TaskInput *input, TaskModel *model)
{
	DraftEdit *edit = NULL;
	Submission *submission;
	const DraftSpec *drafted;
	const text *spec;
	bool is_unchanged;

	if (input->drafted != NULL)
		return palloc_copy(Submission, .model = model, .is_checked = input->drafted->is_checked,
						   .expect_pub_id = input->drafted->expect_pub_id);
	if (context->publication == NULL || input->write == NULL)
		return NULL;

	drafted = host_draft_spec(context->cause.draft_id, input->name);
	if ((spec = draft_spec_model(drafted)) == NULL)
		return NULL;
	if (name_map_get(context->edited, input->name) != NULL)
		edit = first_or_null(state_edits(context->cause.draft_id, input->name));

	/* A copy that Prepare added becomes the user's when they edit it. */
	is_unchanged = edit != NULL && strcmp(digest_of(span_of_text(spec)), edit->digest) == 0;
	if (is_unchanged && edit->added)
		return NULL;

	submission =
		palloc_copy(Submission, .model = task_read(TASK_MATERIALIZATION, spec),
					.is_checked = drafted->is_checked, .expect_pub_id = drafted->expect_pub_id);
	if (is_unchanged)
		submission->written = stored_materialization(edit->written);
	if (edit != NULL && edit->advanced != 0 && edit->advanced == drafted->expect_pub_id)
		submission->expect_pub_id = edit->expected;
	return submission;
}

/* "written" is the entry's binding as the user wrote it, or NULL if nobody did. */
Author
author_of(const Submission *submission, Binding *written, const EntryFacts *entry)
{
	const Hold *hold = entry->hold;

	if (written == NULL)
		return AUTHOR_NONE;
	if (binding_entry(written, entry->entry.kind, entry->entry.field) != NULL)
		return AUTHOR_HAS_IT;

	/* A copy of the live spec has a path, and the dashboard's an expect_pub_id too. */
	if (!submission->is_checked && !binding_has_path(written))
		return AUTHOR_REMOVED_IT;
	if (!entry->was_there)
		return AUTHOR_COULD_NOT_SEE;
	if (hold == NULL || !hold->in_doubt)
		return AUTHOR_REMOVED_IT;
	if (!submission->is_checked)
		return AUTHOR_IN_DOUBT;
	return submission->expect_pub_id < hold->returned_pub_id ? AUTHOR_COULD_NOT_SEE
															 : AUTHOR_REMOVED_IT;
}

/*
 * Is a lift why the model lacks its entry?  The agent may have loaded the draft while the lift
 * was in it.  Or a client may have read it then, and written that text back at any time since,
 * even if the draft no longer shows that.  There is no publication yet when a draft is prepared.
 */
bool
lift_counts(const Lift *lift, const FlowPublication *publication, const BindingFacts *binding,
			const EntryFacts *entry)
{
	bool is_held = entry->hold != NULL && hold_state_is_open(entry->hold->state);
	bool may_be_loaded = publication != NULL &&
						 (lift->undone_at == 0 || (lift->undone_at >= publication->created_at &&
												   lift->undone_by != publication->id));

	/* The entry of a copy was the live spec's, and someone may have removed it there since. */
	if (lift->added && !entry->was_there && !is_held)
		return false;
	return may_be_loaded ||
		   (entry->author == AUTHOR_NONE ? entry->was_there : !binding->from_file);
}
