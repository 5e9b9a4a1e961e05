/*
 * triggers.c
 *		The trigger functions.  Each checks how it was called, and calls the rules.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/namespace.h"
#include "commands/trigger.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/rel.h"

#include "db/history.h"
#include "db/pending.h"
#include "db/publications.h"
#include "db/settings.h"
#include "discover/discover.h"
#include "reset/reset.h"

/*
 * The rules trust their rows, so they take them from the host's own table and no other.  A pause
 * must silence this too, in case the host has renamed or partitioned the table.
 */
static PendingRow
trigger_rows(FunctionCallInfo fcinfo, const char *table, TriggerEvent timing)
{
	const TriggerData *trigger = (TriggerData *) fcinfo->context;
	TupleDesc desc;

	if (!CALLED_AS_TRIGGER(fcinfo) || !TRIGGER_FIRED_FOR_ROW(trigger->tg_event) ||
		(trigger->tg_event & TRIGGER_EVENT_TIMINGMASK) != timing ||
		TRIGGER_FIRED_BY_DELETE(trigger->tg_event) ||
		((strcmp(RelationGetRelationName(trigger->tg_relation), table) != 0 ||
		  RelationGetNamespace(trigger->tg_relation) != get_namespace_oid("public", true)) &&
		 !state_is_paused()))
		ereport(ERROR,
				(errcode(ERRCODE_E_R_I_E_TRIGGER_PROTOCOL_VIOLATED),
				 errmsg("function must be fired %s each row that is written to public.%s",
						timing == TRIGGER_EVENT_BEFORE ? "before" : "after", table),
				 errhint("flowrules.attach() creates the triggers.")));

	desc = RelationGetDescr(trigger->tg_relation);
	if (TRIGGER_FIRED_BY_UPDATE(trigger->tg_event))
		return (PendingRow){{trigger->tg_trigtuple, desc}, {trigger->tg_newtuple, desc}};
	return (PendingRow){{NULL, desc}, {trigger->tg_trigtuple, desc}};
}

static Datum
keep_for_later(PendingKind kind, PendingRow rows)
{
	pending_add(kind, rows.new_row.desc, rows.old_row.tuple, rows.new_row.tuple);
	return PointerGetDatum(NULL);
}

ENTRY_POINT(note_write)
{
	return keep_for_later(PENDING_WRITE,
						  trigger_rows(fcinfo, "live_specs", TRIGGER_EVENT_AFTER));
}

ENTRY_POINT(note_draft)
{
	return keep_for_later(PENDING_DRAFT_SPEC,
						  trigger_rows(fcinfo, "draft_specs", TRIGGER_EVENT_AFTER));
}

ENTRY_POINT(prepare)
{
	PendingRow publication = trigger_rows(fcinfo, "publications", TRIGGER_EVENT_AFTER);

	prepare_publication(&publication.new_row);
	return PointerGetDatum(NULL);
}

/* A commit is kept for Settle, and any other ending goes to Undo. */
ENTRY_POINT(end_publication)
{
	PendingRow publication = trigger_rows(fcinfo, "publications", TRIGGER_EVENT_AFTER);

	if (publication.old_row.tuple == NULL || !publication_is_queued(&publication.old_row) ||
		publication_is_queued(&publication.new_row))
		return PointerGetDatum(NULL);
	if (publication_is_committed(&publication.new_row))
		return keep_for_later(PENDING_PUBLICATION, publication);

	undo_publication(&publication.new_row);
	return PointerGetDatum(NULL);
}

/*
 * Deferred to the end of a transaction that has touched a draft.  Only the agent stages specs in
 * this way: a request through PostgREST runs as an end user, and a discover is no staging.
 */
ENTRY_POINT(prepare_staged)
{
	const TriggerData *trigger = (TriggerData *) fcinfo->context;
	PendingRow draft = trigger_rows(fcinfo, "drafts", TRIGGER_EVENT_AFTER);
	bool is_agent = has_privs_of_role(GetUserId(), trigger->tg_relation->rd_rel->relowner);

	if (is_agent && pending_latest(PENDING_DISCOVER) == NULL)
		prepare_staged_draft(&draft.new_row);
	return PointerGetDatum(NULL);
}

/*
 * Deferred to the commit, when the edges, the history and every row are in place.  An error
 * fails the commit, because carrying on could lose configuration.
 */
ENTRY_POINT(settle)
{
	const PendingRow *row = pending_latest(PENDING_PUBLICATION);
	const FlowPublication *publication;
	List *pending;
	List *writes;
	Cause cause;

	(void) trigger_rows(fcinfo, "live_specs", TRIGGER_EVENT_AFTER);
	pending = pending_take(PENDING_WRITE);
	if (pending == NIL)
		return PointerGetDatum(NULL);
	if (state_is_paused())
	{
		settle_while_paused(pending, row ? &row->new_row : NULL);
		return PointerGetDatum(NULL);
	}

	/* A controller has no publication. */
	writes = host_read_writes(pending);
	publication = row ? host_read_publication(&row->new_row) : NULL;
	cause = publication_cause(publication);
	keep_commit(writes, publication);
	settle_commit(writes, publication, false);

	foreach_ptr(const Write, write, writes)
	{
		MemoryContext outer = scratch_begin();

		if (!write->undone)
		{
			amend_if_overtaken(write, &cause);
			host_carry_config_update(write);
		}
		scratch_end(outer);
	}
	return PointerGetDatum(NULL);
}

ENTRY_POINT(review)
{
	PendingRow discover = trigger_rows(fcinfo, "discovers", TRIGGER_EVENT_AFTER);

	review_discover(&discover.new_row);
	return keep_for_later(PENDING_DISCOVER, discover);
}

/* A controller writes its whole status back, which must not open a closed gate. */
ENTRY_POINT(hold_gate)
{
	PendingRow job = trigger_rows(fcinfo, "controller_jobs", TRIGGER_EVENT_BEFORE);
	Row *row = &job.new_row;
	Datum status = PointerGetDatum(job.old_row.tuple ? gate_status(&job.old_row, row) : NULL);

	if (status)
		row->tuple = heap_modify_tuple_by_cols(row->tuple, row->desc, 1,
											   &(int){SPI_fnumber(row->desc, "status")},
											   &status, &(bool){false});
	return PointerGetDatum(row->tuple);
}
