/*
 * pending.h
 *		Rows that one trigger saw, kept for a later one in the same transaction.
 */
#ifndef FLOWRULES_PENDING_H
#define FLOWRULES_PENDING_H

#include "db/row.h"

typedef enum PendingKind
{
	PENDING_WRITE,		 /* of live_specs */
	PENDING_PUBLICATION, /* that has succeeded */
	PENDING_DRAFT_SPEC,	 /* that was overwritten */
	PENDING_DISCOVER,	 /* that has succeeded */
	PENDING_KINDS
} PendingKind;

typedef struct PendingRow
{
	Row old_row; /* has no tuple if the row is new */
	Row new_row;
} PendingRow;

extern void pending_add(PendingKind kind, TupleDesc desc, HeapTuple old_tuple,
						HeapTuple new_tuple);
extern List *pending_take(PendingKind kind);
extern const PendingRow *pending_latest(PendingKind kind);

#endif
