/*
 * functions.c
 *		The SQL functions that belong to no rule: the predictor, and questions about the host.
 */
#include "postgres.h"

#include "funcapi.h"
#include "utils/tuplestore.h"

#include "db/live_specs.h"
#include "db/rights.h"
#include "db/users.h"
#include "model/binding.h"

/* Lists the fields that Flow will give a collection's model, as it is or after a reset. */
ENTRY_POINT(fields)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	Span collection = span_of_text(PG_GETARG_TEXT_PP(0));
	Inference inference = PG_GETARG_BOOL(1) ? INFERENCE_PLACEHOLDER : INFERENCE_AS_HELD;
	int64 work = 0;
	const Prediction *prediction =
		fields_predict(collection, inference, NO_SPAN, NIL, &work, CurrentMemoryContext);

	InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
	foreach_ptr(const char, name, prediction->names)
		tuplestore_putvalues(result->setResult, result->setDesc,
							 &(Datum){CStringGetTextDatum(name)}, &(bool){false});
	return (Datum) 0;
}

static Datum
text_or_null(FunctionCallInfo fcinfo, const char *value)
{
	if (value == NULL)
		PG_RETURN_NULL();
	PG_RETURN_DATUM(CStringGetTextDatum(value));
}

/* The first argument, a uuid, as text. */
static const char *
uuid_argument(FunctionCallInfo fcinfo)
{
	return DatumGetCString(DirectFunctionCall1(uuid_out, PG_GETARG_DATUM(0)));
}

/* The user whose request through Flow's API this is, or NULL. */
ENTRY_POINT(auth_uid)
{
	const char *id = host_caller_id();

	if (id == NULL)
		PG_RETURN_NULL();
	return DirectFunctionCall1(uuid_in, CStringGetDatum(id));
}

/* A user's e-mail address, or else their id.  NULL if there is no such user. */
ENTRY_POINT(user_name)
{
	return text_or_null(fcinfo, host_user_name(uuid_argument(fcinfo)));
}

/* Does flowrules.system_user name a user of the host? */
ENTRY_POINT(has_system_user)
{
	PG_RETURN_BOOL(host_find_system_user() != NULL);
}

/* The prefixes under which a user may publish, as an array. */
ENTRY_POINT(editable_prefixes)
{
	return texts_to_datum(host_editable_prefixes(uuid_argument(fcinfo)));
}

/* The type of the live spec with this name, or NULL if there is none. */
ENTRY_POINT(live_type)
{
	return text_or_null(fcinfo, host_live_type(text_to_cstring(PG_GETARG_TEXT_PP(0))));
}

/* Has flowrules asked for a rebuild of this materialization, whose controller is failing? */
ENTRY_POINT(is_failing)
{
	const LiveSpec *live =
		host_live_spec(text_to_cstring(PG_GETARG_TEXT_PP(0)), SPEC_MATERIALIZATION);

	if (live == NULL)
		PG_RETURN_BOOL(false);
	PG_RETURN_BOOL(live->awaits_rebuild && host_controller_is_failing(live));
}

/*
 * Looks up a binding of a live materialization, by its collection and its resource.  Returns
 * one row, with whether it runs and its backfill counter, or no row if it is gone.
 */
ENTRY_POINT(live_binding)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	const LiveSpec *live =
		host_live_spec(text_to_cstring(PG_GETARG_TEXT_PP(0)), SPEC_MATERIALIZATION);
	Binding *wanted = binding_recall(text_to_cstring(PG_GETARG_TEXT_PP(1)),
									 text_to_cstring(PG_GETARG_TEXT_PP(2)));
	TaskModel *model;
	const Binding *binding;

	InitMaterializedSRF(fcinfo, 0);
	if (live == NULL)
		return (Datum) 0;

	model = stored_materialization(live->spec);
	binding = task_find_binding(model, wanted);
	if (binding != NULL)
	{
		Datum values[] = {BoolGetDatum(binding_runs(model, binding)),
						  Int64GetDatum(binding->backfill)};
		bool nulls[lengthof(values)] = {false};

		tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
	}
	return (Datum) 0;
}
