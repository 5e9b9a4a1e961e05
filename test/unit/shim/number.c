/*
 * number.c
 *		Stands in for src/fields/number.c, which needs the server's type numeric.
 */
#include "postgres.h"

#include "fields/internal.h"

/* Exact for the numbers that the properties use. */
char *
number_normalize(const char *number)
{
	double value = strtod(number, NULL);

	return psprintf("%.15g", value == 0 ? 0 : value);
}
