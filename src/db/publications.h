/*
 * publications.h
 *		The host's publications.
 */
#ifndef FLOWRULES_PUBLICATIONS_H
#define FLOWRULES_PUBLICATIONS_H

#include "db/events.h"

typedef struct FlowPublication
{
	FlowId id;
	FlowId draft_id;
	FlowId pub_id; /* zero unless it is committed */
	TimestampTz created_at;
	const char *user_id;
	const char *status;
	bool sealed; /* it has a hash of its draft's content, so an edit of the draft fails it */
} FlowPublication;

/* What a draft's publications mean for editing it. */
typedef struct DraftUse
{
	bool queued;		/* the agent may have loaded the draft, or be about to */
	bool queued_sealed; /* and any edit would fail that publication */
	bool last_sealed;
	bool committed;
} DraftUse;

extern bool publication_is_queued(const Row *row);
extern bool publication_is_committed(const Row *row);
extern FlowPublication *host_read_publication(const Row *row);
extern Cause publication_cause(const FlowPublication *publication);
extern DraftUse host_draft_use(FlowId draft_id, FlowId except);

#endif
