/*
 * ledger.h
 *		Every query of flowrules' own tables.
 */
#ifndef FLOWRULES_STORE_LEDGER_H
#define FLOWRULES_STORE_LEDGER_H

#include "datatype/timestamp.h"

#include "model/materialization.h"
#include "store/row.h"

/* ledger/settings.c */

typedef enum RuleMode
{
	MODE_ENFORCE,
	MODE_OBSERVE,
	MODE_OFF
} RuleMode;

#define RULE_RESETS "resets"
#define RULE_FILE_SOURCES "file_sources"

extern bool ledger_is_paused(void);
extern bool ledger_is_active(void);
extern RuleMode ledger_mode(const char *rule, const char *task);
extern bool ledger_is_filesource(const char *image);
extern void ledger_mark_swept(void);

/* ledger/events.c */

typedef struct Event
{
	const char *name;
	const char *action;
	const char *detail;
	const char *collection;
	const char *field;
	const char *value; /* JSON that would otherwise be hard to get back */
	int64 hold_id;
	bool observed; /* it would have been done, in mode enforce */
	bool once;	   /* leave it out if it only repeats the name's latest event */
} Event;

extern void ledger_log(const Cause *cause, Event event);
extern void ledger_prune_events(void);

/* ledger/holds.c */

typedef enum HoldState
{
	HOLD_KEPT,
	HOLD_HELD,
	HOLD_LAPSED,
	HOLD_RETURNING,
	HOLD_ABORTED,

	/* A hold in one of these states is closed. */
	HOLD_RESTORED,
	HOLD_DISABLED,
	HOLD_SUPERSEDED,
	HOLD_RELEASED
} HoldState;

typedef struct Hold
{
	int64 id; /* zero until it is stored */
	Binding *binding;
	Entry entry;
	HoldState state;
	bool is_dormant; /* its binding or task is disabled, so it cannot fall due */
	TimestampTz changed_at;
	FlowId build_id; /* the task's last build when the state was set */
	FlowId disabling_draft_id;
	FlowId disabling_publication_id;
} Hold;

static inline bool
hold_is_open(const Hold *hold)
{
	return hold->state < HOLD_RESTORED;
}

extern const char *hold_state_name(HoldState state);
extern List *ledger_open_holds(const char *materialization, const List *collections);
extern List *ledger_holders(const char *collection);
extern List *ledger_due_holds(const char *materialization);
extern Hold *ledger_closed_hold(const char *materialization, const char *collection,
								const Entry *entry);
extern void ledger_save_hold(const char *materialization, Hold *hold, const Cause *cause);
extern void ledger_set_disabling(const Hold *hold, FlowId draft_id, FlowId publication_id);
extern bool ledger_is_disabling(FlowId draft_id, bool *still_due);

/* ledger/resets.c */

typedef struct Reset
{
	const char *collection;
	const char *journals;
	FlowId pub_id; /* zero if flowrules did not see it happen */
	const char *schema_digest;
	bool has_schema; /* the first real schema has come, and the clock runs */
} Reset;

extern Reset *ledger_reset(const char *collection);
extern bool ledger_awaits_schema(const char *collection);
extern List *ledger_resets(void);
extern void ledger_save_reset(const Reset *reset);
extern void ledger_forget_reset(const char *collection);

/* ledger/lifts.c */

/* An entry that Prepare lifted from a draft. */
typedef struct Lift
{
	Binding *binding;
	Entry entry;
	bool added; /* it is from a copy of the live spec */
	bool taken_back;
	TimestampTz undone_at; /* both zero unless the entry went back into the draft */
	FlowId undone_by;
} Lift;

/* A drafted spec as Prepare left it. */
typedef struct DraftEdit
{
	const char *materialization;
	bool added;
	bool requested;
	const char *digest;
	List *cuts;
} DraftEdit;

extern char *digest_of(const text *document);
extern void ledger_add_lift(FlowId draft_id, const DraftEdit *edit, Binding *binding,
							const Entry *entry);
extern List *ledger_lifts(FlowId draft_id, const char *materialization);
extern List *ledger_lifted_tasks(FlowId draft_id);
extern List *ledger_lifted_drafts(void);
extern void ledger_drop_taken_back(FlowId draft_id);
extern void ledger_add_edit(FlowId draft_id, const DraftEdit *edit);
extern DraftEdit *ledger_edit(FlowId draft_id, const char *materialization);
extern List *ledger_edits(FlowId draft_id);
extern void ledger_take_back_edit(FlowId draft_id, const char *materialization,
								  const Cause *undone_by);

#endif
