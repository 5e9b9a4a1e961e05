/*
 * live_specs.c
 *		Queries of the host's live specs, their edges and their controllers.
 *
 * last_build_id is the agent's lock, so only a rewind writes it.  Nothing edits a built spec.
 */
#include "postgres.h"

#include "db/events.h"
#include "db/live_specs.h"
#include "db/pending.h"

#define SELECT_LIVE_SPECS \
	"SELECT id, catalog_name, spec_type, spec, built_spec, last_pub_id, last_build_id, " \
	"controller_task_id, journal_template_name, dependency_hash, writes_to " \
	"FROM public.live_specs "
#define SELECT_LIVE_SPEC SELECT_LIVE_SPECS "WHERE catalog_name = $1"

#define SPOILED_HASH "flowrules:"

static const char *const spec_type_names[] = {[SPEC_CAPTURE] = "capture",
											  [SPEC_COLLECTION] = "collection",
											  [SPEC_MATERIALIZATION] = "materialization"};

/* The spec_type of a row of live_specs or draft_specs. */
SpecType
host_spec_type(const Row *row)
{
	const char *name = row_text(row, "spec_type");

	if (name == NULL)
		return SPEC_OTHER;
	for (int type = 0; type < (int) lengthof(spec_type_names); type++)
	{
		if (spec_type_names[type] != NULL && strcmp(name, spec_type_names[type]) == 0)
			return type;
	}
	return SPEC_OTHER;
}

/* Reads a row of live_specs, even that of a deleted spec. */
static LiveSpec *
read_live_spec(const Row *row)
{
	const char *hash = row_text(row, "dependency_hash");

	return palloc_copy(LiveSpec, .id = row_id(row, "id"), .name = row_text(row, "catalog_name"),
					   .type = host_spec_type(row), .spec = row_json(row, "spec"),
					   .built_spec = row_json(row, "built_spec"),
					   .last_pub_id = row_id(row, "last_pub_id"),
					   .last_build_id = row_id(row, "last_build_id"),
					   .controller = row_id(row, "controller_task_id"),
					   .journals = row_text(row, "journal_template_name"),
					   .awaits_rebuild = hash != NULL && has_prefix(hash, SPOILED_HASH),
					   .writes_to = row_datum(row, "writes_to", TEXTARRAYOID));
}

/* Reads a row of live_specs.  NULL unless it is a spec of this type that has not been deleted. */
static LiveSpec *
read_if_live(const Row *row, SpecType type)
{
	LiveSpec *live;

	if (row == NULL || row->tuple == NULL)
		return NULL;
	live = read_live_spec(row);
	if (!live->spec.datum || live->type != type)
		return NULL;
	return live;
}

/* The agent's writes among these pending rows of live_specs, one for each spec. */
List *
host_read_writes(const List *pending)
{
	NameMap *by_name = name_map_create();
	List *writes = NIL;

	foreach_ptr(const PendingRow, row, pending)
	{
		LiveSpec *after = read_live_spec(&row->new_row);
		Write *write = name_map_get(by_name, after->name);

		if (write == NULL)
		{
			/* Only the agent raises last_build_id. */
			if (row->old_row.tuple != NULL &&
				row_id(&row->old_row, "last_build_id") >= after->last_build_id)
				continue;
			write = palloc_copy(Write, .before = read_if_live(&row->old_row, after->type));
			name_map_put(by_name, after->name, write);
			writes = lappend(writes, write);
		}
		write->after = after;
	}
	return writes;
}

/* Is the write a touch, which is Flow's word for a rebuild with the model unchanged? */
bool
write_is_touch(const Write *write)
{
	return write->before != NULL && write->before->last_pub_id == write->after->last_pub_id;
}

/* A publication gets its id as its build begins, so an amendment since then has a higher one. */
bool
write_overtakes_amendment(const Write *write)
{
	return write->before != NULL && write->after->last_pub_id < write->before->last_pub_id;
}

/* The spec as the agent has written it, or NULL if that was a deletion. */
LiveSpec *
write_result(const Write *write)
{
	return write->after->spec.datum ? write->after : NULL;
}

/* The type of a live spec, as text.  NULL if there is no such spec, or it has been deleted. */
const char *
host_live_type(const char *name)
{
	STATEMENT(
		query, ON_HOST,
		"SELECT spec_type FROM public.live_specs WHERE catalog_name = $1 AND spec IS NOT NULL");

	return first_or_null(query_texts(&query, ARGS(arg_text(name))));
}

/* Reads a live spec without locking it.  NULL if there is none of this type, or it is deleted. */
LiveSpec *
host_live_spec(const char *name, SpecType type)
{
	STATEMENT(query, ON_HOST, SELECT_LIVE_SPEC);

	return read_if_live(query_row(&query, ARGS(arg_text(name))), type);
}

/*
 * Reads a spec with its row locked.  Returns false if someone else has it, or has created it
 * since our snapshot.  A spec's row also guards its holds.
 */
bool
host_lock_live_spec(const char *name, SpecType type, LockWait wait, LiveSpec **live)
{
	STATEMENT(waiting, ON_HOST, SELECT_LIVE_SPEC " FOR NO KEY UPDATE");
	STATEMENT(skipping, ON_HOST, SELECT_LIVE_SPEC " FOR NO KEY UPDATE SKIP LOCKED");
	STATEMENT(exists, ON_HOST | SEES_LATEST,
			  "SELECT FROM public.live_specs WHERE catalog_name = $1");
	Row *row = query_row(wait == WAIT ? &waiting : &skipping, ARGS(arg_text(name)));

	*live = read_if_live(row, type);
	return row != NULL || query_run(&exists, ARGS(arg_text(name))) == 0;
}

/*
 * The names of the materializations, or the derivations, with an enabled binding of a
 * collection.  A commit that waited for a new reader's lock on the collection gets no
 * serialization failure, so its own snapshot would miss that reader.
 */
List *
host_readers(const LiveSpec *collection, SpecType type)
{
	STATEMENT(
		query, ON_HOST | SEES_LATEST | REPLANNED,
		"SELECT ARRAY("
		"  SELECT (SELECT catalog_name::text FROM public.live_specs WHERE id = target_id) "
		"    COLLATE \"C\" FROM public.live_spec_flows "
		"  WHERE source_id = $1 AND flow_type::text = $2 ORDER BY 1) AS names");
	const Row *row =
		query_row(&query, ARGS(arg_id(collection->id), arg_text(spec_type_names[type])));

	return texts_from_datum(row_datum(row, "names", TEXTARRAYOID));
}

/* The live captures with an enabled binding of a collection. */
List *
host_writers(const LiveSpec *collection)
{
	STATEMENT(query, ON_HOST | REPLANNED,
			  SELECT_LIVE_SPECS "WHERE spec IS NOT NULL AND id = ANY (ARRAY(SELECT source_id "
								"FROM public.live_spec_flows "
								"WHERE target_id = $1 AND flow_type = 'capture'))");
	List *captures = NIL;

	foreach_ptr(const Row, row, query_rows(&query, ARGS(arg_id(collection->id))))
		captures = lappend(captures, read_live_spec(row));
	return captures;
}

/* The names of those collections that some capture writes.  Their ids are given as text. */
List *
host_captured(const List *ids)
{
	STATEMENT(query, ON_HOST | REPLANNED,
			  "SELECT (SELECT catalog_name FROM public.live_specs WHERE id = target_id) "
			  "FROM public.live_spec_flows "
			  "WHERE target_id = ANY ($1::macaddr8[]) AND flow_type = 'capture'");

	return query_texts(&query, ARGS(arg_texts(ids)));
}

/* The collection's row in inferred_schemas, or NULL if inference has seen nothing of it. */
const text *
host_inferred_schema(const char *collection)
{
	STATEMENT(query, ON_HOST,
			  "SELECT schema FROM public.inferred_schemas WHERE collection_name = $1");
	Row *row = query_row(&query, ARGS(arg_text(collection)));

	return row ? stored_json(row_json(row, "schema")) : NULL;
}

/* Replaces a live spec's model, but not its build or its history.  amend() sees to all three. */
void
host_set_model(const LiveSpec *live, const text *spec, FlowId last_pub_id)
{
	STATEMENT(
		query, RUNS_HOST_CODE,
		"UPDATE public.live_specs SET spec = $2, last_pub_id = $3 WHERE id::macaddr8 = $1");

	query_run(&query, ARGS(arg_id(live->id), arg_json(spec), arg_id(last_pub_id)));
}

/*
 * Makes the controller rebuild the task, by giving it a dependency_hash that cannot be right.
 * NULL would not do, being the hash of no dependencies, and a value used before might be one
 * that the controller is already backing off from.
 */
void
host_spoil_hash(const LiveSpec *live)
{
	STATEMENT(query, RUNS_HOST_CODE,
			  "UPDATE public.live_specs "
			  "SET dependency_hash = '" SPOILED_HASH "'::text || internal.id_generator()::text "
			  "WHERE id::macaddr8 = $1");

	query_run(&query, ARGS(arg_id(live->id)));
}

/*
 * Puts back the build that a row had before this transaction.  Its id goes back with it, or the
 * controller would ignore the failures and the tokens that the running shard reports.
 */
void
host_rewind(const LiveSpec *before)
{
	STATEMENT(query, RUNS_HOST_CODE | QUEUES_SETTLE,
			  "UPDATE public.live_specs SET built_spec = $2, last_build_id = $3 "
			  "WHERE id::macaddr8 = $1");

	query_run(&query, ARGS(arg_id(before->id), arg_datum(JSONOID, before->built_spec.datum),
						   arg_id(before->last_build_id)));
}

/*
 * Points a config update that was reported for an earlier build at the task's current build.
 * This is a Subxact, whose argument is the earlier LiveSpec.  The update's document names the
 * build too, in hex without colons.
 */
static bool
move_config_update(void *arg)
{
	STATEMENT(has_table, ON_HOST,
			  "SELECT WHERE to_regclass('public.config_updates') IS NOT NULL");
	STATEMENT(
		move, RUNS_HOST_CODE | SEES_LATEST,
		"UPDATE public.config_updates c SET build = l.last_build_id, "
		"  flow_document = replace(flow_document::text, replace($2::text, ':', ''), "
		"    replace(l.last_build_id::text, ':', ''))::json "
		"FROM public.live_specs l "
		"WHERE l.catalog_name::text = $1 AND l.last_build_id::macaddr8 > $2 "
		"AND c.catalog_name::text = (SELECT catalog_name::text FROM public.config_updates "
		"  WHERE catalog_name::text = $1 AND build::macaddr8 = $2 FOR UPDATE SKIP LOCKED)");
	const LiveSpec *before = arg;

	return query_run(&has_table, NO_ARGS) > 0 &&
		   query_run(&move, ARGS(arg_text(before->name), arg_id(before->last_build_id))) > 0;
}

static Span
endpoint_of(const LiveSpec *live)
{
	return span_member(span_of_text(stored_json(live->spec)), "endpoint");
}

/*
 * Lets a build that flowrules asked for inherit a pending config update, such as a refreshed
 * token.  An amendment fails an update that is under way, and the agent drops one that was
 * reported for an earlier build.
 */
void
host_carry_config_update(const Write *write)
{
	if (write->before == NULL || write_result(write) == NULL)
		return;
	if (!write->before->awaits_rebuild)
		return;
	if (!span_same_bytes(endpoint_of(write->before), endpoint_of(write->after)))
		return;
	(void) try_step("Carrying over a config update", move_config_update, write->before,
					write->after->name, NULL);
}

/* Did the latest run of the spec's controller fail? */
bool
host_controller_is_failing(const LiveSpec *live)
{
	STATEMENT(query, ON_HOST,
			  "SELECT FROM public.controller_jobs WHERE live_spec_id = $1 AND failures > 0");

	return query_run(&query, ARGS(arg_id(live->id))) > 0;
}

/*
 * Asks a spec's controller to look at its dependencies; any other message might jam it.  Returns
 * false if the controller's row is locked, since whoever has it may be waiting for us.
 */
bool
host_wake(const LiveSpec *live)
{
	STATEMENT(lock, ON_HOST,
			  "SELECT FROM internal.tasks WHERE task_id = $1 FOR NO KEY UPDATE SKIP LOCKED");
	STATEMENT(exists, ON_HOST, "SELECT FROM internal.tasks WHERE task_id = $1");
	STATEMENT(send, RUNS_HOST_CODE,
			  "SELECT internal.send_to_task($1, '00:00:00:00:00:00:00:00'::macaddr8, "
			  "'{\"type\":\"dependency_updated\"}'::json)");
	Arg controller = arg_id(live->controller);

	if (query_run(&lock, ARGS(controller)) == 0)
		return query_run(&exists, ARGS(controller)) == 0;
	query_run(&send, ARGS(controller));
	return true;
}
