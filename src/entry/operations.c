/*
 * operations.c
 *		The C parts of sweep(), detach() and status().
 */
#include "postgres.h"

#include "utils/guc.h"

#include "entry/arguments.h"
#include "rules/rules.h"

PG_FUNCTION_INFO_V1(flowrules_sweep);
PG_FUNCTION_INFO_V1(flowrules_give_up_holds);
PG_FUNCTION_INFO_V1(flowrules_give_up_lifts);
PG_FUNCTION_INFO_V1(flowrules_system_user_id);
PG_FUNCTION_INFO_V1(flowrules_duration);

Datum
flowrules_sweep(PG_FUNCTION_ARGS)
{
	sweep();
	PG_RETURN_VOID();
}

Datum
flowrules_give_up_holds(PG_FUNCTION_ARGS)
{
	release_all_holds();
	PG_RETURN_VOID();
}

Datum
flowrules_give_up_lifts(PG_FUNCTION_ARGS)
{
	release_all_lifts();
	PG_RETURN_VOID();
}

Datum
flowrules_system_user_id(PG_FUNCTION_ARGS)
{
	const char *id = host_system_user(true);

	if (id == NULL)
		PG_RETURN_NULL();
	return DirectFunctionCall1(uuid_in, CStringGetDatum(id));
}

Datum
flowrules_duration(PG_FUNCTION_ARGS)
{
	const char *value = GetConfigOption(required_text(fcinfo, 0, "setting"), false, true);

	return DirectFunctionCall3(interval_in, CStringGetDatum(value),
							   ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1));
}
