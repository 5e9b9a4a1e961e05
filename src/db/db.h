/*
 * db.h
 *		Reading and writing the host's tables, and flowrules' own.
 */
#ifndef FLOWRULES_DB_H
#define FLOWRULES_DB_H

#include "catalog/pg_class.h"
#include "catalog/pg_type.h"
#include "datatype/timestamp.h"
#include "executor/spi.h"
#include "utils/builtins.h"

#include "flowrules.h"
#include "model/model.h"

/*
 * row.c: reading a row's columns by name, whether a query or a trigger gave it.
 */

/* A value of the host's type flowid.  Ids rise with time; zero stands for NULL. */
typedef uint64 FlowId;

typedef struct Row
{
	HeapTuple tuple;
	TupleDesc desc;
} Row;

/* A json column that is not fetched or decompressed until it is needed. */
typedef struct StoredJson
{
	Datum datum; /* zero if NULL */
} StoredJson;

extern bool row_has_value(const Row *row, const char *column, Oid type);
extern Datum row_datum(const Row *row, const char *column, Oid type);
extern char *row_text(const Row *row, const char *column);
extern bool row_bool(const Row *row, const char *column);
extern int64 row_int64(const Row *row, const char *column);
extern TimestampTz row_time(const Row *row, const char *column);
extern FlowId row_id(const Row *row, const char *column);
extern StoredJson row_json(const Row *row, const char *column);

extern const text *stored_json(StoredJson json);
extern FlowId flow_id_from_datum(Datum datum);
extern Datum flow_id_to_datum(FlowId id);
extern char *flow_id_to_text(FlowId id);
extern List *texts_from_datum(Datum array);
extern Datum texts_to_datum(const List *texts);
extern char *digest_of(Span span);

static inline TaskModel *
stored_materialization(StoredJson spec)
{
	return task_read(TASK_MATERIALIZATION, stored_json(spec));
}

/*
 * query.c: running a statement as the right role, and recovering from its failure.
 */

typedef enum StatementFlags
{
	/* Runs as the owner of flowrules' own tables. */
	ON_STATE = 0,

	/* Runs as the owner of live_specs. */
	ON_HOST = 1 << 0,

	/*
	 * Calls the host's functions or fires its triggers, which expect public on the search path.
	 * Such a query casts domains to their base type, so that pg_catalog's operators match
	 * exactly.
	 */
	RUNS_HOST_CODE = ON_HOST | 1 << 1,

	/* Sees what others have committed by now, even under REPEATABLE READ. */
	SEES_LATEST = 1 << 2,

	/*
	 * Is planned for each call.  Our tables are nearly empty until one commit fills them, so a
	 * plan that was kept would scan them whole for each task.  So it would the host's edges, if
	 * most of them lead to one task.
	 */
	REPLANNED = 1 << 3
} StatementFlags;

typedef struct Statement
{
	int flags;
	const char *sql;
	SPIPlanPtr plan;
} Statement;

/* Declares a statement that is prepared on first use. */
#define STATEMENT(name, flags, sql) static Statement name = {flags, sql, NULL}

typedef struct Arg
{
	Datum value;
	Oid type;
	bool isnull;
} Arg;

/* A NULL pointer, or a zero id, time or datum, makes a null argument. */
extern Arg arg_text(const char *value);
extern Arg arg_json(const text *value);
extern Arg arg_id(FlowId value);
extern Arg arg_time(TimestampTz value);
extern Arg arg_datum(Oid type, Datum value);
extern Arg arg_bool(bool value);
extern Arg arg_texts(const List *values);

/* The last two parameters of the functions below. */
#define ARGS(...) ((const Arg[]){__VA_ARGS__}), lengthof(((const Arg[]){__VA_ARGS__}))
#define NO_ARGS NULL, 0

extern FormData_pg_class find_table(const char *schema, const char *table);
extern List *query_rows(Statement *query, const Arg *args, int nargs);
extern Row *query_row(Statement *query, const Arg *args, int nargs);
extern List *query_texts(Statement *query, const Arg *args, int nargs);
extern uint64 query_run(Statement *query, const Arg *args, int nargs);

/* Adds a row of texts to a list for each column.  A statement takes them apart with unnest(). */
#define ADD_ROW(columns, ...) \
	add_row(columns, (const char * [lengthof(columns)]){__VA_ARGS__}, lengthof(columns))

/* Like ARGS(), with an array for each of those columns after the other arguments. */
#define BATCH(columns, ...) \
	batch_args(ARGS(__VA_ARGS__), columns, lengthof(columns)), \
		lengthof(((const Arg[]){__VA_ARGS__})) + lengthof(columns)

extern void add_row(List **columns, const char *const *values, int count);
extern const Arg *batch_args(const Arg *args, int nargs, List *const *columns, int count);

/* Returns whether to keep what it did. */
typedef bool (*Subxact)(void *arg);

extern ErrorData *run_subxact(Subxact step, void *arg);
extern ErrorData *try_subxact(Subxact step, void *arg);
extern char *describe_error(const ErrorData *error);
extern void report_concurrent_change(const char *what);
extern void report_locked(const char *what);

/*
 * probe.c: whether flowrules has any record of a name or a draft.
 */

typedef enum RecordKind
{
	OF_PAUSE,
	OF_TASK_HOLDS, /* open or followed; without the index, any */
	OF_TASK_OPEN_HOLDS,
	OF_TASK_BEHIND,
	OF_COLLECTION_OPEN_HOLDS,
	OF_COLLECTION_RESET,
	OF_COLLECTION_AWAITING_SCHEMA,
	OF_DRAFT_LIFTS,
	OF_DRAFT_EDITS,
	OF_IMAGE_SHIPPED,
	OF_IMAGE_CHANGED
} RecordKind;

extern bool state_has_record(RecordKind kind, Arg value);

/*
 * pending.c: rows that one trigger saw, kept for a later one in the same transaction.
 */

typedef enum PendingKind
{
	PENDING_WRITE,		 /* of live_specs */
	PENDING_PUBLICATION, /* that has succeeded */
	PENDING_DRAFT_SPEC,	 /* that was overwritten */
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

/*
 * live_specs.c: the host's live specs, their edges and their controllers.
 */

typedef enum SpecType
{
	SPEC_OTHER,
	SPEC_CAPTURE,
	SPEC_COLLECTION,
	SPEC_MATERIALIZATION
} SpecType;

typedef enum LockWait
{
	WAIT,
	SKIP_IF_LOCKED
} LockWait;

typedef struct LiveSpec
{
	FlowId id;
	const char *name;
	SpecType type;
	StoredJson spec; /* NULL if deleted */
	StoredJson built_spec;
	FlowId last_pub_id;
	FlowId last_build_id;
	FlowId controller;
	const char *journals; /* of a collection; changes at a reset */
	bool awaits_rebuild;  /* flowrules has spoiled its dependency_hash */
	Datum writes_to;
} LiveSpec;

/* A row that the agent has written in this transaction. */
typedef struct Write
{
	LiveSpec *before; /* NULL if the spec is new, or had been deleted */
	LiveSpec *after;
	bool undone; /* Keep has put the row back as it was */
} Write;

extern SpecType host_spec_type(const Row *row);
extern List *host_take_writes(void);
extern bool write_is_touch(const Write *write);
extern LiveSpec *host_live_spec(const char *name, SpecType type);
extern bool host_lock_live_spec(const char *name, SpecType type, LockWait wait,
								LiveSpec **live);
extern List *host_readers(const LiveSpec *collection, SpecType type);
extern List *host_writers(const LiveSpec *collection);
extern List *host_captured(const List *ids);
extern const text *host_inferred_schema(const char *collection);
extern void host_set_model(const LiveSpec *live, const text *spec, FlowId last_pub_id);
extern void host_spoil_hash(const LiveSpec *live);
extern void host_rewind(const LiveSpec *before);
extern void host_carry_config_update(const Write *write);
extern bool host_controller_is_failing(const LiveSpec *live);
extern bool host_wake(const LiveSpec *live);

/*
 * events.c: the log, and what the operator has set.
 */

/* What set a rule off.  Any of the ids may be zero. */
typedef struct Cause
{
	FlowId pub_id;
	FlowId publication_id;
	FlowId draft_id;
} Cause;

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

typedef enum RuleMode
{
	MODE_ENFORCE,
	MODE_OBSERVE,
	MODE_OFF
} RuleMode;

#define RULE_RESETS "resets"
#define RULE_FILE_SOURCES "file_sources"

extern void log_events(const Cause *cause, const List *events);
extern void log_event(const Cause *cause, Event event);
extern void log_failure(const char *rule, const ErrorData *error, const char *name,
						const Cause *cause);
extern bool try_step(const char *rule, Subxact step, void *arg, const char *name,
					 const Cause *cause);
extern char *state_actor(void);
extern char *state_api_command(const char *function, const char *task, const char *field);
extern bool state_is_paused(void);
extern bool state_is_active(void);
extern RuleMode state_mode(const char *rule, const char *task);

/*
 * history.c: publication_specs, and amending a live spec.
 */

/* How flowrules' part of a history row's detail, or of a draft's, begins. */
#define SIGNATURE "flowrules: "

typedef struct HistoryRow
{
	FlowId pub_id;
	TimestampTz published_at;
	const char *detail; /* never NULL */
	bool by_system;
	bool is_new; /* added in this transaction */
	StoredJson spec;
} HistoryRow;

typedef struct Amendment
{
	const LiveSpec *live;	/* as it stands now, and locked */
	const LiveSpec *before; /* as it stood before the agent wrote it just now, if it did */
	const text *spec;	 /* NULL to leave the model, and only add to its latest history row */
	const char *reason;	 /* for the spec's owner */
	bool is_round_trip;	 /* the new model is the one from before, and nobody submitted it */
	bool continues_last; /* it may take the place of flowrules' last history row */
	bool rebuild;		 /* the built spec no longer follows from the model */
	bool rewind;		 /* and must not run meanwhile */
} Amendment;

extern HistoryRow *host_history_at(const LiveSpec *live, FlowId pub_id);
extern HistoryRow *host_history_before(const LiveSpec *live, FlowId pub_id);
extern List *host_history_since(const LiveSpec *live, TimestampTz moment);
extern List *host_history_after(const LiveSpec *live, FlowId pub_id);
extern void host_delete_history(const LiveSpec *live);
extern FlowId amend(const Amendment *amendment);
extern void amend_if_overtaken(const Write *write, const Cause *cause);

/*
 * drafts.c: the host's drafts, their publications, and who may edit what.
 */

typedef struct DraftSpec
{
	const char *name;
	SpecType type;
	StoredJson spec; /* NULL, or JSON null, if the draft deletes the spec */
	bool is_checked; /* it has an expect_pub_id, which may be zero */
	FlowId expect_pub_id;
} DraftSpec;

typedef struct FlowPublication
{
	FlowId id;
	FlowId draft_id;
	FlowId pub_id; /* zero unless it is committed */
	const char *user_id;
	const char *status;
	TimestampTz created_at;
	bool sealed;
} FlowPublication;

/* What a draft's publications mean for editing it. */
typedef struct DraftUse
{
	bool queued;		/* the agent may have loaded the draft, or be about to */
	bool queued_sealed; /* and any edit would fail that publication */
	bool last_sealed;
	const FlowPublication *committed;
} DraftUse;

extern DraftSpec *host_read_draft_spec(const Row *row);
extern const text *draft_spec_model(const DraftSpec *drafted);
extern const char *host_draft_owner(FlowId draft_id);
extern const char *host_lock_draft(FlowId draft_id, LockWait wait);
extern bool host_try_lock_draft(FlowId draft_id);
extern bool host_pin_draft(FlowId draft_id);
extern List *host_draft_specs(FlowId draft_id);
extern DraftSpec *host_draft_spec(FlowId draft_id, const char *name);
extern bool host_add_draft_spec(FlowId draft_id, const LiveSpec *live, const text *spec,
								const char *detail);
extern void host_set_draft_spec(FlowId draft_id, const char *name, const text *spec,
								FlowId expect_pub_id);
extern void host_delete_draft_spec(FlowId draft_id, const char *name);
extern void host_add_draft_error(FlowId draft_id, const char *scope, const char *detail);
extern List *host_editable_prefixes(const char *user_id);
extern bool host_may_edit(const char *user_id, const char *name);

extern bool publication_is_queued(const Row *row);
extern bool publication_is_committed(const Row *row);
extern FlowPublication *host_read_publication(const Row *row);
extern Cause publication_cause(const FlowPublication *publication);
extern DraftUse host_draft_use(FlowId draft_id, FlowId except);

/*
 * holds.c: holds, and what is known of each task and of each collection's latest reset.
 */

typedef enum HoldState
{
	HOLD_NONE, /* not opened yet; never stored */

	HOLD_KEPT,
	HOLD_HELD,
	HOLD_LAPSED,
	HOLD_RETURNING, /* from here on, the entry has been put back and awaits a build */
	HOLD_ABORTED,
	HOLD_DISABLING,

	/* A hold in one of these states is closed. */
	HOLD_RESTORED,
	HOLD_DISABLED,
	HOLD_SUPERSEDED,
	HOLD_RELEASED,

	HOLD_STATES
} HoldState;

typedef struct Hold
{
	int64 id;		   /* zero until it is stored */
	const char *owner; /* a materialization; for a projection, its collection */
	Binding *binding;
	Entry entry;
	HoldState state;
	TimestampTz changed_at;
	FlowId build_id;		/* the task's last build when the state was set */
	FlowId returned_pub_id; /* a copy from before this lacks the entry, or its counter */
	uint32 backfill;		/* the counter that flowrules set for it, if any */
	int rebuilds;			/* how often a sweep has asked for its build again */
	bool followed;			/* it is closed, and its entry is still in the model */
	bool in_doubt;			/* a copy may lack the entry by accident */
	bool is_dormant;		/* its binding or task is disabled, so it cannot fall due */
	bool is_due;
	bool changed; /* since it was read */
} Hold;

typedef struct TaskState
{
	RuleMode mode;
	const char *grace;
	bool consented;			  /* by accept_reset() */
	TimestampTz behind_since; /* what happened after this may have gone unseen */
	const char *behind_ids;	  /* the rows that say so, as an array */

	/* Between these two publications, nothing happened to the model but returns. */
	FlowId returns_since;
	FlowId returns_until;
} TaskState;

typedef struct Reset
{
	const char *collection;
	const char *journals;
	FlowId pub_id; /* zero if flowrules did not see it happen */
	const char *schema_digest;
	bool has_schema;	   /* the first real schema has come, and the clock runs */
	TimestampTz schema_at; /* since when; zero to start the clock afresh */
	bool had_writers;	   /* some task wrote the collection */
	bool is_idle;		   /* and none that runs does now, so the clock stands still */
	bool changed;		   /* since it was read */
} Reset;

static inline bool
hold_state_is_open(HoldState state)
{
	return state >= HOLD_KEPT && state < HOLD_RESTORED;
}

extern const char *hold_state_name(HoldState state);
extern List *state_holds(const char *owner, const List *collections);
extern List *state_holders(const List *collections);
extern List *state_holds_for_sweep(const char *owner);
extern void state_save_holds(const List *holds, FlowId pub_id);
extern TaskState state_of_task(const char *name);
extern void state_save_task(const char *name, const TaskState *state);
extern void state_mark_behind(const List *names);
extern void state_catch_up(const char *name, const TaskState *state);
extern void state_use_consent(const char *name);
extern List *state_resets(const List *collections);
extern void state_save_resets(const List *resets);
extern void state_forget_reset(const char *collection);
extern List *state_to_sweep(const char *kind);
extern bool state_finish_sweep(void);

/*
 * lifts.c: what Prepare did to drafts.
 */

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
