/*
 * triggers.c
 *		The trigger functions.  Each checks how it was called, and calls one rule.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/namespace.h"
#include "commands/trigger.h"
#include "executor/spi.h"
#include "utils/rel.h"

#include "flowrules.h"
#include "rules/rules.h"

/* The rules trust their rows, so they take them from the host's own table and no other. */
static TriggerData *
check_call(FunctionCallInfo fcinfo, const char *table, TriggerEvent timing)
{
	TriggerData *trigger = (TriggerData *) fcinfo->context;

	if (!CALLED_AS_TRIGGER(fcinfo) || !TRIGGER_FIRED_FOR_ROW(trigger->tg_event) ||
		TRIGGER_FIRED_BY_DELETE(trigger->tg_event) ||
		(trigger->tg_event & TRIGGER_EVENT_TIMINGMASK) != timing ||
		strcmp(RelationGetRelationName(trigger->tg_relation), table) != 0 ||
		RelationGetNamespace(trigger->tg_relation) != get_namespace_oid("public", true))
		ereport(ERROR,
				(errcode(ERRCODE_E_R_I_E_TRIGGER_PROTOCOL_VIOLATED),
				 errmsg("function must be fired %s each row that is written to public.%s",
						timing == TRIGGER_EVENT_BEFORE ? "before" : "after", table),
				 errhint("flowrules.attach() creates the triggers.")));
	return trigger;
}

static Row
new_row(const TriggerData *trigger)
{
	return (Row){TRIGGER_FIRED_BY_UPDATE(trigger->tg_event) ? trigger->tg_newtuple
															: trigger->tg_trigtuple,
				 RelationGetDescr(trigger->tg_relation)};
}

static Row
row_after(FunctionCallInfo fcinfo, const char *table)
{
	return new_row(check_call(fcinfo, table, TRIGGER_EVENT_AFTER));
}

static void
take_note(FunctionCallInfo fcinfo, NoteKind kind, const Row *row)
{
	const TriggerData *trigger = (TriggerData *) fcinfo->context;

	note_rows(kind, row->desc,
			  TRIGGER_FIRED_BY_UPDATE(trigger->tg_event) ? trigger->tg_trigtuple : NULL,
			  row->tuple);
}

ENTRY_POINT(note_write)
{
	Row spec = row_after(fcinfo, "live_specs");

	take_note(fcinfo, host_spec_type(&spec) == SPEC_CAPTURE ? NOTE_CAPTURE : NOTE_DATAFLOW,
			  &spec);
	return PointerGetDatum(NULL);
}

ENTRY_POINT(note_draft)
{
	Row drafted = row_after(fcinfo, "draft_specs");

	take_note(fcinfo, NOTE_DRAFT, &drafted);
	return PointerGetDatum(NULL);
}

ENTRY_POINT(prepare)
{
	Row publication = row_after(fcinfo, "publications");

	prepare_publication(&publication);
	return PointerGetDatum(NULL);
}

/* A commit is noted for Settle, and any other ending goes to Undo. */
ENTRY_POINT(end_publication)
{
	Row publication = row_after(fcinfo, "publications");
	Row before = {((TriggerData *) fcinfo->context)->tg_trigtuple, publication.desc};

	if (!publication_is_queued(&before) || publication_is_queued(&publication))
		return PointerGetDatum(NULL);

	if (publication_is_committed(&publication))
		take_note(fcinfo, NOTE_PUBLICATION, &publication);
	else
		undo_publication(&publication);
	return PointerGetDatum(NULL);
}

ENTRY_POINT(settle)
{
	(void) check_call(fcinfo, "live_specs", TRIGGER_EVENT_AFTER);
	settle_commit();
	return PointerGetDatum(NULL);
}

ENTRY_POINT(gate)
{
	Row row = new_row(check_call(fcinfo, "live_specs", TRIGGER_EVENT_BEFORE));
	Datum spec =
		PointerGetDatum(host_spec_type(&row) == SPEC_CAPTURE ? gate_capture(&row) : NULL);
	int column = SPI_fnumber(row.desc, "spec");
	bool isnull = false;

	if (!spec)
		return PointerGetDatum(row.tuple);
	return PointerGetDatum(
		heap_modify_tuple_by_cols(row.tuple, row.desc, 1, &column, &spec, &isnull));
}

ENTRY_POINT(keep)
{
	(void) check_call(fcinfo, "live_specs", TRIGGER_EVENT_AFTER);
	keep_commit();
	return PointerGetDatum(NULL);
}

ENTRY_POINT(review)
{
	Row discover = row_after(fcinfo, "discovers");

	review_discover(&discover);
	return PointerGetDatum(NULL);
}
