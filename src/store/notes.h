/*
 * notes.h
 *		Rows that one trigger saw, kept for a rule that runs later in the same transaction.
 */
#ifndef FLOWRULES_STORE_NOTES_H
#define FLOWRULES_STORE_NOTES_H

#include "store/row.h"

typedef enum NoteKind
{
	NOTE_DATAFLOW,	  /* the agent wrote a collection or a materialization */
	NOTE_CAPTURE,	  /* or a capture */
	NOTE_GATED,		  /* Gate edited a capture on its way in */
	NOTE_PUBLICATION, /* a publication succeeded */
	NOTE_DRAFT,		  /* a drafted capture was overwritten */
	NOTE_KINDS
} NoteKind;

typedef struct Note
{
	Row old_row; /* either has no tuple if there is no such row */
	Row new_row;
	const char *name; /* of NOTE_GATED, which has no rows */
	const char *value;
} Note;

extern void note_rows(NoteKind kind, TupleDesc desc, HeapTuple old_tuple, HeapTuple new_tuple);
extern void note_value(NoteKind kind, const char *name, const char *value);
extern List *notes_take(NoteKind kind);
extern const Note *notes_latest(NoteKind kind);

#endif
