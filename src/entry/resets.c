/*
 * resets.c
 *		The SQL functions about resets.
 */
#include "postgres.h"

#include "entry/arguments.h"
#include "flowrules.h"
#include "rules/rules.h"

ENTRY_POINT(prepare_draft)
{
	prepare_draft(flow_id_from_datum(required_argument(fcinfo, 0, "draft_id")));
	PG_RETURN_VOID();
}

static void
put_preview_row(const PreviewRow *row, void *arg)
{
	const ReturnSetInfo *result = arg;
	bool no_entry = row->entry == NULL;
	Datum values[] = {CStringGetTextDatum(row->materialization),
					  texts_to_datum(binding_path(row->binding)),
					  CStringGetTextDatum(binding_collection(row->binding)),
					  CStringGetTextDatum(no_entry ? "" : entry_kind_name(row->entry->kind)),
					  CStringGetTextDatum(no_entry ? "" : row->entry->field),
					  CStringGetTextDatum(row->outcome),
					  CStringGetTextDatum(row->detail)};
	bool nulls[] = {false, false, false, no_entry, no_entry, false, false};

	tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
}

ENTRY_POINT(preview_reset)
{
	List *collections = texts_from_datum(required_argument(fcinfo, 0, "collections"));

	if (list_member_ptr(collections, NULL))
		ereport(ERROR, (errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
						errmsg("collections must not contain null")));

	InitMaterializedSRF(fcinfo, 0);
	preview_reset(collections, put_preview_row, fcinfo->resultinfo);
	return (Datum) 0;
}

ENTRY_POINT(release)
{
	const char *field = PG_ARGISNULL(1) ? NULL : text_to_cstring(PG_GETARG_TEXT_PP(1));

	PG_RETURN_INT32(release_holds(required_text(fcinfo, 0, "materialization"), field));
}
