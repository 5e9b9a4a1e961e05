/*
 * undo.h
 *		Taking Prepare's edits back out of a draft.  Lock the draft first.
 */
#ifndef FLOWRULES_RULES_UNDO_H
#define FLOWRULES_RULES_UNDO_H

#include "store/host.h"
#include "store/ledger.h"

/* What a draft's publications mean for editing it. */
typedef struct DraftUse
{
	bool queued;		/* the agent may have loaded the draft, or be about to */
	bool queued_sealed; /* and any edit would fail that publication */
	bool last_sealed;
	const FlowPublication *committed;
} DraftUse;

extern DraftUse draft_use(FlowId draft_id, FlowId except);
extern void undo_edits(const Cause *cause, bool requested_too);
extern void undo_if_idle(const Cause *cause, const DraftUse *use);
extern void forget_edits(FlowId draft_id);

#endif
