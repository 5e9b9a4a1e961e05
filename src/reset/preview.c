/*
 * preview.c
 *		preview_reset(): what Prepare would decide for a draft that only resets some collections.
 */
#include "postgres.h"

#include "funcapi.h"
#include "utils/tuplestore.h"

#include "reset/draft.h"
#include "reset/messages.h"
#include "reset/renames.h"

typedef struct Preview
{
	ReturnSetInfo *result;
	bool is_active;
} Preview;

/* The columns of the result.  Any but the last two may be NULL. */
typedef struct PreviewRow
{
	const char *materialization;
	const Binding *binding;
	const char *collection;
	const char *kind;
	const char *field;
	const char *outcome;
	const char *detail;
} PreviewRow;

static void
put_row(const Preview *preview, PreviewRow row)
{
	Arg path = row.binding ? arg_texts(binding_path(row.binding)) : arg_text(NULL);
	Arg columns[] = {arg_text(row.materialization), path,
					 arg_text(row.collection),		arg_text(row.kind),
					 arg_text(row.field),			arg_text(row.outcome),
					 arg_text(row.detail)};
	Datum values[lengthof(columns)];
	bool nulls[lengthof(columns)];

	for (size_t i = 0; i < lengthof(columns); i++)
	{
		values[i] = columns[i].value;
		nulls[i] = columns[i].isnull;
	}
	tuplestore_putvalues(preview->result->setResult, preview->result->setDesc, values, nulls);
}

/* The value of the column "outcome", or NULL if the action is not worth showing. */
static const char *
outcome_of(const Action *action)
{
	static const char *const outcomes[REASONS] = {
		[REASON_WILL_KEEP] = "kept",		  [REASON_RENAME_KEPT] = "kept",
		[REASON_ABORT_ACCEPTED] = "accepted", [REASON_MAY_DISABLE] = "disables",
		[REASON_UNPREDICTABLE] = "unknown",	  [REASON_TOO_LARGE] = "unknown",
		[REASON_NO_ROOM] = "blocks"};

	if (action->reason == REASON_LIFTED)
		return action->entry->entry.kind == ENTRY_REQUIRE ? "held" : "kept";
	return action->effects & DO_BLOCK ? "blocks" : outcomes[action->reason];
}

/* Adds the row for an action, if it is about the reset and worth showing. */
static void
show_action(const Preview *preview, const TaskFacts *task, const Action *action,
			bool is_enforced)
{
	const BindingFacts *b = action->binding;
	PreviewRow row = {.outcome = outcome_of(action)};

	if (row.outcome == NULL || (b != NULL && !b->is_reset))
		return;

	/* The facts of a collection's projections have no model. */
	if (task->model != NULL)
	{
		row.materialization = task->name;
		row.binding = b ? b->binding : NULL;
	}
	if (b != NULL)
		row.collection = binding_collection(b->binding);
	if (action->entry != NULL)
	{
		row.kind = entry_kind_name(action->entry->entry.kind);
		row.field = action->entry->entry.field;
	}
	else if (action->reason == REASON_NULL_KEY_BLOCKS)
	{
		row.kind = "key";
		row.field = b->nullable_key;
	}

	if (action->reason == REASON_LIFTED)
		row.detail = "The entry waits under resource._meta.held, and goes back with its field.";
	else
		row.detail = action_sentence(task, action);
	if (!is_enforced)
		row.detail = psprintf("Only in mode enforce, which does not apply now: %s", row.detail);
	put_row(preview, row);
}

/* Adds the rows for one task, or for one collection's projections. */
static void
show_actions(const TaskInput *input, const TaskFacts *task, const List *actions, void *arg)
{
	const Preview *preview = arg;
	bool is_enforced =
		preview->is_active && state_mode(RULE_RESETS, task->name) == MODE_ENFORCE;

	foreach_ptr(const Action, action, actions)
		show_action(preview, task, action, is_enforced);
}

/* Nothing can be lifted from a shuffle key, so the agent refuses the reset. */
static void
show_shuffle_keys(const Preview *preview, Collection *collection)
{
	foreach_ptr(const char, name, host_readers(collection_live(collection), SPEC_COLLECTION))
	{
		LiveSpec *derivation = host_live_spec(name, SPEC_COLLECTION);
		const CollectionModel *model =
			collection_read(derivation ? stored_json(derivation->spec) : NULL);

		foreach_ptr(const char, pointer, collection_shuffle_keys(model, collection->name))
		{
			Entry key = {.kind = ENTRY_REQUIRE, .field = *pointer ? pointer + 1 : pointer};

			if (collection_presence(collection, &key) == FIELD_MISSING)
				put_row(preview,
						(PreviewRow){
							name, NULL, collection->name, "shuffle", key.field, "blocks",
							"The derivation shuffles by a location that the reset removes. "
							"Declare it in the collection's schema."});
		}
	}
}

/* A capture stands for the collections that it writes, as in the dashboard's reset. */
static List *
collections_named(Collections *collections, const char *name)
{
	const LiveSpec *capture;

	if (collection_live(collection_of(collections, name)) != NULL)
		return list_make1((void *) name);

	capture = host_live_spec(name, SPEC_CAPTURE);
	if (capture == NULL)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_OBJECT),
						errmsg("collection or capture \"%s\" does not exist", name)));
	return capture->writes_to ? texts_from_datum(capture->writes_to) : NIL;
}

/* As for a user who may edit everything. */
ENTRY_POINT(preview_reset)
{
	List *names = texts_from_datum(required_argument(fcinfo, 0, "collections"));
	Preview preview = {(ReturnSetInfo *) fcinfo->resultinfo, state_is_active()};
	DraftAnalysis *analysis = analysis_begin();
	StepContext *context = analysis->context;

	if (list_member_ptr(names, NULL))
		ereport(ERROR, (errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
						errmsg("collections must not contain null")));

	InitMaterializedSRF(fcinfo, 0);
	context->as_enforced = true;
	foreach_ptr(const char, name, names)
	{
		foreach_ptr(const char, written, collections_named(context->collections, name))
		{
			Collection *collection = collection_of(context->collections, written);

			if (collection->is_reset || collection_live(collection) == NULL)
				continue;
			collection_take_draft(collection, collection_live(collection)->spec, true);
			analysis->collections = lappend(analysis->collections, collection);
		}
	}

	foreach_ptr(Collection, collection, analysis->collections)
	{
		MemoryContext outer = scratch_begin();
		TaskFacts *renames = gather_renames(context, collection, NULL, NULL);

		show_actions(NULL, renames, decide_renames(renames), &preview);
		show_shuffle_keys(&preview, collection);
		scratch_end(outer);
	}
	visit_decisions(analysis, show_actions, &preview);
	return (Datum) 0;
}
