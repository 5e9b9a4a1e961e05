/*
 * pointer.h
 *		JSON pointers, and errors that say with one where a model is wrong.
 */
#ifndef FLOWRULES_MODEL_SCHEMA_POINTER_H
#define FLOWRULES_MODEL_SCHEMA_POINTER_H

#include "lib/stringinfo.h"

#include "json/json.h"

/*
 * A place in a collection's model, spelled out only if an error needs it.  NULL is the model.
 */
typedef struct Place
{
	const struct Place *parent;
	const char *name; /* NULL for an element of an array */
	int index;
} Place;

extern void pointer_append(StringInfo pointer, const char *name, int index);
extern char *pointer_next_token(const char **pointer);
extern int64 pointer_index(const char *token);

extern const Place *place_of_item(const Place *parent, const char *name, int index);
extern const Place *place_of_member(const Place *parent, const char *name);
extern char *place_pointer(const Place *place);
extern void place_reject(const Place *place, const char *expected, const char *found);
extern void place_expect(const Place *place, SpanKind expected, SpanKind found);

#endif
