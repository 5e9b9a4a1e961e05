/*
 * draft_edits.c
 *		Queries of what Prepare did to drafts.  Whoever writes these has the draft locked.
 *
 * No endpoint is stored, because a drafted one can hold secrets that are not yet encrypted.  A
 * digest tells whether the user has edited the spec since.
 */
#include "postgres.h"

#include "db/draft_edits.h"
#include "db/probe.h"

/* Reads a row of _lifts or _owed.  The entry's place is always IN_HELD. */
StoredEntry *
read_stored_entry(const Row *row)
{
	StoredEntry *stored = palloc_copy(
		StoredEntry,
		.binding = binding_recall(row_text(row, "collection"), row_text(row, "resource")),
		.entry = entry_recall(row_text(row, "kind"), row_text(row, "spelling"),
							  row_text(row, "config")));

	stored->entry.place = IN_HELD;
	return stored;
}

/* Has Prepare a record of a spec in this draft, or of an entry that it moved there earlier? */
bool
state_knows_draft(FlowId draft_id)
{
	return state_has_record(OF_DRAFT_LIFTS, arg_id(draft_id)) ||
		   state_has_record(OF_DRAFT_EDITS, arg_id(draft_id));
}

/*
 * Records entries in _lifts.  One that is moved again takes the place of its earlier record, and
 * only the latest that fit the limit are kept, however often a draft is changed and submitted.
 */
static void
add_moved_entries(FlowId draft_id, const DraftEdit *edit, const List *moved)
{
	STATEMENT(add, ON_STATE,
			  "INSERT INTO flowrules._lifts (draft_id, materialization, added, collection, "
			  "  resource, kind, spelling, config) "
			  "VALUES ($1, $2, $3, $4, $5::json, $6, $7::json, $8::json)");
	STATEMENT(forget_earlier, ON_STATE | REPLANNED,
			  "DELETE FROM flowrules._lifts WHERE id = ANY (ARRAY("
			  "  SELECT id FROM (SELECT id, row_number() OVER (PARTITION BY added, collection, "
			  "      resource::text, kind, spelling::text ORDER BY id DESC) AS age, "
			  "    sum(octet_length(resource::text)) OVER (ORDER BY id DESC) AS bytes "
			  "    FROM flowrules._lifts WHERE draft_id = $1 AND materialization = $2) l "
			  "  WHERE age > 1 OR bytes > $3))");
	Arg draft = arg_id(draft_id);
	Arg name = arg_text(edit->materialization);

	foreach_ptr(const StoredEntry, stored, moved)
		query_run(&add, ARGS(draft, name, arg_bool(edit->added), STORED_ENTRY_ARGS(stored)));
	if (moved != NIL)
		query_run(&forget_earlier, ARGS(draft, name, arg_int64(MAX_RECORDS_BYTES)));
}

/*
 * Records an edit, and the entries that it moved.  If the spec has an edit on record already,
 * as in a sealed draft, that record stays.
 */
void
state_add_edit(FlowId draft_id, const DraftEdit *edit, const List *moved)
{
	STATEMENT(
		query, ON_STATE,
		"INSERT INTO flowrules._draft_edits (draft_id, materialization, added, requested, "
		"  digest, written, notes) VALUES ($1, $2, $3, $4, $5, $6, coalesce($7, '')) "
		"ON CONFLICT DO NOTHING");

	query_run(&query,
			  ARGS(arg_id(draft_id), arg_text(edit->materialization), arg_bool(edit->added),
				   arg_bool(edit->requested), arg_text(edit->digest),
				   arg_datum(JSONOID, edit->written.datum), arg_text(edit->notes)));
	add_moved_entries(draft_id, edit, moved);
}

/* The edit of one materialization of a draft, or those of all if it is NULL. */
List *
state_edits(FlowId draft_id, const char *materialization)
{
	STATEMENT(
		query, SEES_LATEST | REPLANNED,
		"SELECT *, nullif(notes, '') AS lines FROM flowrules._draft_edits "
		"WHERE draft_id = $1 AND ($2 IS NULL OR materialization = $2) AND notes IS NOT NULL "
		"ORDER BY materialization");
	List *edits = NIL;

	foreach_ptr(const Row, row,
				query_rows(&query, ARGS(arg_id(draft_id), arg_text(materialization))))
	{
		DraftEdit *edit = palloc_copy(
			DraftEdit, .materialization = row_text(row, "materialization"),
			.added = row_bool(row, "added"), .requested = row_bool(row, "requested"),
			.digest = row_text(row, "digest"), .written = row_json(row, "written"),
			.notes = row_text(row, "lines"));

		edits = lappend(edits, edit);
	}
	return edits;
}

/* The entries that Prepare has ever moved in one materialization of a draft, newest first. */
List *
state_moved_entries(FlowId draft_id, const char *materialization)
{
	STATEMENT(query, SEES_LATEST | REPLANNED,
			  "SELECT * FROM flowrules._lifts "
			  "WHERE draft_id = $1 AND materialization = $2 ORDER BY id DESC");
	List *entries = NIL;

	foreach_ptr(const Row, row,
				query_rows(&query, ARGS(arg_id(draft_id), arg_text(materialization))))
	{
		StoredEntry *stored = read_stored_entry(row);

		stored->is_from_copy = row_bool(row, "added");
		entries = lappend(entries, stored);
	}
	return entries;
}

/* Forgets an edit, but not the entries that it moved: a client may have read the edited text. */
void
state_forget_edit(FlowId draft_id, const char *materialization)
{
	STATEMENT(
		query, ON_STATE | REPLANNED,
		"DELETE FROM flowrules._draft_edits WHERE draft_id = $1 AND materialization = $2");

	query_run(&query, ARGS(arg_id(draft_id), arg_text(materialization)));
}

/* Records a task's bindings as they are submitted.  "model" has only those, or is NULL for a copy. */
void
state_add_submission(const Cause *cause, const char *materialization, const text *model)
{
	STATEMENT(query, ON_STATE,
			  "INSERT INTO flowrules._submissions (draft_id, publication_id, materialization, "
			  "  model) VALUES ($1, $2, $3, $4)");

	query_run(&query, ARGS(arg_id(cause->draft_id), arg_id(cause->publication_id),
						   arg_text(materialization), arg_json(model)));
}

/* Is a task on record for the cause's publication?  If so, this sets *model, to zero for a copy. */
bool
state_submission(const Cause *cause, const char *materialization, StoredJson *model)
{
	STATEMENT(query, SEES_LATEST | REPLANNED,
			  "SELECT model FROM flowrules._submissions "
			  "WHERE draft_id = $1 AND publication_id = $2 AND materialization = $3");
	const Row *row =
		query_row(&query, ARGS(arg_id(cause->draft_id), arg_id(cause->publication_id),
							   arg_text(materialization)));

	if (row != NULL)
		*model = row_json(row, "model");
	return row != NULL;
}

/* Forgets what the cause's publication submitted, or without one, what any of its draft did. */
void
state_forget_submissions(const Cause *cause)
{
	STATEMENT(query, ON_STATE | REPLANNED,
			  "DELETE FROM flowrules._submissions "
			  "WHERE draft_id = $1 AND ($2 IS NULL OR publication_id = $2)");

	query_run(&query, ARGS(arg_id(cause->draft_id), arg_id(cause->publication_id)));
}

/* Forgets all about a draft that no publication can commit any more. */
void
state_forget_draft(FlowId draft_id)
{
	STATEMENT(query, ON_STATE | REPLANNED,
			  "WITH edits AS (DELETE FROM flowrules._draft_edits WHERE draft_id = $1), "
			  "submissions AS (DELETE FROM flowrules._submissions WHERE draft_id = $1) "
			  "DELETE FROM flowrules._lifts WHERE draft_id = $1");

	query_run(&query, ARGS(arg_id(draft_id)));
}
