/*
 * drafts.h
 *		The host's drafts.
 */
#ifndef FLOWRULES_DRAFTS_H
#define FLOWRULES_DRAFTS_H

#include "db/live_specs.h"

typedef struct DraftSpec
{
	const char *name;
	SpecType type;
	StoredJson spec; /* NULL, or JSON null, if the draft deletes the spec */
	bool is_checked; /* it has an expect_pub_id, which may be zero */
	FlowId expect_pub_id;
	TimestampTz created_at;
} DraftSpec;

extern DraftSpec *host_read_draft_spec(const Row *row);
extern const text *draft_spec_model(const DraftSpec *drafted);
extern const char *host_draft_owner(FlowId draft_id);
extern const char *host_lock_draft(FlowId draft_id, LockWait wait);
extern bool host_try_lock_draft(FlowId draft_id);
extern bool host_pin_draft(FlowId draft_id);
extern List *host_draft_specs(FlowId draft_id);
extern List *host_drafts_that_mention(const char *text);
extern DraftSpec *host_draft_spec(FlowId draft_id, const char *name);
extern bool host_add_draft_spec(FlowId draft_id, const LiveSpec *live, const text *spec,
								const char *detail);
extern void host_set_draft_spec(FlowId draft_id, const char *name, const text *spec,
								FlowId expect_pub_id);
extern void host_delete_draft_spec(FlowId draft_id, const char *name);
extern void host_add_draft_error(FlowId draft_id, const char *scope, const char *detail);

#endif
