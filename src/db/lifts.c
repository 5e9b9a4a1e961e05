/*
 * lifts.c
 *		Queries of what Prepare did to drafts.  Whoever writes these has the draft locked.
 *
 * No endpoint is stored, because a drafted one can hold secrets that are not yet encrypted.  A
 * digest tells whether the user has edited the spec since.
 */
#include "postgres.h"

#include "db/lifts.h"
#include "db/probe.h"

/* Remembers an edit.  A lift that is made again takes the place of its earlier record. */
void
state_add_edit(FlowId draft_id, const DraftEdit *edit, const List *lifts)
{
	STATEMENT(
		query, ON_STATE,
		"WITH edit AS (INSERT INTO flowrules._draft_edits (draft_id, materialization, added, "
		"    requested, digest, written, prepared, expected, advanced) "
		"  VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)), "
		"given AS (SELECT * FROM unnest($10, $11, $12, $13, $14) "
		"  l (collection, resource, kind, spelling, config)), "
		"earlier AS (DELETE FROM flowrules._lifts "
		"  WHERE draft_id = $1 AND materialization = $2 AND added = $3 "
		"  AND (collection, resource::text, kind, spelling::text) IN "
		"    (SELECT collection, resource, kind, spelling FROM given)) "
		"INSERT INTO flowrules._lifts "
		"  (draft_id, materialization, added, collection, resource, kind, spelling, config) "
		"SELECT $1, $2, $3, collection, resource::json, kind, spelling::json, config::json "
		"FROM given");
	List *columns[5] = {NIL};

	foreach_ptr(const Lift, lift, lifts)
		ADD_ROW(columns, binding_collection(lift->binding),
				span_to_cstring(lift->binding->resource), entry_kind_name(lift->entry.kind),
				span_to_cstring(lift->entry.name), span_to_cstring(lift->entry.config));
	query_run(&query, BATCH(columns, arg_id(draft_id), arg_text(edit->materialization),
							arg_bool(edit->added), arg_bool(edit->requested),
							arg_text(edit->digest), arg_datum(JSONOID, edit->written.datum),
							arg_datum(JSONOID, edit->prepared.datum), arg_id(edit->expected),
							arg_id(edit->advanced)));
}

/* The edit of one materialization of a draft, or those of all if it is NULL. */
List *
state_edits(FlowId draft_id, const char *materialization)
{
	STATEMENT(query, SEES_LATEST | REPLANNED,
			  "SELECT * FROM flowrules._draft_edits "
			  "WHERE draft_id = $1 AND ($2 IS NULL OR materialization = $2) "
			  "ORDER BY materialization");
	List *edits = NIL;

	foreach_ptr(const Row, row,
				query_rows(&query, ARGS(arg_id(draft_id), arg_text(materialization))))
		edits = lappend(
			edits,
			palloc_copy(
				DraftEdit, .materialization = row_text(row, "materialization"),
				.added = row_bool(row, "added"), .requested = row_bool(row, "requested"),
				.digest = row_text(row, "digest"), .written = row_json(row, "written"),
				.prepared = row_json(row, "prepared"), .expected = row_id(row, "expected"),
				.advanced = row_id(row, "advanced")));
	return edits;
}

static List *
read_lifts(const List *rows)
{
	List *lifts = NIL;

	foreach_ptr(const Row, row, rows)
		lifts =
			lappend(lifts, palloc_copy(Lift, .draft_id = row_id(row, "draft_id"),
									   .binding = binding_recall(row_text(row, "collection"),
																 row_text(row, "resource")),
									   .entry = entry_recall(row_text(row, "kind"),
															 row_text(row, "spelling"),
															 row_text(row, "config")),
									   .added = row_bool(row, "added"),
									   .taken_back = row_bool(row, "taken_back"),
									   .undone_at = row_time(row, "undone_at"),
									   .undone_by = row_id(row, "undone_by")));
	return lifts;
}

/* The lifts from one materialization of a draft, oldest first. */
List *
state_lifts(FlowId draft_id, const char *materialization)
{
	STATEMENT(query, SEES_LATEST | REPLANNED,
			  "SELECT * FROM flowrules._lifts "
			  "WHERE draft_id = $1 AND materialization = $2 ORDER BY id");

	return read_lifts(query_rows(&query, ARGS(arg_id(draft_id), arg_text(materialization))));
}

/* The lifts from a materialization, in any draft, whose commit flowrules has not seen. */
List *
state_unsettled_lifts(const char *materialization)
{
	STATEMENT(query, SEES_LATEST | REPLANNED,
			  "SELECT * FROM flowrules._lifts "
			  "WHERE materialization = $1 AND NOT settled ORDER BY draft_id, id");

	return read_lifts(query_rows(&query, ARGS(arg_text(materialization))));
}

/* The names of the materializations of a draft that Prepare has edited, now or earlier. */
List *
state_edited_tasks(FlowId draft_id)
{
	STATEMENT(query, SEES_LATEST,
			  "SELECT materialization FROM flowrules._lifts WHERE draft_id = $1 UNION ALL "
			  "SELECT materialization FROM flowrules._draft_edits WHERE draft_id = $1");

	if (!state_has_record(OF_DRAFT_LIFTS, arg_id(draft_id)) &&
		!state_has_record(OF_DRAFT_EDITS, arg_id(draft_id)))
		return NIL;
	return query_texts(&query, ARGS(arg_id(draft_id)));
}

/* Those whose commit flowrules has not seen, each once. */
List *
state_unsettled_tasks(FlowId draft_id)
{
	STATEMENT(query, SEES_LATEST | REPLANNED,
			  "SELECT DISTINCT materialization FROM flowrules._lifts "
			  "WHERE draft_id = $1 AND NOT settled ORDER BY 1");

	return query_texts(&query, ARGS(arg_id(draft_id)));
}

/* Forgets an edit that Undo has taken back, but not its lifts: a client may have read it. */
void
state_take_back_edit(const Cause *cause, const char *materialization)
{
	STATEMENT(query, ON_STATE | REPLANNED,
			  "WITH edit AS (DELETE FROM flowrules._draft_edits "
			  "  WHERE draft_id = $1 AND materialization = $2) "
			  "UPDATE flowrules._lifts "
			  "SET taken_back = true, undone_at = clock_timestamp(), undone_by = $3 "
			  "WHERE draft_id = $1 AND materialization = $2 AND NOT taken_back");

	query_run(&query, ARGS(arg_id(cause->draft_id), arg_text(materialization),
						   arg_id(cause->publication_id)));
}

/*
 * Notes that the commit of a draft has been seen, for one materialization or for all if it is
 * NULL.  The lifts stay for another publication that may have loaded them.
 */
void
state_settle_lifts(FlowId draft_id, const char *materialization)
{
	STATEMENT(query, ON_STATE | REPLANNED,
			  "WITH edit AS (DELETE FROM flowrules._draft_edits "
			  "  WHERE draft_id = $1 AND ($2 IS NULL OR materialization = $2)) "
			  "UPDATE flowrules._lifts SET settled = true, taken_back = true "
			  "WHERE draft_id = $1 AND ($2 IS NULL OR materialization = $2)");

	query_run(&query, ARGS(arg_id(draft_id), arg_text(materialization)));
}

/* For a draft that no publication can commit any more. */
void
state_forget_draft(FlowId draft_id)
{
	STATEMENT(query, ON_STATE | REPLANNED,
			  "WITH edits AS (DELETE FROM flowrules._draft_edits WHERE draft_id = $1) "
			  "DELETE FROM flowrules._lifts WHERE draft_id = $1");

	query_run(&query, ARGS(arg_id(draft_id)));
}
