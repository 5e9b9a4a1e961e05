/*
 * holds.c
 *		Queries of holds, and of what is known of each task and each collection's latest reset.
 *
 * Whoever writes a hold has its owner's row locked.  Reads see the latest holds, since a
 * commit's snapshot is older than its locks; writing one that the snapshot lacks is then a
 * serialization failure.
 */
#include "postgres.h"

#include "utils/fmgroids.h"
#include "utils/timestamp.h"

#include "db/holds.h"

const char *
hold_state_name(HoldState state)
{
	static const char *const names[HOLD_STATES] = {
		[HOLD_NONE] = "none",			[HOLD_KEPT] = "kept",
		[HOLD_HELD] = "held",			[HOLD_LAPSED] = "lapsed",
		[HOLD_RETURNING] = "returning", [HOLD_ABORTED] = "aborted",
		[HOLD_DISABLING] = "disabling", [HOLD_RESTORED] = "restored",
		[HOLD_DISABLED] = "disabled",	[HOLD_SUPERSEDED] = "superseded",
		[HOLD_RELEASED] = "released"};

	return names[state];
}

static List *
read_holds(const List *rows)
{
	List *holds = NIL;

	foreach_ptr(const Row, row, rows)
	{
		const char *state = row_text(row, "state");
		Hold *hold = palloc_copy(
			Hold, .id = row_int64(row, "id"), .owner = row_text(row, "materialization"),
			.binding = binding_recall(row_text(row, "collection"), row_text(row, "resource")),
			.entry = entry_recall(row_text(row, "kind"), row_text(row, "spelling"),
								  row_text(row, "config")),
			.changed_at = row_time(row, "changed_at"), .build_id = row_id(row, "build_id"),
			.returned_pub_id = row_id(row, "returned_pub_id"),
			.backfill = (uint32) row_int64(row, "backfill"),
			.rebuilds = (int) row_int64(row, "rebuilds"), .followed = row_bool(row, "followed"),
			.in_doubt = row_bool(row, "in_doubt"), .is_dormant = row_bool(row, "dormant"),
			.is_due = row_has_value(row, "is_due", ANYOID));

		while (hold->state < HOLD_RELEASED && strcmp(state, hold_state_name(hold->state)) != 0)
			hold->state++;
		holds = lappend(holds, hold);
	}
	return holds;
}

/*
 * A spec's holds that are open, then those that are followed: on each of these collections, or
 * on all if the list is NIL.
 */
List *
state_holds(const char *owner, const List *collections)
{
	STATEMENT(all, SEES_LATEST | REPLANNED,
			  "SELECT * FROM flowrules._holds "
			  "WHERE materialization = $1 AND in_use "
			  "ORDER BY followed, id");
	STATEMENT(some, SEES_LATEST | REPLANNED,
			  "SELECT h.* FROM unnest($2) name, LATERAL (SELECT * FROM flowrules._holds "
			  "  WHERE materialization = $1 AND hashtext(collection) = hashtext(name) "
			  "  AND collection = name AND in_use ORDER BY followed, id) h");

	return read_holds(collections
						  ? query_rows(&some, ARGS(arg_text(owner), arg_texts(collections)))
						  : query_rows(&all, ARGS(arg_text(owner))));
}

/* All of them, with whether each is due.  Only a sweep asks that. */
List *
state_holds_for_sweep(const char *owner)
{
	STATEMENT(query, SEES_LATEST | REPLANNED,
			  "SELECT *, (SELECT true FROM flowrules.holds WHERE id = h.id "
			  "  AND due_at <= clock_timestamp()) AS is_due FROM flowrules._holds h "
			  "WHERE materialization = $1 AND in_use ORDER BY followed, id");

	return read_holds(query_rows(&query, ARGS(arg_text(owner))));
}

/* The specs with open holds on these collections.  A collection holds its own projections. */
List *
state_holders(const List *collections)
{
	STATEMENT(query, SEES_LATEST | REPLANNED,
			  "SELECT DISTINCT materialization FROM flowrules._holds "
			  "WHERE collection = ANY ($1) AND closed_at IS NULL ORDER BY 1");

	return query_texts(&query, ARGS(arg_texts(collections)));
}

/*
 * What the unique index knows an open hold by.  A resource may be bound more than once if all
 * but one are disabled, and then the first such hold of an entry has the key.
 */
static char *
claim_key(NameMap *claimed, const Hold *hold)
{
	char *key;

	if (!hold_state_is_open(hold->state))
		return NULL;
	key = digest_of(span_of_cstring(
		psprintf("%s %s %s %s %s", hold->owner, binding_collection(hold->binding),
				 entry_kind_name(hold->entry.kind), span_to_cstring(hold->entry.name),
				 span_to_cstring(hold->binding->resource))));
	if (name_map_get(claimed, key) != NULL)
		return NULL;
	name_map_put(claimed, key, key);
	return key;
}

/* Stores those of a spec's holds that have changed, and gives the new ones their ids. */
void
state_save_holds(const List *holds, FlowId pub_id)
{
	STATEMENT(
		query, ON_STATE | REPLANNED,
		"WITH given AS MATERIALIZED ("
		"  SELECT *, coalesce(id, nextval('flowrules._holds_id_seq')) AS new_id, "
		"    CASE WHEN state IN ('restored', 'disabled', 'superseded', 'released') "
		"      THEN clock_timestamp() END AS closed_at "
		"  FROM unnest($2::bigint[], $3, $4, $5::json[], $6, $7, $8, $9::json[], "
		"    $10::json[], $11, $12::boolean[], $13::macaddr8[], $14::macaddr8[], "
		"    $15::bigint[], $16::bigint[], $17::boolean[], $18::boolean[], $19) "
		"  g (id, owner, collection, resource, path, kind, field, spelling, config, state, "
		"    dormant, build_id, returned, backfill, rebuilds, followed, in_doubt, key)), "
		"inserted AS (INSERT INTO flowrules._holds (id, materialization, collection, "
		"    resource, resource_path, kind, field, spelling, config, state, dormant, "
		"    build_id, returned_pub_id, backfill, followed, in_doubt, open_key, closed_at, "
		"    pub_id) "
		"  SELECT new_id, owner, collection, resource, path::text[], kind, field, spelling, "
		"    config, state, dormant, build_id, returned, backfill, followed, in_doubt, key, "
		"    closed_at, $1 "
		"  FROM given WHERE id IS NULL), "
		"updated AS (UPDATE flowrules._holds h SET (materialization, resource, "
		"    resource_path, spelling, config, state, dormant, build_id, returned_pub_id, "
		"    backfill, rebuilds, followed, in_doubt, open_key, closed_at, changed_at) = "
		"  (owner, g.resource, path::text[], g.spelling, g.config, g.state, g.dormant, "
		"    g.build_id, returned, g.backfill, g.rebuilds, g.followed, g.in_doubt, key, "
		"    coalesce(h.closed_at, g.closed_at), "
		"    CASE WHEN (h.state, h.build_id) IS DISTINCT FROM (g.state, g.build_id) "
		"      THEN clock_timestamp() ELSE changed_at END) "
		"  FROM given g WHERE h.id = g.id AND h.id = ANY (ARRAY(SELECT id FROM given)) "
		"  RETURNING 1) "
		"SELECT new_id, (SELECT count(*) FROM updated) AS updated FROM given");
	NameMap *claimed = name_map_create();
	List *columns[18] = {NIL};
	List *changed = NIL;
	int64 to_update = 0;
	List *rows;

	foreach_ptr(Hold, hold, holds)
	{
		if (hold->changed)
			changed = lappend(changed, hold);
	}
	if (changed == NIL)
		return;

	foreach_ptr(const Hold, hold, holds)
	{
		if (!hold->changed)
			(void) claim_key(claimed, hold);
	}
	foreach_ptr(const Hold, hold, changed)
	{
		ADD_ROW(columns, hold->id ? psprintf(INT64_FORMAT, hold->id) : NULL, hold->owner,
				binding_collection(hold->binding), span_to_cstring(hold->binding->resource),
				OidOutputFunctionCall(F_ARRAY_OUT, texts_to_datum(binding_path(hold->binding))),
				entry_kind_name(hold->entry.kind), hold->entry.field,
				span_to_cstring(hold->entry.name), span_to_cstring(hold->entry.config),
				hold_state_name(hold->state), bool_text(hold->is_dormant),
				flow_id_to_text(hold->build_id), flow_id_to_text(hold->returned_pub_id),
				psprintf("%u", hold->backfill), psprintf("%d", hold->rebuilds),
				bool_text(hold->followed), bool_text(hold->in_doubt), claim_key(claimed, hold));
		to_update += hold->id != 0;
	}

	rows = query_rows(&query, BATCH(columns, arg_id(pub_id)));
	if (row_int64(linitial(rows), "updated") != to_update)
		report_concurrent_change(((Hold *) linitial(holds))->owner);
	for (int i = 0; i < list_length(changed); i++)
		((Hold *) list_nth(changed, i))->id = row_int64(list_nth(rows, i), "new_id");
}

TaskState
state_of_task(const char *name)
{
	STATEMENT(query, SEES_LATEST,
			  "SELECT t.*, b.*, flowrules._in_words(flowrules._grace($1)) AS grace, EXISTS ("
			  "  SELECT FROM flowrules._consents "
			  "  WHERE materialization = $1 AND until > clock_timestamp()) AS consented "
			  "FROM (SELECT min(since) AS behind_since, array_agg(id) AS behind_ids "
			  "  FROM flowrules._behind WHERE materialization = $1) b "
			  "LEFT JOIN flowrules._tasks t ON materialization = $1");
	Row *row = query_row(&query, ARGS(arg_text(name)));

	return (TaskState){.mode = state_mode(RULE_RESETS, name),
					   .grace = row_text(row, "grace"),
					   .consented = row_bool(row, "consented"),
					   .behind_since = row_time(row, "behind_since"),
					   .behind_ids = row_text(row, "behind_ids"),
					   .returns_since = row_id(row, "returns_since"),
					   .returns_until = row_id(row, "returns_until")};
}

void
state_save_task(const char *name, const TaskState *state)
{
	STATEMENT(query, ON_STATE,
			  "INSERT INTO flowrules._tasks VALUES ($1, $2, $3) "
			  "ON CONFLICT (materialization) "
			  "DO UPDATE SET returns_since = $2, returns_until = $3");

	query_run(&query,
			  ARGS(arg_text(name), arg_id(state->returns_since), arg_id(state->returns_until)));
}

/* Has each task's next step look at all its entries.  This needs no lock, and never waits. */
void
state_mark_behind(const List *names)
{
	STATEMENT(query, ON_STATE,
			  "INSERT INTO flowrules._behind (materialization) SELECT unnest($1)");

	query_run(&query, ARGS(arg_texts(names)));
}

/* A mark that has come since the task's state was read stays. */
void
state_catch_up(const char *name, const TaskState *state)
{
	STATEMENT(query, SEES_LATEST,
			  "DELETE FROM flowrules._behind "
			  "WHERE materialization = $1 AND id = ANY (ARRAY(SELECT unnest($2::uuid[])))");

	if (state->behind_ids != NULL)
		query_run(&query, ARGS(arg_text(name), arg_text(state->behind_ids)));
}

/* A consent that is being changed right now is its giver's latest word, and stays. */
void
state_use_consent(const char *name)
{
	STATEMENT(query, ON_STATE,
			  "DELETE FROM flowrules._consents WHERE materialization = (SELECT materialization "
			  "  FROM flowrules._consents WHERE materialization = $1 FOR UPDATE SKIP LOCKED)");

	query_run(&query, ARGS(arg_text(name)));
}

/* The latest reset of each of these collections that has had one. */
List *
state_resets(const List *collections)
{
	STATEMENT(query, ON_STATE | REPLANNED,
			  "SELECT * FROM flowrules._resets WHERE collection = ANY ($1)");
	List *resets = NIL;

	foreach_ptr(const Row, row, query_rows(&query, ARGS(arg_texts(collections))))
		resets = lappend(resets, palloc_copy(Reset, .collection = row_text(row, "collection"),
											 .journals = row_text(row, "journals"),
											 .pub_id = row_id(row, "pub_id"),
											 .schema_digest = row_text(row, "schema_digest"),
											 .has_schema = row_time(row, "schema_at") != 0,
											 .schema_at = row_time(row, "schema_at"),
											 .had_writers = row_bool(row, "had_writers"),
											 .is_idle = row_bool(row, "idle")));
	return resets;
}

/* The clock of a collection's holds runs while it has its schema. */
void
state_save_resets(const List *resets)
{
	STATEMENT(query, ON_STATE,
			  "INSERT INTO flowrules._resets (collection, journals, pub_id, schema_digest, "
			  "  had_writers, idle, schema_at) "
			  "SELECT collection, journals, pub_id, digest, had_writers, idle, "
			  "  CASE WHEN has_schema THEN coalesce(schema_at, clock_timestamp()) END "
			  "FROM unnest($1, $2, $3::macaddr8[], $4, $5::boolean[], $6::boolean[], "
			  "  $7::boolean[], $8::timestamptz[]) r (collection, journals, pub_id, digest, "
			  "  had_writers, idle, has_schema, schema_at) "
			  "ON CONFLICT (collection) DO UPDATE "
			  "SET (journals, pub_id, schema_digest, had_writers, idle, schema_at) = "
			  "  (excluded.journals, excluded.pub_id, excluded.schema_digest, "
			  "  excluded.had_writers, excluded.idle, excluded.schema_at)");
	List *columns[8] = {NIL};

	foreach_ptr(const Reset, reset, resets)
		ADD_ROW(columns, reset->collection, reset->journals, flow_id_to_text(reset->pub_id),
				reset->schema_digest, bool_text(reset->had_writers), bool_text(reset->is_idle),
				bool_text(reset->has_schema),
				reset->schema_at ? pstrdup(timestamptz_to_str(reset->schema_at)) : NULL);
	query_run(&query, batch_args(NO_ARGS, columns, lengthof(columns)), lengthof(columns));
}

void
state_forget_reset(const char *collection)
{
	STATEMENT(query, ON_STATE | REPLANNED,
			  "DELETE FROM flowrules._resets WHERE collection = $1");

	query_run(&query, ARGS(arg_text(collection)));
}

/* The drafts, collections or tasks that a sweep has to look at: see that view. */
List *
state_to_sweep(const char *kind)
{
	STATEMENT(query, SEES_LATEST | REPLANNED,
			  "SELECT DISTINCT name FROM flowrules._to_sweep WHERE kind = $1 ORDER BY 1");

	return query_texts(&query, ARGS(arg_text(kind)));
}

/* Prunes a batch of events.  Returns true, and records the sweep, if that was the last. */
bool
state_finish_sweep(void)
{
	STATEMENT(query, ON_STATE, "SELECT flowrules._finish_sweep($1::interval) AS finished");

	return row_bool(query_row(&query, ARGS(arg_text(flowrules_event_retention))), "finished");
}
