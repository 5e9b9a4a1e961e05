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

/* Was the function fired with this timing, for a row that is inserted or updated? */
static bool
is_fired_for_written_row(FunctionCallInfo fcinfo, TriggerEvent timing)
{
	TriggerEvent event;

	if (!CALLED_AS_TRIGGER(fcinfo))
		return false;
	event = ((TriggerData *) fcinfo->context)->tg_event;
	if (!TRIGGER_FIRED_FOR_ROW(event) || TRIGGER_FIRED_BY_DELETE(event))
		return false;
	return (event & TRIGGER_EVENT_TIMINGMASK) == timing;
}

/*
 * The rules trust their rows, so they take them from the host's own table and no other.  During a
 * pause any table will do, in case the host has renamed or partitioned it.
 */
static bool
is_expected_table(Relation relation, const char *table)
{
	bool is_host_table = strcmp(RelationGetRelationName(relation), table) == 0 &&
						 RelationGetNamespace(relation) == get_namespace_oid("public", true);

	return is_host_table || state_is_paused();
}

/* The old and the new row of a trigger's call.  Raises an error if it is not the call expected. */
static PendingRow
trigger_rows(FunctionCallInfo fcinfo, const char *table, TriggerEvent timing)
{
	const TriggerData *trigger = (TriggerData *) fcinfo->context;
	TupleDesc desc;

	if (!is_fired_for_written_row(fcinfo, timing) ||
		!is_expected_table(trigger->tg_relation, table))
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

/* Saves the rows for a later trigger of this transaction, and returns an AFTER trigger's result. */
static Datum
keep_for_later(PendingKind kind, PendingRow rows)
{
	pending_add(kind, rows.new_row.desc, rows.old_row.tuple, rows.new_row.tuple);
	return PointerGetDatum(NULL);
}

/* Saves a write of live_specs, which Settle looks at when the transaction commits. */
ENTRY_POINT(note_write)
{
	return keep_for_later(PENDING_WRITE,
						  trigger_rows(fcinfo, "live_specs", TRIGGER_EVENT_AFTER));
}

/* Saves a drafted spec that is being overwritten, in case Review has to put it back. */
ENTRY_POINT(note_draft)
{
	return keep_for_later(PENDING_DRAFT_SPEC,
						  trigger_rows(fcinfo, "draft_specs", TRIGGER_EVENT_AFTER));
}

/* Runs Prepare for a publication that has just been queued. */
ENTRY_POINT(prepare)
{
	PendingRow publication = trigger_rows(fcinfo, "publications", TRIGGER_EVENT_AFTER);

	prepare_publication(&publication.new_row);
	return PointerGetDatum(NULL);
}

/*
 * For a publication that leaves the queue.  One that has published is saved for Settle.  A Test
 * or a failure goes to Undo.
 */
ENTRY_POINT(end_publication)
{
	PendingRow publication = trigger_rows(fcinfo, "publications", TRIGGER_EVENT_AFTER);
	bool was_queued =
		publication.old_row.tuple != NULL && publication_is_queued(&publication.old_row);

	if (!was_queued || publication_is_queued(&publication.new_row))
		return PointerGetDatum(NULL);
	if (publication_is_committed(&publication.new_row))
		return keep_for_later(PENDING_PUBLICATION, publication);

	undo_publication(&publication.new_row);
	return PointerGetDatum(NULL);
}

/*
 * Runs Prepare for a draft that the agent has filled itself, which is called staging.  This is
 * deferred to the end of any transaction that has touched a draft, so it passes over the
 * others: a request through PostgREST, which runs as an end user, and a discover.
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
 * Runs Keep, Gate and Settle on all the specs that the transaction has written.  This is
 * deferred to the commit, when the edges, the history and every row are in place.  An error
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

/* Runs Review for a discover that has just succeeded, and notes the discover for prepare_staged. */
ENTRY_POINT(review)
{
	PendingRow discover = trigger_rows(fcinfo, "discovers", TRIGGER_EVENT_AFTER);

	review_discover(&discover.new_row);
	return keep_for_later(PENDING_DISCOVER, discover);
}

/*
 * Corrects a controller's status before it is stored.  A controller writes its whole status
 * back after each run, which would otherwise open a gate that has closed meanwhile.
 */
ENTRY_POINT(hold_gate)
{
	PendingRow job = trigger_rows(fcinfo, "controller_jobs", TRIGGER_EVENT_BEFORE);
	Row *row = &job.new_row;
	const text *status = NULL;

	if (job.old_row.tuple != NULL)
		status = gate_status(&job.old_row, row);
	if (status != NULL)
	{
		int column = SPI_fnumber(row->desc, "status");
		Datum value = PointerGetDatum(status);
		bool isnull = false;

		row->tuple =
			heap_modify_tuple_by_cols(row->tuple, row->desc, 1, &column, &value, &isnull);
	}
	return PointerGetDatum(row->tuple);
}
