/*
 * pointer.c
 *		JSON pointers, and errors that say with one where a model is wrong.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "fields/pointer.h"

/* Adds a token: the name, or without one the index. */
void
pointer_append(StringInfo pointer, const char *name, int index)
{
	if (name == NULL)
	{
		appendStringInfo(pointer, "/%d", index);
		return;
	}

	appendStringInfoChar(pointer, '/');
	for (; *name; name++)
	{
		if (*name == '~' || *name == '/')
			appendStringInfoString(pointer, *name == '~' ? "~0" : "~1");
		else
			appendStringInfoCharMacro(pointer, *name);
	}
}

/* Takes the first token off a pointer and unescapes it.  Returns NULL at the end. */
char *
pointer_next_token(const char **pointer)
{
	const char *p = *pointer;
	char *token;
	char *out;

	if (*p++ != '/')
		return NULL;

	*pointer = p + strcspn(p, "/");
	out = token = palloc(*pointer - p + 1);
	for (; p < *pointer; p++)
	{
		if (p[0] == '~' && (p[1] == '0' || p[1] == '1'))
			*out++ = *++p == '0' ? '~' : '/';
		else
			*out++ = *p;
	}
	*out = '\0';
	return token;
}

/* The array index that a token spells, or -1.  One too large to hold becomes the largest. */
int64
pointer_index(const char *token)
{
	size_t digits = strspn(token, "0123456789");

	if (digits == 0 || token[digits] != '\0' || (token[0] == '0' && digits > 1))
		return -1;
	return strtoll(token, NULL, 10);
}

const Place *
place_of_item(const Place *parent, const char *name, int index)
{
	Place *place = palloc(sizeof(Place));

	*place = (Place){parent, name, index};
	return place;
}

const Place *
place_of_member(const Place *parent, const char *name)
{
	return place_of_item(parent, name, 0);
}

static void
append_place(StringInfo pointer, const Place *place)
{
	if (place == NULL)
		return;

	check_stack_depth();
	append_place(pointer, place->parent);
	pointer_append(pointer, place->name, place->index);
}

char *
place_pointer(const Place *place)
{
	StringInfoData pointer;

	initStringInfo(&pointer);
	append_place(&pointer, place);
	return pointer.data;
}

/* Raises the error for a value that is not what its place calls for. */
void
place_reject(const Place *place, const char *expected, const char *found)
{
	const char *what =
		place ? psprintf("%s in the collection", place_pointer(place)) : "the collection";

	ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("%s must be %s, but is %s", what, expected, found)));
}

void
place_expect(const Place *place, SpanKind expected, SpanKind found)
{
	if (found != expected)
		place_reject(place, span_kind_name(expected), span_kind_name(found));
}
