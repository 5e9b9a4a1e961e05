/*
 * versions.c
 *		The models of a task that a step compares, who stands behind the new one, and which
 *		binding is which.
 */
#include "postgres.h"

#include "model/binding.h"
#include "reset/step.h"
#include "reset/versions.h"

/* A task that is not live has a model without bindings. */
static TaskModel *
model_of(const LiveSpec *live)
{
	if (live == NULL)
		return palloc_copy(TaskModel, .kind = TASK_MATERIALIZATION);
	return stored_materialization(live->spec);
}

/* What Prepare has noted of the task in this draft, or NULL. */
static const DraftEdit *
find_edit(const StepContext *context, const char *name)
{
	if (!context->draft_was_edited)
		return NULL;
	return first_or_null(state_edits(context->cause.draft_id, name));
}

/* Is the drafted text just as Prepare left it?  Not if the edit or the text is NULL. */
bool
edit_is_current(const DraftEdit *edit, const text *drafted)
{
	if (edit == NULL || drafted == NULL)
		return false;
	return strcmp(edit->digest, digest_of(span_of_text(drafted))) == 0;
}

/* Is the drafted text a copy of the live spec that Prepare has added, and nobody has edited? */
bool
edit_is_current_copy(const DraftEdit *edit, const text *drafted)
{
	return edit != NULL && edit->added && edit_is_current(edit, drafted);
}

/* A prepared model with its user's own bindings, which are as many and in the same order. */
const text *
spec_as_written(const TaskModel *prepared, const DraftEdit *edit)
{
	Splicer *splicer = splicer_begin(prepared->spec);

	splice_replace(splicer, prepared->binding_array, span_of_text(stored_json(edit->written)));
	return splicer_finish(splicer);
}

/* Notes that a user stands behind the model, and what Prepare has done to it, if anything. */
static void
take_drafted(Versions *versions, const DraftSpec *row, TaskModel *drafted,
			 const DraftEdit *edit)
{
	versions->author = AUTHOR_USER;
	versions->drafted = drafted;
	versions->has_expect_pub_id = row->is_checked;
	versions->written = drafted;
	if (!edit_is_current(edit, drafted->spec))
		return;

	versions->is_prepared = true;
	versions->notes = edit->notes;
	if (edit->written.datum)
		versions->written = task_read(TASK_MATERIALIZATION, spec_as_written(drafted, edit));
}

/* Has Prepare seen a user's own model of the task, which this publication may have built? */
static bool
was_drafted(const Versions *versions, const DraftEdit *edit)
{
	if (versions->submitted != NULL)
		return true;
	return edit != NULL && !edit->added;
}

/*
 * Has the spec been amended since the agent read it?  Whoever stands behind the write cannot have
 * seen that.  The draft's row may be NULL; its expect_pub_id tells even if the agent's clock is ahead.
 */
bool
write_is_outdated(const Write *write, const DraftSpec *row)
{
	if (write_overtakes_amendment(write))
		return true;
	if (row == NULL || !row->is_checked || write->before == NULL)
		return false;
	return row->expect_pub_id != write->before->last_pub_id;
}

/*
 * The agent read the draft when its build began, and the draft may have changed since.  It also
 * adds the readers of a drafted collection.  One that it has to change, as by raising a counter,
 * gets a new last_pub_id although no draft has it.
 */
static void
find_author_of_write(const StepContext *context, const Write *write, Versions *versions)
{
	const DraftSpec *row;
	const DraftEdit *edit;
	const text *spec;
	TaskModel *drafted;
	StoredJson submitted = {0};
	bool is_on_record;

	versions->author = AUTHOR_AGENT;
	if (context->publication == NULL || write_is_touch(write))
	{
		versions->may_be_stale = write->before != NULL && write->before->awaits_rebuild;
		return;
	}

	edit = find_edit(context, write->after->name);
	is_on_record = state_submission(&context->cause, write->after->name, &submitted);
	if (submitted.datum)
		versions->submitted = stored_materialization(submitted);
	versions->author = was_drafted(versions, edit) ? AUTHOR_WITHDRAWN : AUTHOR_UNKNOWN;
	row = host_draft_spec(context->cause.draft_id, write->after->name);
	versions->is_outdated = write_is_outdated(write, row);
	spec = draft_spec_model(row);
	if (spec == NULL)
		return;
	drafted = materialization_read_drafted(spec);
	if (drafted->problem != NULL)
		return;

	/* A later submission may have put a copy of the live spec in the place of a user's model. */
	if (!edit_is_current_copy(edit, spec))
		take_drafted(versions, row, drafted, edit);
	else if (versions->author != AUTHOR_WITHDRAWN)
	{
		versions->author = AUTHOR_AGENT;
		versions->may_be_stale = versions->is_outdated;
		versions->notes = edit->notes;
	}

	/* A user's model may also have taken the place of a copy that Prepare had added. */
	versions->joined_late = row->created_at > context->publication->created_at;
	if (is_on_record && versions->submitted == NULL)
		versions->joined_late = true;
}

/* Prepare and the agent rewrite paths, so only its user's text says what a binding is a copy of. */
static void
match_versions(Versions *versions)
{
	const TaskModel *model = versions->model;
	Binding **drafted_origins;

	versions->tables = task_match_bindings(model, versions->live);
	versions->as_drafted = task_match_bindings(model, versions->drafted);
	versions->as_submitted = task_match_bindings(model, versions->submitted);
	if (versions->drafted == NULL)
	{
		versions->origins = versions->tables;
		return;
	}

	versions->origins = palloc(sizeof(Binding *) * list_length(model->bindings));
	drafted_origins = task_match_copies(versions->written, versions->live);
	for (int i = 0; i < list_length(model->bindings); i++)
	{
		const Binding *drafted = versions->as_drafted[i];

		versions->origins[i] = drafted ? drafted_origins[drafted->index] : versions->tables[i];
	}
}

/* Reads the models that a step compares: for a draft, a commit, or else the live spec alone. */
Versions *
versions_read(const StepContext *context, const TaskInput *input)
{
	Versions *versions = palloc_copy(Versions, .author = AUTHOR_NONE);

	if (input->drafted != NULL)
	{
		versions->model = stored_materialization(input->drafted->spec);
		versions->live = model_of(input->live);
		take_drafted(versions, input->drafted, versions->model,
					 find_edit(context, input->name));
	}
	else if (input->write != NULL)
	{
		versions->model = model_of(input->live);
		versions->live = model_of(input->write->before);
		find_author_of_write(context, input->write, versions);
	}
	else
	{
		versions->model = model_of(input->live);
		versions->live = versions->model;
	}
	match_versions(versions);
	return versions;
}

/* For each binding of an earlier version, by its index, what it has become in the model. */
Binding **
successors_in(const TaskModel *model, const TaskModel *earlier, Binding *const *matches)
{
	Binding **successors = palloc0(sizeof(Binding *) * list_length(earlier->bindings));

	foreach_ptr(Binding, binding, model->bindings)
	{
		if (matches[binding->index] != NULL)
			successors[matches[binding->index]->index] = binding;
	}
	return successors;
}

/* A binding of the model as its user wrote it, or NULL if it is in no draft. */
Binding *
written_binding(const Versions *versions, const Binding *binding)
{
	const Binding *drafted = versions->as_drafted[binding->index];

	return drafted ? list_nth(versions->written->bindings, drafted->index) : NULL;
}
