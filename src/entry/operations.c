/*
 * operations.c
 *		The C parts of sweep(), detach() and status().
 */
#include "postgres.h"

#include "utils/guc.h"

#include "entry/arguments.h"
#include "flowrules.h"
#include "rules/rules.h"

ENTRY_POINT(sweep)
{
	sweep();
	PG_RETURN_VOID();
}

ENTRY_POINT(give_up_holds)
{
	release_all_holds();
	PG_RETURN_VOID();
}

ENTRY_POINT(give_up_lifts)
{
	release_all_lifts();
	PG_RETURN_VOID();
}

ENTRY_POINT(system_user_id)
{
	const char *id = host_system_user(true);

	if (id == NULL)
		PG_RETURN_NULL();
	return DirectFunctionCall1(uuid_in, CStringGetDatum(id));
}

ENTRY_POINT(duration)
{
	const char *value = GetConfigOption(required_text(fcinfo, 0, "setting"), false, true);

	return DirectFunctionCall3(interval_in, CStringGetDatum(value),
							   ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1));
}
