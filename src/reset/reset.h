/*
 * reset.h
 *		The steps that carry entries through a reset, as triggers start them.
 */
#ifndef FLOWRULES_RESET_H
#define FLOWRULES_RESET_H

#include "db/drafts.h"
#include "db/publications.h"

/* prepare.c */
extern void prepare_publication(const Row *publication);
extern void prepare_staged_draft(const Row *draft);

/* undo.c */
extern void undo_publication(const Row *publication);

/* settle.c */
extern void settle_commit(const List *writes, const FlowPublication *publication,
						  bool is_paused);

/* pause.c */
extern void settle_while_paused(const List *pending_writes, const Row *publication);

#endif
