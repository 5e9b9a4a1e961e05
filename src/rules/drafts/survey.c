/*
 * survey.c
 *		Finding what a draft will do to the entries of the materializations that it touches.
 *
 * Prepare acts on the findings, Undo explains the blockers among them and preview_reset() shows
 * them, so the three always agree.  Nothing here writes.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "rules/common/scratch.h"
#include "rules/drafts/survey.h"

/* What is known of one reader as it is published now. */
typedef struct Published
{
	Task *model;
	NameMap *holds; /* by entry_key() in that model */
} Published;

static Survey *
create_survey(void)
{
	Survey *survey = palloc0(sizeof(Survey));

	survey->outlooks = outlooks_create();
	survey->seen = name_map_create();
	survey->settled = name_map_create();
	return survey;
}

/* What is copied into a draft is shown to its owner, and published by its submitter. */
static bool
may_edit(const Survey *survey, const char *name)
{
	return prefixes_cover(survey->editable[0], name) &&
		   prefixes_cover(survey->editable[1], name);
}

static void
add_collection(Survey *survey, Outlook *outlook, const text *spec, bool reset)
{
	outlook_add_draft(outlook, spec, reset);
	if (outlook_is_relaxed(outlook))
		survey->collections = lappend(survey->collections, outlook);
}

/* Returns what is wrong with the spec, if anything is. */
static const char *
add_drafted_spec(Survey *survey, DraftSpec *drafted)
{
	const text *spec = stored_json(&drafted->spec);
	SpanKind kind = span_kind(span_of_text(spec));

	name_map_put(survey->seen, drafted->name, drafted);
	if (spec == NULL || drafted->type == SPEC_OTHER)
		return NULL;

	/* The agent will refuse the draft, and until then the name must reveal nothing. */
	if (!may_edit(survey, drafted->name))
		return "The draft's user may not edit this name.";

	if (drafted->type == SPEC_MATERIALIZATION)
	{
		Reader *reader = palloc0(sizeof(Reader));

		reader->name = drafted->name;
		reader->in_draft = true;
		reader->model = task_read(TASK_MATERIALIZATION, spec);
		materialization_check_entries(reader->model);
		survey->drafted = lappend(survey->drafted, reader);
		return reader->model->problem;
	}

	if (kind != SPAN_OBJECT)
		return psprintf("The model must be an object, but it is %s.", span_kind_name(kind));
	if (outlook_of(survey->outlooks, drafted->name)->live != NULL)
		add_collection(survey, outlook_of(survey->outlooks, drafted->name), spec, false);
	return NULL;
}

/* Lock the draft first.  Look at "problem" before visiting the readers. */
Survey *
survey_of_draft(FlowId draft_id, const char *owner, const char *submitter)
{
	Survey *survey = create_survey();
	List *specs = host_draft_specs(draft_id);
	ListCell *cell;

	if (specs == NIL)
		return survey;

	survey->editable[0] = host_editable_prefixes(owner);
	survey->editable[1] =
		strcmp(owner, submitter) == 0 ? survey->editable[0] : host_editable_prefixes(submitter);

	foreach(cell, specs)
	{
		DraftSpec *drafted = lfirst(cell);

		if ((survey->problem = add_drafted_spec(survey, drafted)) != NULL)
		{
			survey->problem_name = drafted->name;
			break;
		}
	}
	return survey;
}

/* As for a draft that only resets these collections, by a user who may edit everything. */
Survey *
survey_of_resets(const List *collections)
{
	Survey *survey = create_survey();
	const ListCell *cell;

	survey->editable[0] = survey->editable[1] = list_make1(pstrdup(""));
	foreach(cell, collections)
	{
		Outlook *outlook = outlook_of(survey->outlooks, lfirst(cell));

		if (outlook->live == NULL)
			ereport(ERROR, (errcode(ERRCODE_UNDEFINED_OBJECT),
							errmsg("collection \"%s\" does not exist", outlook->name)));
		if (!outlook->is_reset)
			add_collection(survey, outlook, stored_json(&outlook->live->spec), true);
	}
	return survey;
}

static Published
read_published(Reader *reader)
{
	Published published = {NULL, NULL};
	ListCell *cell;

	reader->live = host_live_spec(reader->name, SPEC_MATERIALIZATION);
	if (reader->live == NULL)
		return published;

	published.model = task_read(TASK_MATERIALIZATION, stored_json(&reader->live->spec));
	foreach(cell, ledger_open_holds(reader->name, NIL))
	{
		Hold *hold = lfirst(cell);
		const Binding *binding = task_find_binding(published.model, hold->binding);

		if (published.holds == NULL)
			published.holds = name_map_create();
		if (binding != NULL)
			name_map_put(published.holds, entry_key(binding, &hold->entry), hold);
	}
	return published;
}

/* One binding of a reader, with all that bears on its entries. */
typedef struct Subject
{
	Binding *binding;
	Binding *live;	  /* NULL if the binding is new */
	bool is_matched;  /* by the agent, which takes a path on both sides */
	Outlook *relaxed; /* its collection, if a requirement may be lifted now */
	bool aborts;	  /* its policy refuses this reset */
} Subject;

static bool
judge_requirement(const Subject *subject, const Hold *hold, Finding *finding)
{
	const Entry *entry = finding->entry;

	if (hold == NULL && binding_entry(subject->live, entry->kind, entry->field) == NULL)
	{
		finding->verdict = VERDICT_REFUSE;
		return entry->kind == ENTRY_REQUIRE && finding->collection->is_reset &&
			   finding->collection->gets_placeholder &&
			   outlook_status(finding->collection, entry->field) == FIELD_ABSENT;
	}

	/*
	 * The policy has put an aborted entry back so that it is refused, short of another reset.
	 */
	if (hold != NULL && hold->state == HOLD_ABORTED && !finding->collection->is_reset)
		return false;

	if (hold == NULL)
		finding->blocker = entry_blocker(finding->collection, entry);
	if (finding->blocker == BLOCKER_NONE && subject->aborts)
		finding->blocker = BLOCKER_ABORT;
	finding->verdict = finding->blocker == BLOCKER_NONE ? VERDICT_LIFT : VERDICT_BLOCK;
	return true;
}

/* The agent drops a pre-existing exclusion from a binding that it matches, or refuses it. */
static bool
judge_exclusion(const Subject *subject, const Hold *hold, Finding *finding)
{
	bool is_live = binding_entry(subject->live, ENTRY_EXCLUDE, finding->entry->field) != NULL;

	finding->verdict = is_live && subject->is_matched ? VERDICT_KEEP : VERDICT_LIFT;
	return hold != NULL || (is_live && outlook_model(finding->collection)->uses_inference);
}

/* Is there a reason, short of a hold, to look at the entry's collection? */
static bool
may_be_missing(Survey *survey, const Subject *subject, const Entry *entry)
{
	const char *collection;

	if (subject->relaxed != NULL)
		return outlook_involves_inference(subject->relaxed);
	if (subject->live == NULL)
		return false;
	if (entry->kind == ENTRY_EXCLUDE)
		return !subject->is_matched;

	/*
	 * A reset lasts until its first real schema.  Meanwhile a user may clear the blocker that
	 * kept Settle from lifting an entry, or enable a binding that was disabled over the reset.
	 */
	collection = binding_collection(subject->binding);
	if (name_map_get(survey->settled, collection) != NULL)
		return false;
	if (ledger_awaits_schema(collection))
		return true;
	name_map_put(survey->settled,
				 MemoryContextStrdup(GetMemoryChunkContext(survey), collection), survey);
	return false;
}

/* Fills in the finding for an entry, and says whether there is anything to report. */
static bool
judge_entry(Survey *survey, const Subject *subject, const Hold *hold, Finding *finding)
{
	const Entry *entry = finding->entry;

	if (hold == NULL && !may_be_missing(survey, subject, entry))
		return false;

	finding->collection = outlook_of(survey->outlooks, binding_collection(subject->binding));
	if (finding->collection->live == NULL || outlook_satisfies(finding->collection, entry))
		return false;
	if (finding->collection->doubt != NULL)
	{
		finding->verdict = VERDICT_UNKNOWN;
		finding->doubt = psprintf("The fields of collection %s cannot be predicted: %s",
								  finding->collection->name, finding->collection->doubt);
		return true;
	}
	if (entry->kind == ENTRY_EXCLUDE)
		return judge_exclusion(subject, hold, finding);
	return judge_requirement(subject, hold, finding);
}

/*
 * The open hold of an entry's field.  A user may exclude a held field, or require a kept one.
 */
static const Hold *
find_hold(const Published *published, const Subject *subject, const Entry *entry)
{
	Entry opposite = entry_opposite(entry);
	const Hold *hold;

	if (published->holds == NULL || subject->live == NULL || entry->kind == ENTRY_GROUP_BY ||
		binding_contradicts(subject->binding, entry))
		return NULL;
	hold = name_map_get(published->holds, entry_key(subject->live, entry));
	return hold ? hold : name_map_get(published->holds, entry_key(subject->live, &opposite));
}

static void
add_finding(Reader *reader, Finding finding)
{
	reader->findings =
		lappend(reader->findings, memcpy(palloc(sizeof(Finding)), &finding, sizeof(Finding)));
}

static void
survey_binding(Survey *survey, Reader *reader, const Published *published, Binding *binding)
{
	Subject subject = {.binding = binding,
					   .live = task_find_binding(published->model, binding),
					   .relaxed = outlook_if_relaxed(survey->outlooks, binding)};
	bool abort_is_named = false;
	ListCell *cell;

	subject.is_matched =
		subject.live != NULL && binding_has_path(subject.live) && binding_has_path(binding);
	subject.aborts = subject.relaxed != NULL && subject.relaxed->is_reset &&
					 subject.live != NULL &&
					 binding_policy(reader->model, binding) == POLICY_ABORT &&
					 binding->backfill <= subject.live->backfill;

	foreach(cell, binding_entries(binding))
	{
		const Entry *entry = lfirst(cell);
		const Hold *hold = find_hold(published, &subject, entry);
		Finding finding = {.binding = binding, .entry = entry, .has_hold = hold != NULL};

		if (judge_entry(survey, &subject, hold, &finding))
		{
			add_finding(reader, finding);
			abort_is_named |= finding.blocker == BLOCKER_ABORT;
		}
	}

	if (subject.aborts && !abort_is_named && subject.is_matched)
		add_finding(reader, (Finding){.verdict = VERDICT_BLOCK,
									  .blocker = BLOCKER_ABORT,
									  .binding = binding,
									  .collection = subject.relaxed});
}

static void
survey_reader(Survey *survey, Reader reader, ReaderVisitor visit, void *arg)
{
	MemoryContext outer = scratch_begin();
	Published published = read_published(&reader);
	size_t room = 0;
	ListCell *cell;

	if (!reader.in_draft)
		reader.model = published.model;

	foreach(cell, reader.model ? reader.model->bindings : NIL)
	{
		Binding *binding = lfirst(cell);
		Outlook *relaxed = outlook_if_relaxed(survey->outlooks, binding);

		if (!binding_runs(reader.model, binding))
			continue;
		if (relaxed != NULL && !binding_fits_in_holds(binding, &room))
		{
			reader.findings = NIL;
			add_finding(&reader, (Finding){.verdict = VERDICT_UNKNOWN,
										   .binding = binding,
										   .collection = relaxed,
										   .doubt = TOO_MANY_HOLDS});
			break;
		}
		survey_binding(survey, &reader, &published, binding);
	}
	if (reader.findings != NIL)
	{
		reader.mode = ledger_mode(RULE_RESETS, reader.name);
		visit(&reader, arg);
	}
	scratch_end(outer);
}

/*
 * Visits, once, each reader that has findings: those in the draft, then those that the agent
 * will add to the publication because its user may edit them.
 */
void
survey_readers(Survey *survey, ReaderVisitor visit, void *arg)
{
	ListCell *cell;
	ListCell *name;

	foreach(cell, survey->drafted)
		survey_reader(survey, *(Reader *) lfirst(cell), visit, arg);

	foreach(cell, survey->collections)
	{
		foreach(name, host_readers(((Outlook *) lfirst(cell))->live))
		{
			if (name_map_get(survey->seen, lfirst(name)) != NULL ||
				!may_edit(survey, lfirst(name)))
				continue;
			name_map_put(survey->seen, lfirst(name), survey);
			survey_reader(survey, (Reader){.name = lfirst(name)}, visit, arg);
		}
	}
}
