/*
 * number.c
 *		Reading the numbers of a schema, with the server's type numeric.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/numeric.h"

#include "fields/internal.h"

/* A JSON number in plain digits, so that equal numbers have equal texts: 1.50e2 is 150. */
char *
number_normalize(const char *number)
{
	return numeric_normalize(DatumGetNumeric(DirectFunctionCall3(
		numeric_in, CStringGetDatum(number), ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1))));
}
