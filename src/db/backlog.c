/*
 * backlog.c
 *		Queries of what Settle had to leave for later, and of what else a sweep has to look at.
 */
#include "postgres.h"

#include "db/backlog.h"
#include "db/probe.h"

/* What a spec has to catch up with.  Nearly always that is nothing, and no query is run. */
Backlog
state_backlog(const char *name)
{
	STATEMENT(marks, SEES_LATEST | REPLANNED,
			  "SELECT * FROM flowrules._behind WHERE materialization = $1 ORDER BY since");
	STATEMENT(owed, SEES_LATEST | REPLANNED,
			  "SELECT * FROM flowrules._owed WHERE materialization = $1 ORDER BY position");
	Backlog backlog = {0};

	if (!state_has_record(OF_SPEC_BEHIND, arg_text(name)))
		return backlog;

	foreach_ptr(const Row, row, query_rows(&marks, ARGS(arg_text(name))))
	{
		LiveSpec *kept = palloc_copy(LiveSpec, .name = name, .spec = row_json(row, "spec"),
									 .built_spec = row_json(row, "built_spec"),
									 .journals = row_text(row, "journals"));

		backlog.marks = lappend(backlog.marks, row_text(row, "id"));
		if (kept->spec.datum)
			backlog.kept = lappend(backlog.kept, kept);
	}
	foreach_ptr(const Row, row, query_rows(&owed, ARGS(arg_text(name))))
		backlog.owed = lappend(backlog.owed, read_stored_entry(row));
	return backlog;
}

/* Marks specs as behind, so that their next step looks at all their entries.  This never waits. */
void
state_mark_behind(const List *names, SpecType type)
{
	STATEMENT(query, ON_STATE,
			  "INSERT INTO flowrules._behind (materialization, is_collection) "
			  "SELECT unnest($1), $2");

	if (names != NIL)
		query_run(&query, ARGS(arg_texts(names), arg_bool(type == SPEC_COLLECTION)));
}

/* Marks a spec as behind, and keeps what it was.  A task's built spec is too large to keep. */
void
state_keep_model(const LiveSpec *before)
{
	STATEMENT(
		query, ON_STATE,
		"INSERT INTO flowrules._behind (materialization, is_collection, spec, built_spec, "
		"  journals) VALUES ($1, $2, $3, $4, $5)");
	bool is_collection = before->type == SPEC_COLLECTION;

	query_run(&query, ARGS(arg_text(before->name), arg_bool(is_collection),
						   arg_datum(JSONOID, before->spec.datum),
						   arg_datum(JSONOID, is_collection ? before->built_spec.datum : 0),
						   arg_text(before->journals)));
}

/* Replaces the entries that are owed to a spec, whose row must be locked. */
void
state_set_owed(const char *name, const List *entries)
{
	STATEMENT(forget, SEES_LATEST | REPLANNED,
			  "DELETE FROM flowrules._owed WHERE materialization = $1");
	STATEMENT(
		add, ON_STATE,
		"INSERT INTO flowrules._owed (materialization, position, collection, resource, kind, "
		"  spelling, config) VALUES ($1, $2, $3, $4::json, $5, $6::json, $7::json)");
	int64 position = 0;

	query_run(&forget, ARGS(arg_text(name)));
	foreach_ptr(const StoredEntry, owed, entries)
		query_run(&add, ARGS(arg_text(name), arg_int64(++position), STORED_ENTRY_ARGS(owed)));
}

/* Deletes a backlog that has been dealt with.  A mark that has come since it was read stays. */
void
state_clear_backlog(const char *name, const Backlog *backlog)
{
	STATEMENT(query, SEES_LATEST | REPLANNED,
			  "DELETE FROM flowrules._behind "
			  "WHERE materialization = $1 AND id = ANY ($2::uuid[])");

	if (backlog->marks != NIL)
		query_run(&query, ARGS(arg_text(name), arg_texts(backlog->marks)));
	if (backlog->owed != NIL)
		state_set_owed(name, NIL);
}

/* Records, for status(), that an excluded field has been built as a column of the binding. */
void
state_add_exposure(const char *task, Binding *binding, const char *field)
{
	STATEMENT(query, ON_STATE,
			  "INSERT INTO flowrules._exposures (materialization, collection, resource, field, "
			  "  backfill) VALUES ($1, $2, $3::json, $4, $5)");

	query_run(&query, ARGS(arg_text(task), arg_text(binding_collection(binding)),
						   arg_text(binding_address(binding)), arg_text(field),
						   arg_int64(binding->backfill)));
}

/* What a sweep has to look at, of the kind "draft", "collection" or "task". */
List *
state_to_sweep(const char *kind)
{
	STATEMENT(query, SEES_LATEST | REPLANNED,
			  "SELECT DISTINCT name FROM flowrules._to_sweep WHERE kind = $1 ORDER BY 1");

	return query_texts(&query, ARGS(arg_text(kind)));
}

/* Prunes a batch of old rows.  Returns true, and records the sweep, if that was the last. */
bool
state_finish_sweep(void)
{
	STATEMENT(query, ON_STATE, "SELECT flowrules._finish_sweep($1::interval) AS finished");

	return row_bool(query_row(&query, ARGS(arg_text(flowrules_event_retention))), "finished");
}
