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

#include "rules/rules.h"

PG_FUNCTION_INFO_V1(flowrules_remember);
PG_FUNCTION_INFO_V1(flowrules_prepare);
PG_FUNCTION_INFO_V1(flowrules_undo);
PG_FUNCTION_INFO_V1(flowrules_settle);
PG_FUNCTION_INFO_V1(flowrules_gate);
PG_FUNCTION_INFO_V1(flowrules_keep);
PG_FUNCTION_INFO_V1(flowrules_review);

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

/* The trigger's argument says which kind of note to make. */
Datum
flowrules_remember(PG_FUNCTION_ARGS)
{
	static const struct
	{
		const char *argument;
		const char *table;
		NoteKind kind;
	} uses[] = {{"dataflow", "live_specs", NOTE_DATAFLOW},
				{"capture", "live_specs", NOTE_CAPTURE},
				{"publication", "publications", NOTE_PUBLICATION},
				{"draft", "draft_specs", NOTE_DRAFT}};
	const TriggerData *trigger = (TriggerData *) fcinfo->context;
	bool has_argument = CALLED_AS_TRIGGER(fcinfo) && trigger->tg_trigger->tgnargs == 1;

	for (size_t i = 0; has_argument && i < lengthof(uses); i++)
	{
		if (strcmp(trigger->tg_trigger->tgargs[0], uses[i].argument) == 0)
		{
			Row row = row_after(fcinfo, uses[i].table);

			note_rows(uses[i].kind, row.desc,
					  TRIGGER_FIRED_BY_UPDATE(trigger->tg_event) ? trigger->tg_trigtuple : NULL,
					  row.tuple);
			return PointerGetDatum(NULL);
		}
	}
	ereport(ERROR, (errcode(ERRCODE_E_R_I_E_TRIGGER_PROTOCOL_VIOLATED),
					errmsg("function must be fired by a trigger that names a kind of note"),
					errhint("flowrules.attach() creates the triggers.")));
	return PointerGetDatum(NULL);
}

Datum
flowrules_prepare(PG_FUNCTION_ARGS)
{
	Row publication = row_after(fcinfo, "publications");

	prepare_publication(&publication);
	return PointerGetDatum(NULL);
}

Datum
flowrules_undo(PG_FUNCTION_ARGS)
{
	Row publication = row_after(fcinfo, "publications");

	undo_publication(&publication);
	return PointerGetDatum(NULL);
}

Datum
flowrules_settle(PG_FUNCTION_ARGS)
{
	(void) check_call(fcinfo, "live_specs", TRIGGER_EVENT_AFTER);
	settle_commit();
	return PointerGetDatum(NULL);
}

Datum
flowrules_gate(PG_FUNCTION_ARGS)
{
	Row row = new_row(check_call(fcinfo, "live_specs", TRIGGER_EVENT_BEFORE));
	Datum spec = PointerGetDatum(gate_capture(&row));
	int column = SPI_fnumber(row.desc, "spec");
	bool isnull = false;

	if (!spec)
		return PointerGetDatum(row.tuple);
	return PointerGetDatum(
		heap_modify_tuple_by_cols(row.tuple, row.desc, 1, &column, &spec, &isnull));
}

Datum
flowrules_keep(PG_FUNCTION_ARGS)
{
	(void) check_call(fcinfo, "live_specs", TRIGGER_EVENT_AFTER);
	keep_commit();
	return PointerGetDatum(NULL);
}

Datum
flowrules_review(PG_FUNCTION_ARGS)
{
	Row discover = row_after(fcinfo, "discovers");

	review_discover(&discover);
	return PointerGetDatum(NULL);
}
