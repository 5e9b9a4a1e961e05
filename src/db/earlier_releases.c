/*
 * earlier_releases.c
 *		Queries for the conversion of what releases 0.1.0 and 0.2.0 stored.
 */
#include "postgres.h"

#include "commands/extension.h"

#include "db/earlier_releases.h"

/* An OldGate for each gate whose capture has no findings. */
List *
state_old_gates(void)
{
	STATEMENT(query, ON_STATE,
			  "SELECT catalog_name, roots FROM flowrules._gates g WHERE NOT EXISTS ("
			  "  SELECT FROM flowrules._findings f WHERE f.catalog_name = g.catalog_name) "
			  "ORDER BY catalog_name");
	List *gates = NIL;

	foreach_ptr(const Row, row, query_rows(&query, NO_ARGS))
		gates = lappend(gates,
						palloc_copy(OldGate, row_text(row, "catalog_name"),
									texts_from_datum(row_datum(row, "roots", TEXTARRAYOID))));
	return gates;
}

/* The earliest time, and the earliest publication, at which flowrules is known to have been there. */
Row *
state_first_trace(void)
{
	STATEMENT(query, ON_STATE,
			  "SELECT least((SELECT min(at) FROM flowrules.events), "
			  "  (SELECT min(changed_at) FROM flowrules._gates)) AS at, "
			  "(SELECT pub_id FROM flowrules.events ORDER BY pub_id LIMIT 1) AS pub_id");

	return query_row(&query, NO_ARGS);
}

/* The capture's last model from before the row that state_first_trace() gave, or NULL. */
const text *
host_model_before_trace(const LiveSpec *capture, const Row *trace)
{
	STATEMENT(query, ON_HOST,
			  "SELECT spec FROM public.publication_specs "
			  "WHERE live_spec_id = $1 AND published_at < $2 AND (pub_id < $3) IS NOT FALSE "
			  "ORDER BY pub_id DESC LIMIT 1");
	const Row *row =
		query_row(&query, ARGS(arg_id(capture->id), arg_time(row_time(trace, "at")),
							   arg_id(row_id(trace, "pub_id"))));

	return row ? stored_json(row_json(row, "spec")) : NULL;
}

/* The collections whose record of a reset does not say which fields that took away. */
List *
state_old_resets(void)
{
	STATEMENT(query, ON_STATE,
			  "SELECT collection FROM flowrules._resets WHERE taken_fields IS NULL ORDER BY 1");

	return query_texts(&query, NO_ARGS);
}

/* The fields of a collection that have an open hold. */
List *
state_fields_on_hold(const char *collection)
{
	STATEMENT(query, ON_STATE,
			  "SELECT DISTINCT field FROM flowrules._holds "
			  "WHERE collection = $1 AND closed_at IS NULL ORDER BY 1");

	return query_texts(&query, ARGS(arg_text(collection)));
}

/* Forgets the edits, and returns them.  Their lifts stay, since a client may have read the text. */
List *
state_take_old_edits(void)
{
	STATEMENT(take, ON_STATE,
			  "WITH taken AS (DELETE FROM flowrules._draft_edits WHERE notes IS NULL "
			  "  RETURNING draft_id, materialization, added, requested, digest) "
			  "TABLE taken ORDER BY draft_id, materialization");
	STATEMENT(lifts, ON_STATE,
			  "SELECT * FROM flowrules._lifts WHERE draft_id = $1 AND materialization = $2 "
			  "AND NOT taken_back AND NOT settled AND undone_at IS NULL ORDER BY id");
	List *edits = NIL;

	foreach_ptr(const Row, row, query_rows(&take, NO_ARGS))
	{
		OldEdit *old = palloc_copy(OldEdit, .draft_id = row_id(row, "draft_id"),
								   .edit.materialization = row_text(row, "materialization"),
								   .edit.added = row_bool(row, "added"),
								   .edit.requested = row_bool(row, "requested"),
								   .edit.digest = row_text(row, "digest"));
		List *rows = query_rows(
			&lifts, ARGS(arg_id(old->draft_id), arg_text(old->edit.materialization)));

		foreach_ptr(const Row, lift, rows)
			old->lifts = lappend(old->lifts, read_stored_entry(lift));
		edits = lappend(edits, old);
	}
	return edits;
}

/* Appends an UnseenSpec for each row. */
static List *
add_unseen(List *specs, const List *rows)
{
	foreach_ptr(const Row, row, rows)
		specs = lappend(specs,
						palloc_copy(UnseenSpec, row_text(row, "name"), row_time(row, "since")));
	return specs;
}

/*
 * The specs that an earlier release had marked as behind, and those that were written during
 * its pause.  A name may repeat.
 */
List *
state_unseen_specs(void)
{
	STATEMENT(behind, ON_STATE,
			  "SELECT materialization AS name, min(since) AS since FROM flowrules._behind "
			  "WHERE is_collection IS NULL GROUP BY 1 ORDER BY 1");
	STATEMENT(paused, ON_STATE,
			  "SELECT least(since, unseen_since) AS since FROM flowrules._pause "
			  "WHERE keeps_record IS NULL");
	STATEMENT(written, ON_HOST,
			  "SELECT catalog_name AS name, $1 AS since FROM public.live_specs "
			  "WHERE updated_at >= $1 ORDER BY 1");
	const Row *pause = query_row(&paused, NO_ARGS);
	List *specs = add_unseen(NIL, query_rows(&behind, NO_ARGS));

	if (pause == NULL)
		return specs;
	return add_unseen(specs, query_rows(&written, ARGS(arg_time(row_time(pause, "since")))));
}

/*
 * Calls _replace_old_release() as if outside the update script.  pg_dump would take a grant
 * that such a script makes for the extension's own, and leave it out.
 */
void
state_replace_old_release(void)
{
	STATEMENT(query, ON_STATE, "SELECT flowrules._replace_old_release()");
	bool in_script = creating_extension;

	creating_extension = false;
	PG_TRY();
	{
		query_run(&query, NO_ARGS);
	}
	PG_FINALLY();
	{
		creating_extension = in_script;
	}
	PG_END_TRY();
}
