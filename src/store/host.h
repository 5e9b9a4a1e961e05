/*
 * host.h
 *		Every query of the host's tables.
 */
#ifndef FLOWRULES_STORE_HOST_H
#define FLOWRULES_STORE_HOST_H

#include "datatype/timestamp.h"

#include "store/notes.h"
#include "store/row.h"

typedef enum SpecType
{
	SPEC_OTHER,
	SPEC_CAPTURE,
	SPEC_COLLECTION,
	SPEC_MATERIALIZATION
} SpecType;

typedef enum Wait
{
	WAIT,
	SKIP_IF_LOCKED
} Wait;

/* host/live_specs.c */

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
	const char *image;	  /* of a task */
	Datum writes_to;
} LiveSpec;

/* A row that the agent has written in this transaction. */
typedef struct Write
{
	LiveSpec *before; /* NULL if the spec is new, or had been deleted */
	LiveSpec *after;
} Write;

extern SpecType host_spec_type(const Row *row);
extern LiveSpec *host_read_live_spec(const Row *row);
extern List *host_read_writes(const List *notes);
extern bool write_is_touch(const Write *write);
extern bool write_resets_collection(const Write *write);
extern LiveSpec *host_live_spec(const char *name, SpecType type);
extern bool host_lock_live_spec(const char *name, SpecType type, Wait wait, LiveSpec **live);
extern List *host_readers(const LiveSpec *collection);
extern List *host_capture_images(const char *prefix);
extern const text *host_inferred_schema(const char *collection);
extern void host_set_model(const LiveSpec *live, const text *spec, FlowId last_pub_id);
extern void host_spoil_hash(const LiveSpec *live);
extern void host_rewind(const LiveSpec *before);
extern void host_restore_targets(const LiveSpec *before);
extern bool host_wake(const LiveSpec *live);

/* host/history.c */

typedef struct HistoryRow
{
	FlowId pub_id;
	TimestampTz published_at;
	const char *detail;
	bool by_system;
	bool is_new; /* written in this transaction */
	StoredJson spec;
} HistoryRow;

extern HistoryRow *host_history_at(const LiveSpec *live, FlowId pub_id);
extern HistoryRow *host_history_before(const LiveSpec *live, FlowId pub_id);
extern HistoryRow *host_history_as_of(const LiveSpec *live, TimestampTz moment);
extern List *host_history_after(const LiveSpec *live, FlowId pub_id);
extern bool host_edited_since(const LiveSpec *live, TimestampTz moment);
extern bool history_is_auto_discover(const HistoryRow *row);
extern FlowId host_add_history(const LiveSpec *live, FlowId above, const text *spec,
							   const char *detail);
extern void host_revise_history(const LiveSpec *live, const text *spec, const char *addition);
extern void host_delete_history(const LiveSpec *live);

/* host/drafts.c */

typedef struct DraftSpec
{
	const char *name;
	SpecType type;
	StoredJson spec; /* NULL if the draft deletes the spec */
	FlowId expect_pub_id;
	TimestampTz updated_at; /* as its client has it: flowrules' own edits leave it alone */
} DraftSpec;

extern DraftSpec *host_read_draft_spec(const Row *row);
extern bool host_lock_draft(FlowId draft_id, Wait wait, const char **owner);
extern const char *host_draft_owner(FlowId draft_id);
extern bool host_pin_draft(FlowId draft_id);
extern const char *host_lock_drafted_materializations(FlowId draft_id);
extern List *host_draft_specs(FlowId draft_id);
extern DraftSpec *host_draft_spec(FlowId draft_id, const char *name);
extern DraftSpec *host_lock_draft_spec(FlowId draft_id, const char *name);
extern FlowId host_create_draft(const char *user_id, const char *detail);
extern void host_delete_draft(FlowId draft_id);
extern bool host_add_draft_spec(FlowId draft_id, const LiveSpec *live, const text *spec,
								const char *detail);
extern void host_set_draft_spec(FlowId draft_id, const char *name, const text *spec);
extern void host_delete_draft_spec(FlowId draft_id, const char *name);
extern void host_add_draft_error(FlowId draft_id, const char *scope, const char *detail);
extern const char *host_draft_error(FlowId draft_id);

/* host/publications.c */

typedef struct FlowPublication
{
	FlowId id;
	FlowId draft_id;
	FlowId pub_id;
	const char *user_id;
	const char *status;
	TimestampTz created_at;
	bool queued;
	bool committed; /* a success, and not a dry run */
	bool sealed;
} FlowPublication;

extern bool publication_is_queued(const Row *row);
extern bool publication_is_committed(const Row *row);
extern FlowPublication *host_read_publication(const Row *row);
extern Cause publication_cause(const FlowPublication *publication);
extern FlowPublication *host_this_publication(void);
extern FlowPublication *host_publication(FlowId id);
extern List *host_publications_of(FlowId draft_id);
extern FlowId host_publish(FlowId draft_id, const char *detail);

/* host/users.c */

extern const char *host_system_user(bool missing_ok);
extern bool host_user_exists(const char *user_id);
extern List *host_editable_prefixes(const char *user_id);
extern bool prefixes_cover(const List *prefixes, const char *name);

#endif
