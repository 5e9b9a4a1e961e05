/*
 * live_specs.h
 *		The host's live specs, their edges and their controllers.
 */
#ifndef FLOWRULES_LIVE_SPECS_H
#define FLOWRULES_LIVE_SPECS_H

#include "db/query.h"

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
extern List *host_read_writes(const List *pending);
extern bool write_is_touch(const Write *write);
extern bool write_overtakes_amendment(const Write *write);
extern LiveSpec *write_result(const Write *write);
extern const char *host_live_type(const char *name);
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

#endif
