/*
 * lifts.h
 *		What Prepare did to drafts.
 */
#ifndef FLOWRULES_LIFTS_H
#define FLOWRULES_LIFTS_H

#include "db/events.h"

/* An entry that Prepare lifted from a draft.  It is remembered for as long as the draft lives. */
typedef struct Lift
{
	FlowId draft_id;
	Binding *binding;
	Entry entry;
	bool added;			   /* it is from a copy of the live spec */
	bool taken_back;	   /* its edit is over */
	TimestampTz undone_at; /* both zero unless the entry went back into the draft */
	FlowId undone_by;
} Lift;

/* A drafted spec as Prepare left it. */
typedef struct DraftEdit
{
	const char *materialization;
	bool added;			 /* Prepare copied the live spec into the draft */
	bool requested;		 /* by prepare_draft(), so a publication is still to come */
	const char *digest;	 /* of the text that Prepare left */
	StoredJson written;	 /* a model of just the edited bindings, as the user wrote them */
	StoredJson prepared; /* and as Prepare left them */
	FlowId expected;	 /* the user's expect_pub_id, and Prepare's if that differs */
	FlowId advanced;
} DraftEdit;

extern void state_add_edit(FlowId draft_id, const DraftEdit *edit, const List *lifts);
extern List *state_edits(FlowId draft_id, const char *materialization);
extern List *state_lifts(FlowId draft_id, const char *materialization);
extern List *state_unsettled_lifts(const char *materialization);
extern List *state_edited_tasks(FlowId draft_id);
extern List *state_unsettled_tasks(FlowId draft_id);
extern void state_take_back_edit(const Cause *cause, const char *materialization);
extern void state_settle_lifts(FlowId draft_id, const char *materialization);
extern void state_forget_draft(FlowId draft_id);

#endif
