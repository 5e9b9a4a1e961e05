/*
 * place.h
 *		Errors that say where a collection's model is wrong.
 */
#ifndef FLOWRULES_FIELDS_PLACE_H
#define FLOWRULES_FIELDS_PLACE_H

#include "json/span.h"

/* A place in a collection's model, spelled out only if an error needs it.  NULL is the model. */
typedef struct Place
{
	const struct Place *parent;
	const char *name; /* NULL for an element of an array */
	int index;
} Place;

extern const Place *place_make(const Place *parent, const char *name, int index);
extern void place_reject(const Place *place, const char *expected, const char *found);
extern void place_expect(const Place *place, SpanKind expected, SpanKind found);
extern char *place_describe(const Place *place);

#endif
