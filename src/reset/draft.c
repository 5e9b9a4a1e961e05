/*
 * draft.c
 *		Deciding for each materialization that a draft concerns, and previewing a reset.
 *
 * Prepare applies these decisions, Undo explains the blockers among them and preview_reset()
 * shows them, so the three always agree.  Nothing here writes.
 */
#include "postgres.h"

#include "funcapi.h"
#include "utils/tuplestore.h"

#include "reset/reset.h"

static DraftAnalysis *
begin_analysis(void)
{
	return palloc_copy(DraftAnalysis, .context = step_begin(STEP_DRAFT),
					   .seen = name_map_create());
}

static void
add_collection(DraftAnalysis *analysis, CollectionState *collection, StoredJson spec,
			   bool reset)
{
	collection_take_draft(collection, spec, reset);
	if (collection_is_relaxed(collection))
		analysis->collections = lappend(analysis->collections, collection);
}

/* What is wrong with a drafted spec, or NULL.  The agent will refuse the whole draft for it. */
static const char *
check_spec(const StepContext *context, const DraftSpec *drafted, const text *spec)
{
	SpanKind kind = span_kind(span_of_text(spec));

	/* Anyone may write any name into their own draft, and it must reveal nothing. */
	if (!step_may_edit(context, drafted->name))
		return "The draft's user may not edit this name.";
	if (spec == NULL)
		return NULL;
	if (drafted->type == SPEC_MATERIALIZATION)
		return materialization_read_drafted(spec)->problem;
	if (kind != SPAN_OBJECT)
		return psprintf("The model must be an object, but it is %s.", span_kind_name(kind));
	return NULL;
}

/*
 * A quick look, without a lock or a check of rights: is the draft malformed, or does it reset
 * something?  If not, lists its specs and the collections that they read.
 */
bool
draft_stands_out(FlowId draft_id, List **names)
{
	bool stands_out = false;

	foreach_ptr(const DraftSpec, drafted, host_draft_specs(draft_id))
	{
		MemoryContext outer = scratch_begin();
		const text *spec = draft_spec_model(drafted);

		if (spec != NULL && drafted->type == SPEC_MATERIALIZATION)
		{
			const TaskModel *model = materialization_read_drafted(spec);

			stands_out = model->problem != NULL;
			foreach_ptr(Binding, binding, stands_out ? NIL : model->bindings)
			{
				const char *source = binding_collection(binding);
				MemoryContext scratch = MemoryContextSwitchTo(outer);

				*names = lappend(*names, pstrdup(source));
				MemoryContextSwitchTo(scratch);
			}
		}
		else if (spec != NULL && drafted->type == SPEC_COLLECTION)
			stands_out = span_kind(span_of_text(spec)) != SPAN_OBJECT ||
						 collection_read(spec)->asks_for_reset;
		scratch_end(outer);
		if (stands_out)
			return true;
		*names = lappend(*names, (void *) drafted->name);
	}
	return false;
}

/* Lock the draft first.  Look at "problem" before visiting the decisions. */
DraftAnalysis *
analyze_draft(const Cause *cause, const char *owner, const char *submitter)
{
	DraftAnalysis *analysis = begin_analysis();
	StepContext *context = analysis->context;
	List *collections = NIL;
	List *names = NIL;

	context->cause = *cause;
	context->users = strcmp(owner, submitter) == 0
						 ? list_make1((void *) owner)
						 : list_make2((void *) owner, (void *) submitter);

	foreach_ptr(DraftSpec, drafted, host_draft_specs(cause->draft_id))
	{
		MemoryContext outer = scratch_begin();
		const text *spec = draft_spec_model(drafted);
		const char *problem =
			drafted->type == SPEC_OTHER ? NULL : check_spec(context, drafted, spec);
		bool is_deleted = spec == NULL;

		analysis->problem = problem ? MemoryContextStrdup(outer, problem) : NULL;
		scratch_end(outer);
		if (analysis->problem != NULL)
		{
			analysis->problem_name = drafted->name;
			return analysis;
		}

		name_map_put(analysis->seen, drafted->name, drafted);
		if (drafted->type == SPEC_MATERIALIZATION && is_deleted)
			context->deleted = lappend(context->deleted, (void *) drafted->name);
		else if (drafted->type == SPEC_MATERIALIZATION)
			analysis->drafted = lappend(analysis->drafted, drafted);
		else if (drafted->type == SPEC_COLLECTION && !is_deleted)
		{
			collections = lappend(collections, drafted);
			names = lappend(names, (void *) drafted->name);
		}
	}

	collections_load_resets(context->collections, names);
	foreach_ptr(const DraftSpec, drafted, collections)
	{
		CollectionState *collection = collection_of(context->collections, drafted->name);

		if (collection_live(collection) != NULL)
			add_collection(analysis, collection, drafted->spec, false);
	}
	return analysis;
}

static void
visit_task(DraftAnalysis *analysis, TaskInput input, DecisionVisitor visit, void *arg)
{
	MemoryContext outer = scratch_begin();
	TaskFacts *task;

	input.live = host_live_spec(input.name, SPEC_MATERIALIZATION);
	task = gather_task(analysis->context, &input);
	if (task->model->problem == NULL)
		visit(&input, task, decide_task(task), arg);
	scratch_end(outer);
}

/*
 * Visits each materialization once: those in the draft, then those that the agent will add to
 * the publication because its user may edit them.
 */
void
visit_decisions(DraftAnalysis *analysis, DecisionVisitor visit, void *arg)
{
	foreach_ptr(const DraftSpec, drafted, analysis->drafted)
		visit_task(analysis, (TaskInput){.name = drafted->name, .drafted = drafted}, visit,
				   arg);

	foreach_ptr(CollectionState, collection, analysis->collections)
	{
		foreach_ptr(char, name, host_readers(collection_live(collection), SPEC_MATERIALIZATION))
		{
			if (name_map_get(analysis->seen, name) != NULL)
				continue;
			name_map_put(analysis->seen, name, name);
			if (step_may_edit(analysis->context, name))
				visit_task(analysis, (TaskInput){.name = name}, visit, arg);
		}
	}
}

/*
 * The preview.
 */

typedef struct Preview
{
	ReturnSetInfo *result;
	bool is_active;
} Preview;

static void
put_row(const Preview *preview, const char *task, const Binding *binding,
		const char *const *texts)
{
	Datum values[7] = {0};
	bool nulls[7] = {task == NULL, binding == NULL};

	values[0] = task ? CStringGetTextDatum(task) : (Datum) 0;
	values[1] = binding ? texts_to_datum(binding_path(binding)) : (Datum) 0;
	for (size_t i = 2; i < lengthof(values); i++)
	{
		nulls[i] = texts[i - 2] == NULL;
		values[i] = nulls[i] ? (Datum) 0 : CStringGetTextDatum(texts[i - 2]);
	}
	tuplestore_putvalues(preview->result->setResult, preview->result->setDesc, values, nulls);
}

/* NULL if the action is not worth showing. */
static const char *
outcome_of(const Action *action)
{
	static const char *const outcomes[RULES] = {
		[RULE_WILL_KEEP] = "kept",			[RULE_KEEP_PROJECTION] = "kept",
		[RULE_ABORT_ACCEPTED] = "accepted", [RULE_MAY_DISABLE] = "disables",
		[RULE_UNKNOWN] = "unknown",			[RULE_TOO_MANY] = "unknown"};

	if (action->rule == RULE_LIFT_FROM_DRAFT)
		return action->entry->entry.kind == ENTRY_REQUIRE ? "held" : "kept";
	return action->effects & DO_BLOCK ? "blocks" : outcomes[action->rule];
}

static void
preview_actions(const TaskInput *input, const TaskFacts *task, const List *actions, void *arg)
{
	const Preview *preview = arg;
	bool is_enforced =
		preview->is_active && state_mode(RULE_RESETS, task->name) == MODE_ENFORCE;

	foreach_ptr(const Action, action, actions)
	{
		const BindingFacts *b = action->binding;
		const Entry *entry = action->entry ? &action->entry->entry : NULL;
		const char *detail;

		if (outcome_of(action) == NULL || (b != NULL && !b->is_reset))
			continue;
		detail = action->rule == RULE_LIFT_FROM_DRAFT
					 ? "The entry is lifted, and goes back with its field."
					 : action_sentence(task, action);
		if (!is_enforced)
			detail = psprintf("Only in mode enforce, which does not apply now: %s", detail);

		put_row(preview, task->collection ? NULL : task->name,
				b && !task->collection ? b->binding : NULL,
				(const char *[]){b ? binding_collection(b->binding) : NULL,
								 entry ? entry_kind_name(entry->kind) : NULL,
								 entry ? entry->field : NULL, outcome_of(action), detail});
	}
}

/* Nothing can be lifted from a shuffle key, so the agent refuses the reset. */
static void
preview_shuffle_keys(const Preview *preview, CollectionState *collection)
{
	const char *detail = "The derivation shuffles by a location that the reset removes. "
						 "Declare it in the collection's schema.";

	foreach_ptr(const char, name, host_readers(collection_live(collection), SPEC_COLLECTION))
	{
		LiveSpec *derivation = host_live_spec(name, SPEC_COLLECTION);
		const CollectionModel *model =
			collection_read(derivation ? stored_json(derivation->spec) : NULL);

		foreach_ptr(const char, pointer, collection_shuffle_keys(model, collection->name))
		{
			Entry key = {.kind = ENTRY_REQUIRE, .field = *pointer ? pointer + 1 : pointer};
			const char *doubt;

			if (collection_presence(collection, &key, &doubt) == FIELD_MISSING)
				put_row(
					preview, name, NULL,
					(const char *[]){collection->name, "shuffle", key.field, "blocks", detail});
		}
	}
}

/* A capture stands for the collections that it writes, as in the dashboard's reset. */
static List *
collections_named(CollectionStates *states, const char *name)
{
	const LiveSpec *capture;

	if (collection_live(collection_of(states, name)) != NULL)
		return list_make1((void *) name);
	if ((capture = host_live_spec(name, SPEC_CAPTURE)) == NULL)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_OBJECT),
						errmsg("collection or capture \"%s\" does not exist", name)));
	return capture->writes_to ? texts_from_datum(capture->writes_to) : NIL;
}

/* As for a draft that only resets these collections, by a user who may edit everything. */
ENTRY_POINT(preview_reset)
{
	List *names = texts_from_datum(required_argument(fcinfo, 0, "collections"));
	Preview preview = {(ReturnSetInfo *) fcinfo->resultinfo, state_is_active()};
	DraftAnalysis *analysis = begin_analysis();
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
			CollectionState *collection = collection_of(context->collections, written);

			if (!collection->is_reset && collection_live(collection) != NULL)
				add_collection(analysis, collection, collection_live(collection)->spec, true);
		}
	}

	foreach_ptr(CollectionState, collection, analysis->collections)
	{
		MemoryContext outer = scratch_begin();
		const TaskFacts *projections = gather_projections(context, collection, NULL);

		preview_actions(NULL, projections, decide_projections(projections), &preview);
		preview_shuffle_keys(&preview, collection);
		scratch_end(outer);
	}
	visit_decisions(analysis, preview_actions, &preview);
	return (Datum) 0;
}
