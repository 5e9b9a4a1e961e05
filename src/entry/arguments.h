/*
 * arguments.h
 *		Unpacking the arguments of SQL functions, and packing their rows.
 */
#ifndef FLOWRULES_ENTRY_ARGUMENTS_H
#define FLOWRULES_ENTRY_ARGUMENTS_H

#include "funcapi.h"
#include "utils/builtins.h"

/* A strict function would answer a null with silence, which reads as "nothing to do". */
static inline Datum
required_argument(FunctionCallInfo fcinfo, int number, const char *name)
{
	if (PG_ARGISNULL(number))
		ereport(ERROR,
				(errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED), errmsg("%s must not be null", name)));
	return PG_GETARG_DATUM(number);
}

static inline char *
required_text(FunctionCallInfo fcinfo, int number, const char *name)
{
	return TextDatumGetCString(required_argument(fcinfo, number, name));
}

#endif
