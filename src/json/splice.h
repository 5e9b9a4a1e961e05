/*
 * splice.h
 *		Editing a JSON document so that every other byte stays as it was.
 *
 * Edits name their place by spans of the original text, may come in any order, and take effect
 * together.  No edit may lie inside a value that another one removes or replaces.
 */
#ifndef FLOWRULES_JSON_SPLICE_H
#define FLOWRULES_JSON_SPLICE_H

#include "nodes/pg_list.h"

#include "json/span.h"

typedef struct Splicer Splicer;

/* Bytes that a removal took out, and their offset in the result. */
typedef struct Cut
{
	int offset;
	const char *bytes;
} Cut;

extern Splicer *splicer_begin(const text *document);
extern void splice_replace(Splicer *splicer, Span value, Span replacement);
extern void splice_remove(Splicer *splicer, Span container, Span value);
extern void splice_remove_member(Splicer *splicer, Span object, const char *name);
extern void splice_insert(Splicer *splicer, Span container, Span before, Span item);
extern void splice_set_member(Splicer *splicer, Span object, const char *name,
							  const char *value);
extern text *splicer_finish(Splicer *splicer, List **cuts);

extern text *splice_undo_cuts(const text *document, const List *cuts);

#endif
