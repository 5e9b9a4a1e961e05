/*
 * release.c
 *		Giving up holds, at an operator's request or to take flowrules off the host.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "rules/common/scratch.h"
#include "rules/holds/holds.h"
#include "rules/rules.h"
#include "rules/undo.h"
#include "store/conflict.h"

/* Closes the open holds of one field, or of all if it is NULL.  Returns how many there were. */
int
release_holds(const char *materialization, const char *field)
{
	const char *reason = psprintf("role %s released it, and its entry is not put back again",
								  GetUserNameFromId(GetSessionUserId(), false));
	Settling *settling;
	LiveSpec *task;
	List *holds = NIL;
	ListCell *cell;

	if (!host_lock_live_spec(materialization, SPEC_MATERIALIZATION, WAIT, &task))
		report_concurrent_change(materialization);

	foreach(cell, ledger_open_holds(materialization, NIL))
	{
		if (field == NULL || strcmp(field, ((Hold *) lfirst(cell))->entry.field) == 0)
			holds = lappend(holds, lfirst(cell));
	}
	if (task == NULL && holds == NIL)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_OBJECT),
						errmsg("materialization \"%s\" does not exist", materialization)));

	/* The model is not read, so that this works even when it cannot be. */
	settling = settling_begin(scene_create(), materialization, NULL, NULL, holds);
	foreach(cell, settling->holdings)
	{
		Holding *holding = lfirst(cell);

		settling_move(settling, holding, HOLD_RELEASED,
					  psprintf(SAY_LET_GO, subject_of(holding), reason));
	}
	settling_finish(settling);
	return list_length(holds);
}

static void
hand_back(Settling *settling, Holding *holding)
{
	const Entry *entry = &holding->hold->entry;
	const char *subject = subject_of(holding);

	if (holding->binding != NULL && !binding_contradicts(holding->binding, entry) &&
		binding_entry(holding->binding, entry->kind, entry->field) == NULL)
		settling_put_back(settling, holding, HOLD_RELEASED,
						  psprintf(SAY_HANDED_BACK, subject,
								   entry->kind == ENTRY_REQUIRE ? "required" : "excluded",
								   holding->collection->name));
	else
		settling_move(settling, holding, HOLD_RELEASED,
					  psprintf(SAY_LET_GO, subject, "flowrules was detached"));
}

/* Amends every lifted entry back, and closes every hold. */
void
release_all_holds(void)
{
	ListCell *name;
	ListCell *cell;

	foreach(name, ledger_holders(NULL))
	{
		MemoryContext outer = scratch_begin();
		Settling *settling = settling_of_stored(scene_create(), lfirst(name), WAIT);

		foreach(cell, settling->holdings)
			hand_back(settling, lfirst(cell));
		settling_finish(settling);
		scratch_end(outer);
	}
}

/* Leaves no draft with an entry lifted, since no Settle will be there to hold it. */
void
release_all_lifts(void)
{
	ListCell *cell;

	foreach(cell, ledger_lifted_drafts())
	{
		Cause cause = {.draft_id = *(FlowId *) lfirst(cell)};

		if (!catch_up_draft(cause.draft_id, WAIT))
			ereport(ERROR,
					(errcode(ERRCODE_OBJECT_IN_USE),
					 errmsg("cannot detach flowrules "
							"while a publication with lifted entries is queued"),
					 errdetail("The agent may have loaded draft %s without those entries.",
							   flow_id_to_text(cause.draft_id)),
					 errhint("Try again when that publication has ended.")));

		undo_edits(&cause, true);
		forget_edits(cause.draft_id);
		ledger_drop_taken_back(cause.draft_id);
	}
}
