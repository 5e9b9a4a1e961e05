/*
 * draft.h
 *		Getting a draft to oneself, and learning who else is using it.
 */
#ifndef FLOWRULES_RULES_DRAFTS_DRAFT_H
#define FLOWRULES_RULES_DRAFTS_DRAFT_H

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

extern const char *lock_draft(FlowId draft_id, Wait wait);
extern bool lift_is_outdated(const Lift *lift, Task *live);
extern List *lifts_seen_by(const FlowPublication *publication, const char *materialization,
						   StoredJson before);
extern DraftUse draft_use(FlowId draft_id, FlowId except);

#endif
