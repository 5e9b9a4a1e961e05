/*
 * fields.c
 *		The SQL function that lists a collection's predicted fields.
 */
#include "postgres.h"

#include "fmgr.h"
#include "funcapi.h"
#include "utils/builtins.h"
#include "utils/tuplestore.h"

#include "fields/fields.h"
#include "flowrules.h"

ENTRY_POINT(fields)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	Span collection = span_of_cstring(text_to_cstring(PG_GETARG_TEXT_PP(0)));
	Inference inference = PG_GETARG_BOOL(1) ? INFERENCE_PLACEHOLDER : INFERENCE_AS_HELD;
	List *names = fields_names(fields_predict(collection, inference, NO_SPAN, NIL));
	ListCell *cell;

	InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
	foreach(cell, names)
	{
		Datum name = CStringGetTextDatum(lfirst(cell));
		bool is_null = false;

		tuplestore_putvalues(result->setResult, result->setDesc, &name, &is_null);
	}
	return (Datum) 0;
}
