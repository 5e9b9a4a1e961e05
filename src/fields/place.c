/*
 * place.c
 *		Errors that say where a collection's model is wrong.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "fields/place.h"
#include "fields/pointer.h"

/* A member of the parent, or if the name is NULL, its element at the index. */
const Place *
place_make(const Place *parent, const char *name, int index)
{
	return palloc_copy(Place, parent, name, index);
}

/* Appends the place as a JSON pointer. */
static void
append_place(StringInfo pointer, const Place *place)
{
	if (place == NULL)
		return;

	check_stack_depth();
	append_place(pointer, place->parent);
	pointer_append(pointer, place->name, place->index);
}

/* A place in words, such as "/key/0 in the collection", with which a message can start. */
char *
place_describe(const Place *place)
{
	StringInfoData words;

	initStringInfo(&words);
	append_place(&words, place);
	appendStringInfoString(&words, place ? " in the collection" : "the collection");
	return words.data;
}

/* Raises the error for a value that is not what its place calls for. */
void
place_reject(const Place *place, const char *expected, const char *found)
{
	ereport(ERROR,
			(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			 errmsg("%s must be %s, but is %s", place_describe(place), expected, found)));
}

/* Raises an error unless the value at a place is of the expected kind. */
void
place_expect(const Place *place, SpanKind expected, SpanKind found)
{
	if (found != expected)
		place_reject(place, span_kind_name(expected), span_kind_name(found));
}
