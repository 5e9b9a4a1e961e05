/*
 * versions.c
 *		The other versions of a model that Settle compares it with: the one that was
 *		submitted, the one from before the transaction, and the one its submitter could see.
 */
#include "postgres.h"

#include "rules/holds/settling.h"

/* The model of a history row.  It has no bindings if there is no row. */
Task *
history_model(HistoryRow *row)
{
	return task_read(TASK_MATERIALIZATION, row ? stored_json(&row->spec) : NULL);
}

static Task *
read_submitted(Settling *settling)
{
	const FlowPublication *publication = settling->scene->publication;
	DraftSpec *drafted;
	const text *spec;
	const DraftEdit *edit;

	if (publication == NULL || settling->write == NULL ||
		(drafted = host_draft_spec(publication->draft_id, settling->name)) == NULL ||
		(spec = stored_json(&drafted->spec)) == NULL)
		return NULL;

	/* A copy that Prepare added becomes the user's when they edit it. */
	edit = ledger_edit(publication->draft_id, settling->name);
	if (edit != NULL && edit->added && strcmp(digest_of(spec), edit->digest) == 0)
		return NULL;
	settling->drafted = drafted;
	return task_read(TASK_MATERIALIZATION, spec);
}

/* The model that the user put in the draft that is being committed, or NULL. */
Task *
settling_submitted(Settling *settling)
{
	if (!settling->knows_submitted)
	{
		settling->submitted = read_submitted(settling);
		settling->knows_submitted = true;
	}
	return settling->submitted;
}

/*
 * Finds a committed binding in an earlier model.  The agent matched it by the path in the
 * draft, which is outdated if the user edited its resource.
 */
static Binding *
find_earlier(Settling *settling, Task *earlier, Binding *binding)
{
	Binding *found = task_find_binding(earlier, binding);

	if (found != NULL)
		return found;
	found = task_follow_binding(settling_submitted(settling), binding);
	return found ? task_find_binding(earlier, found) : NULL;
}

/* The model that this transaction's write replaced.  It has no bindings if the task is new. */
Task *
settling_model_before(Settling *settling)
{
	LiveSpec *before = settling->write->before;

	if (settling->before == NULL)
		settling->before =
			task_read(TASK_MATERIALIZATION, before ? stored_json(&before->spec) : NULL);
	return settling->before;
}

/* What a binding was before this transaction, or NULL if it is new. */
Binding *
settling_binding_before(Settling *settling, Binding *binding)
{
	if (settling->write == NULL)
		return binding;
	if (settling->write->before == NULL)
		return NULL;
	return find_earlier(settling, settling_model_before(settling), binding);
}

/*
 * Could the author of the submitted model see this requirement?  It must have been live when
 * they queued the publication.  The agent loads the draft later still, so the model may be a
 * copy from after a reset; then it has a later time, or expects a later publication.
 */
bool
settling_submitter_saw(Settling *settling, const Holding *holding)
{
	TimestampTz queued_at = settling->scene->publication->created_at;
	const char *field = holding->hold->entry.field;

	if (settling->drafted->updated_at > queued_at &&
		binding_entry(settling_binding_before(settling, holding->binding), ENTRY_REQUIRE,
					  field) == NULL)
		return false;

	if (settling->seen == NULL)
	{
		HistoryRow *row = host_history_as_of(settling->task, queued_at);

		settling->seen =
			history_model(row && row->pub_id >= settling->drafted->expect_pub_id ? row : NULL);
	}
	return binding_entry(find_earlier(settling, settling->seen, holding->binding),
						 ENTRY_REQUIRE, field) != NULL;
}

/* Every "name" in a built spec.  Among them are the journals of the collections it reads. */
static NameMap *
names_in_build(LiveSpec *task)
{
	NameMap *names = name_map_create();
	Span rest = span_of_text(stored_json(&task->built_spec));
	Span string;

	while (span_next_mention(&rest, "name", &string))
	{
		char *name = span_string(string);

		if (name_map_get(names, name) == NULL)
			name_map_put(names, name, name);
		else
			pfree(name);
	}
	return names;
}

/* Ids cannot tell which generation a build had, because it takes its id when it starts. */
static bool
has_present_generation(LiveSpec *task, NameMap **names, const Outlook *collection)
{
	if (collection->live == NULL || collection->live->journals == NULL)
		return false;
	if (*names == NULL)
		*names = names_in_build(task);
	return name_map_get(*names, collection->live->journals) != NULL;
}

/*
 * Was the task built from the collection's present generation?  This reads a built spec, so ask
 * it last.
 */
bool
settling_built_since_reset(Settling *settling, const Outlook *collection)
{
	return has_present_generation(settling->task, &settling->built_names, collection);
}

/* The same for the build that this transaction's write replaced. */
bool
settling_built_since_reset_before(Settling *settling, const Outlook *collection)
{
	return has_present_generation(settling->write->before, &settling->built_names_before,
								  collection);
}
