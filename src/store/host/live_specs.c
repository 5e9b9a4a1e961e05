/*
 * live_specs.c
 *		Queries of the host's live specs, their edges and their controllers.
 *
 * Nothing here writes last_build_id, which is the agent's lock.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "model/collection.h"
#include "store/conflict.h"
#include "store/host.h"
#include "store/query.h"

#define SELECT_LIVE_SPEC \
	"SELECT id, catalog_name, spec_type, spec, built_spec, last_pub_id, last_build_id, " \
	"controller_task_id, journal_template_name, connector_image_name, writes_to " \
	"FROM public.live_specs WHERE catalog_name = $1"
#define SELECT_TARGETS "SELECT FROM public.live_specs WHERE catalog_name = ANY ($1)"

/* Never raises, even if the host has lost the column. */
SpecType
host_spec_type(const Row *row)
{
	static const char *const names[] = {[SPEC_CAPTURE] = "capture",
										[SPEC_COLLECTION] = "collection",
										[SPEC_MATERIALIZATION] = "materialization"};
	const char *name = row_has_value(row, "spec_type") ? row_text(row, "spec_type") : NULL;

	for (SpecType type = SPEC_CAPTURE; name != NULL && type <= SPEC_MATERIALIZATION; type++)
	{
		if (strcmp(name, names[type]) == 0)
			return type;
	}
	return SPEC_OTHER;
}

LiveSpec *
host_read_live_spec(const Row *row)
{
	LiveSpec *live = palloc(sizeof(LiveSpec));

	*live = (LiveSpec){.id = row_id(row, "id"),
					   .name = row_text(row, "catalog_name"),
					   .type = host_spec_type(row),
					   .spec = row_json(row, "spec"),
					   .built_spec = row_json(row, "built_spec"),
					   .last_pub_id = row_id(row, "last_pub_id"),
					   .last_build_id = row_id(row, "last_build_id"),
					   .controller = row_id(row, "controller_task_id"),
					   .journals = row_text(row, "journal_template_name"),
					   .image = row_text(row, "connector_image_name"),
					   .writes_to = row_datum(row, "writes_to")};
	return live;
}

/* NULL unless the row is a spec of this type that has not been deleted. */
static LiveSpec *
read_if_live(const Row *row, SpecType type)
{
	if (row == NULL || row->tuple == NULL || !row_datum(row, "spec") ||
		host_spec_type(row) != type)
		return NULL;
	return host_read_live_spec(row);
}

/* The agent's writes among these notes, one for each spec, with its row as it is now. */
List *
host_read_writes(const List *notes)
{
	NameMap *by_name = name_map_create();
	List *writes = NIL;
	const ListCell *cell;

	foreach(cell, notes)
	{
		const Note *note = lfirst(cell);
		LiveSpec *after = host_read_live_spec(&note->new_row);
		Write *write = name_map_get(by_name, after->name);

		if (write == NULL)
		{
			/* Only the agent changes last_build_id. */
			if (note->old_row.tuple &&
				row_id(&note->old_row, "last_build_id") == after->last_build_id)
				continue;
			write = palloc(sizeof(Write));
			write->before = read_if_live(&note->old_row, after->type);
			name_map_put(by_name, after->name, write);
			writes = lappend(writes, write);
		}
		write->after = after;
	}
	return writes;
}

/* A touch rebuilds a spec with its model unchanged. */
bool
write_is_touch(const Write *write)
{
	return write->before != NULL && write->before->last_pub_id == write->after->last_pub_id;
}

bool
write_resets_collection(const Write *write)
{
	return write->before != NULL &&
		   generations_differ(write->before->journals, write->after->journals);
}

/* NULL if there is no such spec, or it has been deleted. */
LiveSpec *
host_live_spec(const char *name, SpecType type)
{
	STATEMENT(query, ON_HOST, SELECT_LIVE_SPEC);

	return read_if_live(query_row(&query, ARGS(arg_text(name))), type);
}

/*
 * The same, with the row locked.  Returns false if someone else has it, or has created it since
 * our snapshot.  A materialization's row also guards its holds.
 */
bool
host_lock_live_spec(const char *name, SpecType type, Wait wait, LiveSpec **live)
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
 * The names of the materializations with an enabled binding of a collection.  A commit that
 * waited for a new reader's lock on the collection gets no serialization failure, so its own
 * snapshot would miss that reader.
 */
List *
host_readers(const LiveSpec *collection)
{
	STATEMENT(query, ON_HOST | SEES_LATEST,
			  "SELECT (SELECT catalog_name FROM public.live_specs WHERE id = target_id) "
			  "FROM public.live_spec_flows "
			  "WHERE source_id = $1 AND flow_type = 'materialization' ORDER BY 1");

	return rows_texts(query_rows(&query, ARGS(arg_id(collection->id))), "catalog_name");
}

/* The live captures under a prefix, with only their names and images. */
List *
host_capture_images(const char *prefix)
{
	STATEMENT(query, ON_HOST,
			  "SELECT catalog_name, connector_image_name FROM public.live_specs "
			  "WHERE spec_type = 'capture' AND spec IS NOT NULL "
			  "AND starts_with(catalog_name, $1) ORDER BY catalog_name COLLATE \"C\"");
	List *captures = query_rows(&query, ARGS(arg_text(prefix)));
	ListCell *cell;

	foreach(cell, captures)
	{
		LiveSpec *capture = palloc0(sizeof(LiveSpec));

		capture->name = row_text(lfirst(cell), "catalog_name");
		capture->image = row_text(lfirst(cell), "connector_image_name");
		lfirst(cell) = capture;
	}
	return captures;
}

/* NULL if inference has seen nothing of the collection. */
const text *
host_inferred_schema(const char *collection)
{
	STATEMENT(query, ON_HOST,
			  "SELECT schema FROM public.inferred_schemas WHERE collection_name = $1");
	Row *row = query_row(&query, ARGS(arg_text(collection)));
	StoredJson schema = row ? row_json(row, "schema") : (StoredJson){0};

	return stored_json(&schema);
}

void
host_set_model(const LiveSpec *live, const text *spec, FlowId last_pub_id)
{
	STATEMENT(
		query, RUNS_HOST_CODE,
		"UPDATE public.live_specs SET spec = $2, last_pub_id = $3 WHERE id::macaddr8 = $1");

	query_run(&query, ARGS(arg_id(live->id), arg_json(spec), arg_id(last_pub_id)));
}

/*
 * Makes the controller rebuild the task.  NULL would not do, being the hash of no dependencies,
 * and a value used before might be one that the controller is already backing off from.
 */
void
host_spoil_hash(const LiveSpec *live)
{
	STATEMENT(query, RUNS_HOST_CODE,
			  "UPDATE public.live_specs "
			  "SET dependency_hash = 'flowrules:'::text || internal.id_generator()::text "
			  "WHERE id::macaddr8 = $1");

	query_run(&query, ARGS(arg_id(live->id)));
}

/* Puts back the built spec that a row had before this transaction. */
void
host_rewind(const LiveSpec *before)
{
	STATEMENT(query, RUNS_HOST_CODE,
			  "UPDATE public.live_specs SET built_spec = $2 WHERE id::macaddr8 = $1");

	query_run(&query, ARGS(arg_id(before->id), arg_datum(JSONOID, before->built_spec.datum)));
}

/* Puts back the writes_to and the edges that a capture had before this transaction. */
void
host_restore_targets(const LiveSpec *before)
{
	STATEMENT(set_array, RUNS_HOST_CODE,
			  "UPDATE public.live_specs SET writes_to = $2 WHERE id::macaddr8 = $1");
	STATEMENT(delete_edges, RUNS_HOST_CODE,
			  "DELETE FROM public.live_spec_flows "
			  "WHERE source_id::macaddr8 = $1 AND flow_type::text = 'capture'");
	STATEMENT(find_targets, ON_HOST, SELECT_TARGETS);
	STATEMENT(lock_targets, ON_HOST, SELECT_TARGETS " FOR KEY SHARE SKIP LOCKED");
	STATEMENT(add_edges, RUNS_HOST_CODE,
			  "INSERT INTO public.live_spec_flows (source_id, target_id, flow_type) "
			  "SELECT $1, id, 'capture' FROM public.live_specs "
			  "WHERE catalog_name::text = ANY ($2)");
	Arg id = arg_id(before->id);
	Arg targets = arg_datum(TEXTARRAYOID, before->writes_to);

	/* An edge's foreign key would wait for a reader's commit, which may be waiting for ours. */
	if (query_run(&lock_targets, ARGS(targets)) < query_run(&find_targets, ARGS(targets)))
		report_concurrent_change(psprintf("a collection of %s", before->name));

	query_run(&set_array, ARGS(id, targets));
	query_run(&delete_edges, ARGS(id));
	query_run(&add_edges, ARGS(id, targets));
}

/*
 * Asks a task's controller to look at its dependencies; any other message might jam it. Returns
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
