/*
 * earlier_releases.h
 *		What releases 0.1.0 and 0.2.0 stored, for its conversion.
 */
#ifndef FLOWRULES_EARLIER_RELEASES_H
#define FLOWRULES_EARLIER_RELEASES_H

#include "db/draft_edits.h"
#include "db/live_specs.h"

/* A gate without findings. */
typedef struct OldGate
{
	const char *capture;
	List *roots; /* the streams of a file source that discovers had returned */
} OldGate;

/* A drafted spec from which Prepare has taken entries out. */
typedef struct OldEdit
{
	FlowId draft_id;
	DraftEdit edit;
	List *lifts; /* a StoredEntry for each */
} OldEdit;

/* A spec that flowrules has not looked at for a while. */
typedef struct UnseenSpec
{
	const char *name;
	TimestampTz since;
} UnseenSpec;

extern List *state_old_gates(void);
extern Row *state_first_trace(void);
extern const text *host_model_before_trace(const LiveSpec *capture, const Row *trace);

extern List *state_old_resets(void);
extern List *state_fields_on_hold(const char *collection);
extern List *state_take_old_edits(void);
extern List *state_unseen_specs(void);
extern void state_replace_old_release(void);

#endif
