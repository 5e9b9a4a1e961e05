/*
 * file_sources.c
 *		The SQL functions about file sources.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "entry/arguments.h"
#include "flowrules.h"
#include "model/capture.h"
#include "rules/rules.h"
#include "store/ledger.h"

ENTRY_POINT(image_name)
{
	PG_RETURN_TEXT_P(cstring_to_text(image_name(required_text(fcinfo, 0, "image"))));
}

ENTRY_POINT(is_filesource)
{
	PG_RETURN_BOOL(ledger_is_filesource(required_text(fcinfo, 0, "image")));
}

ENTRY_POINT(keep_bindings)
{
	Task *before = task_read(TASK_CAPTURE, PG_GETARG_TEXT_PP(0));
	Task *after = task_read(TASK_CAPTURE, PG_GETARG_TEXT_PP(1));
	List *kept;

	task_check(before, "argument \"before\"");
	task_check(after, "argument \"after\"");
	PG_RETURN_TEXT_P(capture_keep_bindings(before, after, &kept));
}

/*
 * The agent gives no path to a binding that has never run, but a file source's is its stream.
 */
static List *
resource_path(const Binding *binding)
{
	char *stream = span_string(span_member(binding->resource, "stream"));

	return binding_has_path(binding) || stream == NULL ? binding_path(binding)
													   : list_make1(stream);
}

static void
put_lost_row(const char *capture, const LostBinding *lost, void *arg)
{
	const ReturnSetInfo *result = arg;
	Datum values[] = {CStringGetTextDatum(capture),
					  CStringGetTextDatum(span_to_cstring(lost->binding->node)),
					  TimestampTzGetDatum(lost->lost_at),
					  flow_id_to_datum(lost->pub_id),
					  texts_to_datum(resource_path(lost->binding)),
					  CStringGetTextDatum(binding_collection(lost->binding))};
	bool nulls[lengthof(values)] = {false};

	tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
}

ENTRY_POINT(lost_bindings)
{
	const char *prefix = required_text(fcinfo, 0, "prefix");

	InitMaterializedSRF(fcinfo, 0);
	list_lost_bindings(prefix, put_lost_row, fcinfo->resultinfo);
	return (Datum) 0;
}

ENTRY_POINT(draft_recovery)
{
	const char *capture = required_text(fcinfo, 0, "capture");
	Datum user_id = DirectFunctionCall1(uuid_out, required_argument(fcinfo, 1, "user_id"));
	FlowId draft_id = draft_recovery(capture, DatumGetCString(user_id));

	if (draft_id == 0)
		PG_RETURN_NULL();
	PG_RETURN_DATUM(flow_id_to_datum(draft_id));
}
