/*
 * prepare.c
 *		Prepare: lifts from a submitted draft the entries that would get its resets refused.
 *
 * The agent validates in memory, before it writes anything, so the draft is the only place
 * where a reset can be helped along.  A lift is only a record until its publication commits:
 * Settle then turns it into a hold, and after any other ending Undo takes it back.
 */
#include "postgres.h"

#include "model/revision.h"
#include "rules/common/amend.h"
#include "rules/common/attempt.h"
#include "rules/drafts/survey.h"
#include "rules/rules.h"
#include "rules/undo.h"

typedef struct Preparation
{
	const Row *row;				  /* of the publication; NULL for prepare_draft() */
	FlowPublication *publication; /* read from it */
	Cause cause;
	MemoryContext context;
	bool knows_use;
	DraftUse use; /* by other publications */
	const char *refusal;
} Preparation;

static const DraftUse *
other_use(Preparation *preparation)
{
	if (!preparation->knows_use)
	{
		MemoryContext caller = MemoryContextSwitchTo(preparation->context);

		preparation->use =
			draft_use(preparation->cause.draft_id, preparation->cause.publication_id);
		preparation->knows_use = true;
		MemoryContextSwitchTo(caller);
	}
	return &preparation->use;
}

static bool
is_sealed(Preparation *preparation)
{
	return (preparation->publication != NULL && preparation->publication->sealed) ||
		   other_use(preparation)->queued_sealed;
}

static void
log_finding(const Preparation *preparation, const Reader *reader, const Finding *finding,
			const char *action, const char *detail)
{
	const Entry *entry = finding->entry;

	ledger_log(&preparation->cause,
			   (Event){.name = reader->name,
					   .action = action,
					   .detail = detail,
					   .collection = finding->collection->name,
					   .field = entry ? entry->field : NULL,
					   .value = entry ? span_to_cstring(entry->config) : NULL,
					   .observed = reader->mode == MODE_OBSERVE && !finding->has_hold});
}

static void
decline(const Preparation *preparation, const char *name, const char *reason)
{
	ledger_log(
		&preparation->cause,
		(Event){.name = name,
				.action = "declined",
				.detail = psprintf("The draft is left for the agent to answer. %s", reason)});
}

/* The dashboard shows this without a detail or a hint. */
static char *
describe_refusal(const Reader *reader, const Finding *finding)
{
	const char *collection = finding->collection->name;

	return psprintf(
		"required projection %s does not exist in collection %s: this draft resets %s, "
		"which forgets its inferred fields, and binding \"%s\" of materialization %s "
		"did not require that field before. Check its name, or require it "
		"once the reset is published and the field is back.",
		finding->entry->field, collection, collection, binding_label(finding->binding),
		reader->name);
}

static void
log_lift(const Preparation *preparation, const Reader *reader, const Finding *finding)
{
	log_finding(
		preparation, reader, finding, "lifted",
		psprintf(
			"The \"%s\" entry for field \"%s\" of binding \"%s\" is lifted from the draft, "
			"because collection %s will lack that field. "
			"It is held if the draft is published, and goes back into the draft if not.",
			entry_kind_name(finding->entry->kind), finding->entry->field,
			binding_label(finding->binding), finding->collection->name));
}

/* Writes the reader into the draft without these entries, and remembers them. */
static void
lift_entries(Preparation *preparation, Reader *reader, const List *findings)
{
	FlowId draft_id = preparation->cause.draft_id;
	Revision *revision = revision_begin(reader->model);
	DraftEdit edit = {.materialization = reader->name,
					  .added = !reader->in_draft,
					  .requested = preparation->row == NULL};
	const text *spec;
	const ListCell *cell;

	foreach(cell, findings)
		revision_lift(revision, ((Finding *) lfirst(cell))->binding,
					  ((Finding *) lfirst(cell))->entry);
	spec = revision_finish(revision, &edit.cuts);

	if (reader->in_draft)
		host_set_draft_spec(draft_id, reader->name, spec);
	else if (!host_add_draft_spec(
				 draft_id, reader->live, spec,
				 SIGNATURE
				 "added so that the reset of a collection that it reads can be published"))
	{
		decline(preparation, reader->name, "Its user has added this name to it meanwhile.");
		return;
	}

	edit.digest = digest_of(spec);
	ledger_add_edit(draft_id, &edit);
	foreach(cell, findings)
	{
		const Finding *finding = lfirst(cell);

		ledger_add_lift(draft_id, &edit, finding->binding, finding->entry);
		log_lift(preparation, reader, finding);
	}
}

/* Logs a finding that leads to no edit. */
static void
report_finding(const Preparation *preparation, const Reader *reader, const Finding *finding)
{
	switch (finding->verdict)
	{
		case VERDICT_LIFT:
			log_lift(preparation, reader, finding);
			break;
		case VERDICT_REFUSE:
			log_finding(preparation, reader, finding, "refused",
						describe_refusal(reader, finding));
			break;
		case VERDICT_BLOCK:
			log_finding(preparation, reader, finding, "blocked",
						describe_blocker(finding->blocker, finding->binding, finding->entry));
			break;
		case VERDICT_UNKNOWN:
			log_finding(
				preparation, reader, finding, "declined",
				psprintf("The entry is left for the agent to answer. %s", finding->doubt));
			break;
		case VERDICT_KEEP:
			break;
	}
}

static void
prepare_reader(Reader *reader, void *arg)
{
	Preparation *preparation = arg;
	const Finding *refused = NULL;
	List *lifts = NIL;
	ListCell *cell;

	if (preparation->refusal != NULL)
		return;

	foreach(cell, reader->findings)
	{
		Finding *finding = lfirst(cell);

		if (finding->verdict == VERDICT_LIFT && finding_is_enforced(reader, finding))
			lifts = lappend(lifts, finding);
		else if (finding->verdict == VERDICT_REFUSE && finding_is_enforced(reader, finding))
			refused = refused ? refused : finding;
		else if (reader->mode != MODE_OFF || finding->has_hold)
			report_finding(preparation, reader, finding);
	}

	if (lifts == NIL && refused == NULL)
		return;
	if (is_sealed(preparation))
		decline(preparation, reader->name,
				"It is sealed. Its submitter can call "
				"flowrules.prepare_draft() before sealing it.");
	else if (refused != NULL)
		preparation->refusal =
			MemoryContextStrdup(preparation->context, describe_refusal(reader, refused));
	else
		lift_entries(preparation, reader, lifts);
}

static void
prepare_locked_draft(Preparation *preparation, const char *owner)
{
	FlowId draft_id = preparation->cause.draft_id;
	Survey *survey;

	if (ledger_lifted_tasks(draft_id) != NIL && !is_sealed(preparation))
	{
		undo_edits(&preparation->cause, true);
		if (!other_use(preparation)->queued && other_use(preparation)->committed == NULL)
			ledger_drop_taken_back(draft_id);
	}

	survey = survey_of_draft(
		draft_id, owner, preparation->publication ? preparation->publication->user_id : owner);
	if (survey->problem != NULL)
		decline(preparation, survey->problem_name, survey->problem);
	else
		survey_readers(survey, prepare_reader, preparation);
}

static void
prepare_step(void *arg)
{
	Preparation *preparation = arg;
	const char *owner;

	if (ledger_is_paused())
		return;

	preparation->publication = host_read_publication(preparation->row);
	preparation->cause = publication_cause(preparation->publication);

	/* Sweep's own draft has its entries back on purpose. */
	if (ledger_is_disabling(preparation->cause.draft_id, NULL))
		return;

	owner = lock_draft(preparation->cause.draft_id, WAIT);
	if (owner != NULL)
		prepare_locked_draft(preparation, owner);
}

static void
raise_refusal(const Preparation *preparation)
{
	if (preparation->refusal != NULL)
		ereport(ERROR, (errcode(ERRCODE_CHECK_VIOLATION), errmsg("%s", preparation->refusal)));
}

/* For a publication that has just been queued. */
void
prepare_publication(const Row *publication)
{
	Preparation preparation = {.row = publication, .context = CurrentMemoryContext};

	if (attempt_or_step_aside("Prepare", prepare_step, &preparation, NULL, &preparation.cause))
		raise_refusal(&preparation);
}

/* For a draft that is about to be sealed.  The caller asked, so it gets any error. */
void
prepare_draft(FlowId draft_id)
{
	Preparation preparation = {.cause.draft_id = draft_id, .context = CurrentMemoryContext};
	const char *owner = lock_draft(draft_id, WAIT);

	if (owner == NULL)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_OBJECT),
						errmsg("draft %s does not exist", flow_id_to_text(draft_id))));

	/* A lift that no Settle turns into a hold would be lost. */
	if (!ledger_is_active())
		ereport(NOTICE,
				(errmsg("flowrules is paused or detached, so the draft is left as it is")));
	else if (!ledger_is_disabling(draft_id, NULL))
		prepare_locked_draft(&preparation, owner);
	raise_refusal(&preparation);
}
