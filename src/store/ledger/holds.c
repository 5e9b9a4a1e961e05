/*
 * holds.c
 *		Queries of holds.
 *
 * Whoever writes a hold has its materialization's row locked.  Reads see the latest holds,
 * since a commit's snapshot is older than its locks; writing one that the snapshot lacks is
 * then a serialization failure.
 */
#include "postgres.h"

#include "store/conflict.h"
#include "store/ledger.h"
#include "store/probe.h"
#include "store/query.h"

#define SELECT_OPEN_HOLDS \
	"SELECT * FROM flowrules._holds WHERE closed_at IS NULL AND materialization = $1 "

const char *
hold_state_name(HoldState state)
{
	static const char *const names[] = {
		[HOLD_KEPT] = "kept",		  [HOLD_HELD] = "held",
		[HOLD_LAPSED] = "lapsed",	  [HOLD_RETURNING] = "returning",
		[HOLD_ABORTED] = "aborted",	  [HOLD_RESTORED] = "restored",
		[HOLD_DISABLED] = "disabled", [HOLD_SUPERSEDED] = "superseded",
		[HOLD_RELEASED] = "released"};

	return names[state];
}

static Hold *
read_hold(const Row *row)
{
	Hold *hold = palloc(sizeof(Hold));
	const char *state = row_text(row, "state");

	*hold = (Hold){.id = row_int64(row, "id"),
				   .binding =
					   binding_recall(row_text(row, "collection"), row_text(row, "resource")),
				   .entry = entry_recall(row_text(row, "kind"), row_text(row, "spelling"),
										 row_text(row, "config")),
				   .state = HOLD_KEPT,
				   .is_dormant = row_bool(row, "dormant"),
				   .changed_at = row_int64(row, "changed_at"),
				   .build_id = row_id(row, "build_id"),
				   .disabling_draft_id = row_id(row, "disabling_draft_id"),
				   .disabling_publication_id = row_id(row, "disabling_publication_id")};
	while (hold->state < HOLD_RELEASED && strcmp(state, hold_state_name(hold->state)) != 0)
		hold->state++;
	return hold;
}

/* A materialization's open holds on these collections, or on all if the list is NIL. */
List *
ledger_open_holds(const char *materialization, const List *collections)
{
	STATEMENT(all, SEES_LATEST, SELECT_OPEN_HOLDS "ORDER BY id");
	STATEMENT(one, SEES_LATEST,
			  SELECT_OPEN_HOLDS "AND hashtext(collection) = hashtext($2) "
								"AND collection = $2 ORDER BY id");
	Arg name = arg_text(materialization);
	List *holds = NIL;
	ListCell *cell;

	if (!probe_name("_holds_by_task", materialization))
		return NIL;
	if (collections == NIL)
		holds = query_rows(&all, ARGS(name));
	foreach(cell, collections)
		holds = list_concat(holds, query_rows(&one, ARGS(name, arg_text(lfirst(cell)))));
	foreach(cell, holds)
		lfirst(cell) = read_hold(lfirst(cell));
	return holds;
}

/* The materializations with an open hold on a collection, or on any if it is NULL. */
List *
ledger_holders(const char *collection)
{
	STATEMENT(any, SEES_LATEST,
			  "SELECT DISTINCT materialization FROM flowrules._holds "
			  "WHERE closed_at IS NULL ORDER BY 1");
	STATEMENT(one, SEES_LATEST,
			  "SELECT DISTINCT materialization FROM flowrules._holds "
			  "WHERE num_nulls(closed_at) = 1 AND collection = $1 ORDER BY 1");

	if (collection == NULL)
		return rows_texts(query_rows(&any, NO_ARGS), "materialization");
	if (!probe_name("_holds_by_collection", collection))
		return NIL;
	return rows_texts(query_rows(&one, ARGS(arg_text(collection))), "materialization");
}

/* The ids, as text, of a materialization's holds whose grace period is over. */
List *
ledger_due_holds(const char *materialization)
{
	STATEMENT(query, ON_LEDGER,
			  "SELECT id FROM flowrules.holds WHERE closed_at IS NULL "
			  "AND materialization = $1 AND due_at <= clock_timestamp()");

	return rows_texts(query_rows(&query, ARGS(arg_text(materialization))), "id");
}

/* The hold of this entry that closed last, in any binding of the collection; or NULL. */
Hold *
ledger_closed_hold(const char *materialization, const char *collection, const Entry *entry)
{
	STATEMENT(query, SEES_LATEST,
			  "SELECT * FROM flowrules._holds "
			  "WHERE flowrules._entry_hash(materialization, collection, field) = "
			  "  flowrules._entry_hash($1, $2, $4) AND closed_at IS NOT NULL "
			  "AND materialization = $1 AND collection = $2 AND kind = $3 AND field = $4 "
			  "ORDER BY closed_at DESC LIMIT 1");
	Row *row =
		query_row(&query, ARGS(arg_text(materialization), arg_text(collection),
							   arg_text(entry_kind_name(entry->kind)), arg_text(entry->field)));

	return row ? read_hold(row) : NULL;
}

/*
 * Stores a new hold and sets its id, or updates an open one.  The update must fit neither
 * index of the open holds, or the planner might scan that instead of looking up the id.
 */
void
ledger_save_hold(const char *materialization, Hold *hold, const Cause *cause)
{
	STATEMENT(
		insert, ON_LEDGER,
		"INSERT INTO flowrules._holds (resource, resource_path, spelling, config, state, "
		"  closed_at, build_id, dormant, materialization, collection, kind, field, pub_id) "
		"VALUES ($1, $2, $3, $4, $5, CASE WHEN $6 THEN clock_timestamp() END, $7, $8, "
		"  $9, $10, $11, $12, $13) RETURNING id");
	STATEMENT(
		update, ON_LEDGER,
		"UPDATE flowrules._holds "
		"SET resource = $1, resource_path = $2, spelling = $3, config = $4, state = $5, "
		"  closed_at = CASE WHEN $6 THEN clock_timestamp() END, build_id = $7, dormant = $8, "
		"  changed_at = CASE WHEN (state, build_id) IS DISTINCT FROM ($5, $7) "
		"    THEN clock_timestamp() ELSE changed_at END "
		"WHERE id = $9 AND coalesce(closed_at, 'infinity') = 'infinity'");
	Arg args[] = {arg_json_text(span_to_cstring(hold->binding->resource)),
				  arg_texts(binding_path(hold->binding)),
				  arg_json_text(span_to_cstring(hold->entry.name)),
				  arg_json_text(span_to_cstring(hold->entry.config)),
				  arg_text(hold_state_name(hold->state)),
				  arg_bool(!hold_is_open(hold)),
				  arg_id(hold->build_id),
				  arg_bool(hold->is_dormant),
				  hold->id == 0 ? arg_text(materialization) : arg_int64(hold->id),
				  arg_text(binding_collection(hold->binding)),
				  arg_text(entry_kind_name(hold->entry.kind)),
				  arg_text(hold->entry.field),
				  arg_id(cause->pub_id)};

	if (hold->id == 0)
		hold->id = row_int64(query_row(&insert, args, lengthof(args)), "id");
	else if (query_run(&update, args, lengthof(args)) == 0)
		report_concurrent_change(materialization);
}

/* Records Sweep's attempt to disable the hold's binding or task.  Either id may be zero. */
void
ledger_set_disabling(const Hold *hold, FlowId draft_id, FlowId publication_id)
{
	STATEMENT(query, ON_LEDGER,
			  "UPDATE flowrules._holds SET disabling_draft_id = $2, "
			  "disabling_publication_id = $3, changed_at = CASE WHEN "
			  "disabling_draft_id IS NULL THEN clock_timestamp() ELSE changed_at END "
			  "WHERE id = $1");

	query_run(&query, ARGS(arg_int64(hold->id), arg_id(draft_id), arg_id(publication_id)));
}

/* Is this one of Sweep's drafts?  If so, says whether all the holds in it are still due. */
bool
ledger_is_disabling(FlowId draft_id, bool *still_due)
{
	STATEMENT(query, SEES_LATEST,
			  "SELECT bool_and(((SELECT due_at FROM flowrules.holds WHERE id = h.id) "
			  "  <= clock_timestamp()) IS TRUE) AS due FROM flowrules._holds h "
			  "WHERE disabling_draft_id = $1 HAVING count(*) > 0");
	Row *row = probe_id("_holds_by_draft", draft_id) ? query_row(&query, ARGS(arg_id(draft_id)))
													 : NULL;

	if (still_due != NULL)
		*still_due = row != NULL && row_bool(row, "due");
	return row != NULL;
}
