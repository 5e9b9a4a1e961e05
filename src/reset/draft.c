/*
 * draft.c
 *		Deciding for each materialization that a draft concerns.  Nothing here writes.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "db/probe.h"
#include "reset/draft.h"
#include "reset/gather.h"
#include "reset/owed.h"

/*
 * The quick look.
 */

/* Has the collection been reset, or has a reader a hold on it? */
static bool
is_known_collection(const char *name)
{
	return state_has_record(OF_COLLECTION_RESET, arg_text(name)) ||
		   state_has_record(OF_COLLECTION_OPEN_HOLDS, arg_text(name));
}

/* Has the task holds, or something to catch up with? */
static bool
is_known_task(const char *name)
{
	return state_has_record(OF_SPEC_HOLDS, arg_text(name)) ||
		   state_has_record(OF_SPEC_BEHIND, arg_text(name));
}

/* The parent of an excluded nested field may have to be excluded too, even without a reset. */
static bool
excludes_nested_field(const Binding *binding)
{
	foreach_item(item, binding_entry_list(binding, ENTRY_EXCLUDE))
	{
		if (strchr(span_string(item.value), '/') != NULL)
			return true;
	}
	return false;
}

/*
 * Could the agent refuse an exclusion that the live task has, though there has been no reset?  The
 * draft may take the field out of the schema.  And without a path the agent finds no live binding,
 * which matters if inference has just pruned the field.
 */
static bool
may_lose_excluded_field(Binding *binding, const NameSet *drafted_collections)
{
	if (span_is_empty(binding_entry_list(binding, ENTRY_EXCLUDE)))
		return false;
	return !binding_has_path(binding) ||
		   name_set_has(drafted_collections, binding_collection(binding));
}

/* A user can tell whether Prepare has run, so a collection that the task may not read is unknown. */
static bool
reads_known_collection(const char *name, const TaskModel *model)
{
	const NameSet *readable = NULL;

	foreach_ptr(Binding, binding, model->bindings)
	{
		CHECK_FOR_INTERRUPTS();
		if (!is_known_collection(binding_collection(binding)))
			continue;
		if (readable == NULL)
			readable = host_readable_prefixes(name);
		if (prefixes_cover(readable, binding_collection(binding)))
			return true;
	}
	return false;
}

/* The spec is NULL for a deletion, which may be half of a rename. */
static DraftKind
kind_of_materialization(const char *name, const text *spec, const NameSet *drafted_collections,
						bool is_known)
{
	const TaskModel *model;

	if (spec == NULL)
		return is_known_task(name) ? DRAFT_KNOWN : DRAFT_UNCONCERNED;

	model = materialization_read_drafted(spec);
	if (model->problem != NULL)
		return DRAFT_NOTABLE;
	foreach_ptr(const Binding, binding, model->bindings)
	{
		if (binding_has_held(binding) || excludes_nested_field(binding))
			return DRAFT_NOTABLE;
	}

	if (is_known || is_known_task(name))
		return DRAFT_KNOWN;
	foreach_ptr(Binding, binding, model->bindings)
	{
		CHECK_FOR_INTERRUPTS();
		if (may_lose_excluded_field(binding, drafted_collections))
			return DRAFT_KNOWN;
	}
	return reads_known_collection(name, model) ? DRAFT_KNOWN : DRAFT_UNCONCERNED;
}

/* How far one drafted spec concerns flowrules.  "is_known" says that an earlier one does. */
static DraftKind
kind_of_spec(const DraftSpec *drafted, const NameSet *drafted_collections, bool is_known)
{
	const text *spec = draft_spec_model(drafted);

	if (drafted->type == SPEC_MATERIALIZATION)
		return kind_of_materialization(drafted->name, spec, drafted_collections, is_known);
	if (spec == NULL || drafted->type == SPEC_OTHER)
		return DRAFT_UNCONCERNED;
	if (span_kind(span_of_text(spec)) != SPAN_OBJECT || collection_read(spec)->asks_for_reset)
		return DRAFT_NOTABLE;
	return is_known_collection(drafted->name) ? DRAFT_KNOWN : DRAFT_UNCONCERNED;
}

/* How far a draft concerns flowrules.  This takes no lock.  Most drafts need nothing more. */
DraftKind
draft_kind(FlowId draft_id)
{
	const List *specs = host_draft_specs(draft_id);
	NameSet *collections = name_set_create();
	DraftKind result = DRAFT_UNCONCERNED;

	foreach_ptr(const DraftSpec, drafted, specs)
	{
		if (drafted->type == SPEC_COLLECTION)
			(void) name_set_add(collections, drafted->name);
	}
	foreach_ptr(const DraftSpec, drafted, specs)
	{
		MemoryContext outer = scratch_begin();
		DraftKind kind = kind_of_spec(drafted, collections, result == DRAFT_KNOWN);

		scratch_end(outer);
		if (kind == DRAFT_NOTABLE)
			return kind;
		if (kind == DRAFT_KNOWN)
			result = kind;
	}
	if (result == DRAFT_UNCONCERNED && state_knows_draft(draft_id))
		return DRAFT_KNOWN;
	return result;
}

/*
 * The analysis.
 */

/* An analysis without a draft, which is what the preview needs. */
DraftAnalysis *
analysis_begin(void)
{
	return palloc_copy(DraftAnalysis, .context = step_begin(STEP_DRAFT),
					   .seen = name_set_create());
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

/* Is it a live materialization that may be owed something? */
static bool
is_live_and_behind(const DraftSpec *drafted)
{
	if (drafted->type != SPEC_MATERIALIZATION)
		return false;
	return state_has_record(OF_SPEC_BEHIND, arg_text(drafted->name)) &&
		   host_live_type(drafted->name) != NULL;
}

/* Sorts the drafted specs by their type.  Returns the collections, unless there is a problem. */
static List *
read_specs(DraftAnalysis *analysis)
{
	StepContext *context = analysis->context;
	List *collections = NIL;

	foreach_ptr(DraftSpec, drafted, host_draft_specs(context->cause.draft_id))
	{
		MemoryContext outer;
		const char *problem;
		const text *spec;

		if (drafted->type == SPEC_OTHER)
			continue;

		outer = scratch_begin();
		spec = draft_spec_model(drafted);
		problem = check_spec(context, drafted, spec);
		analysis->problem = problem ? MemoryContextStrdup(outer, problem) : NULL;
		scratch_end(outer);
		if (analysis->problem != NULL)
		{
			analysis->problem_name = drafted->name;
			return NIL;
		}

		(void) name_set_add(analysis->seen, drafted->name);
		if (is_live_and_behind(drafted))
			owed_remember_task(context, drafted->name);
		if (spec == NULL)
			continue;

		if (drafted->type == SPEC_MATERIALIZATION)
			analysis->drafted = lappend(analysis->drafted, drafted);
		else
			collections = lappend(collections, drafted);
	}
	return collections;
}

/* Reads a draft, which must be locked.  Look at "problem" before visiting the decisions. */
DraftAnalysis *
analyze_draft(const Cause *cause, const char *owner, const char *submitter)
{
	DraftAnalysis *analysis = analysis_begin();
	StepContext *context = analysis->context;
	List *collections;
	List *names = NIL;

	context->cause = *cause;
	context->draft_was_edited = state_knows_draft(cause->draft_id);
	context->users = list_make1(rights_of_user(owner));
	if (strcmp(owner, submitter) != 0)
		context->users = lappend(context->users, rights_of_user(submitter));

	collections = read_specs(analysis);
	foreach_ptr(const DraftSpec, drafted, collections)
		names = lappend(names, (void *) drafted->name);
	collections_load_resets(context->collections, names);

	foreach_ptr(const DraftSpec, drafted, collections)
	{
		Collection *collection = collection_of(context->collections, drafted->name);

		collection_take_draft(collection, drafted->spec, false);
		analysis->collections = lappend(analysis->collections, collection);
	}
	return analysis;
}

/* Gathers and decides for one task, and hands the actions to the visitor. */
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

/* Can the collection's new model take a field from a reader, or bring one back? */
static bool
matters_to_readers(Collection *collection)
{
	if (collection_live(collection) == NULL)
		return false;
	return collection->is_reset || is_known_collection(collection->name);
}

/* The readers that the agent will add to the publication, because its user may edit them. */
static List *
find_readers(DraftAnalysis *analysis)
{
	List *readers = NIL;

	foreach_ptr(Collection, collection, analysis->collections)
	{
		if (!matters_to_readers(collection))
			continue;
		foreach_ptr(char, name, host_readers(collection_live(collection), SPEC_MATERIALIZATION))
		{
			if (step_may_edit(analysis->context, name) && name_set_add(analysis->seen, name))
				readers = lappend(readers, name);
		}
	}
	return readers;
}

/* Visits each materialization of the publication once: those in the draft, then the readers. */
void
visit_decisions(DraftAnalysis *analysis, DecisionVisitor visit, void *arg)
{
	List *readers = find_readers(analysis);

	/* A reader that is owed something joins the draft, so a drafted copy of it shares that. */
	foreach_ptr(const char, name, readers)
		owed_remember_task(analysis->context, name);

	foreach_ptr(const DraftSpec, drafted, analysis->drafted)
		visit_task(analysis, (TaskInput){.name = drafted->name, .drafted = drafted}, visit,
				   arg);
	foreach_ptr(const char, name, readers)
		visit_task(analysis, (TaskInput){.name = name}, visit, arg);
}
