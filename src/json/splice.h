/*
 * splice.h
 *		Editing a JSON document so that every other byte stays as it was.
 *
 * Edits name their place by spans of the original text, may come in any order, and take effect
 * together.  No edit may lie inside a value that another one removes or replaces.
 */
#ifndef FLOWRULES_JSON_SPLICE_H
#define FLOWRULES_JSON_SPLICE_H

#include "json/span.h"

typedef struct Splicer Splicer;

extern Splicer *splicer_begin(const text *document);
extern void splice_replace(Splicer *splicer, Span value, Span replacement);
extern void splice_remove(Splicer *splicer, Span container, Span value);
extern void splice_remove_member(Splicer *splicer, Span object, const char *name);
extern void splice_insert(Splicer *splicer, Span container, Span before, Span item);
extern void splice_set_member(Splicer *splicer, Span object, const char *name,
							  const char *value);
extern text *splicer_finish(Splicer *splicer);

#endif
