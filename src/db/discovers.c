/*
 * discovers.c
 *		Queries of what flowrules remembers of discovers.
 *
 * A capture's row in _findings is guarded like its gate, by its controller's row.  Review cannot
 * take that lock, so it writes to _discovers, and Gate takes the findings over from there.
 */
#include "postgres.h"

#include "db/discovers.h"

/* The findings in a row of _findings or _discovers.  NULL if the row is NULL. */
static StoredFindings *
read_findings(const Row *row)
{
	if (row == NULL)
		return NULL;
	return palloc_copy(StoredFindings,
					   .returned = texts_from_datum(row_datum(row, "returned", TEXTARRAYOID)),
					   .left_out = texts_from_datum(row_datum(row, "left_out", TEXTARRAYOID)));
}

/* The findings for the live model, or NULL if Gate has yet to see the capture. */
StoredFindings *
state_findings(const char *capture)
{
	STATEMENT(query, SEES_LATEST,
			  "SELECT returned, left_out FROM flowrules._findings WHERE catalog_name = $1");

	return read_findings(query_row(&query, ARGS(arg_text(capture))));
}

/* Replaces the findings for the live model. */
void
state_save_findings(const char *capture, const StoredFindings *findings)
{
	STATEMENT(query, ON_STATE,
			  "INSERT INTO flowrules._findings VALUES ($1, $2, $3) "
			  "ON CONFLICT (catalog_name) DO UPDATE SET returned = $2, left_out = $3");

	query_run(&query, ARGS(arg_text(capture), arg_texts(findings->returned),
						   arg_texts(findings->left_out)));
}

/* The findings of the latest discover in a draft, or NULL. */
StoredFindings *
state_draft_findings(const char *capture, FlowId draft_id)
{
	STATEMENT(query, SEES_LATEST,
			  "SELECT returned, left_out FROM flowrules._discovers "
			  "WHERE catalog_name = $1 AND draft_id = $2 ORDER BY at DESC LIMIT 1");

	if (draft_id == 0)
		return NULL;
	return read_findings(query_row(&query, ARGS(arg_text(capture), arg_id(draft_id))));
}

/*
 * The findings of the latest discover with this config, in any draft, or NULL.  With
 * or_any_config, falls back on the latest with another config.
 */
StoredFindings *
state_recent_findings(const char *capture, const char *config, bool or_any_config)
{
	STATEMENT(query, SEES_LATEST,
			  "SELECT returned, left_out FROM flowrules._discovers "
			  "WHERE catalog_name = $1 AND (config = $2 OR $3) "
			  "ORDER BY config = $2 DESC, at DESC LIMIT 1");

	return read_findings(
		query_row(&query, ARGS(arg_text(capture), arg_text(config), arg_bool(or_any_config))));
}

/* Stores the findings of a discover in a draft.  "config" is a digest. */
void
state_save_draft_findings(const char *capture, FlowId draft_id, const char *config,
						  const StoredFindings *findings)
{
	STATEMENT(
		query, ON_STATE,
		"INSERT INTO flowrules._discovers (catalog_name, draft_id, config, returned, left_out) "
		"VALUES ($1, $2, $3, $4, $5) ON CONFLICT (catalog_name, draft_id, config) "
		"DO UPDATE SET returned = $4, left_out = $5, at = DEFAULT");

	query_run(&query, ARGS(arg_text(capture), arg_id(draft_id), arg_text(config),
						   arg_texts(findings->returned), arg_texts(findings->left_out)));
}

/* Remembers, by their digests, discovered bindings that the capture no longer has. */
void
state_add_former_bindings(const char *capture, const List *digests)
{
	STATEMENT(query, ON_STATE,
			  "INSERT INTO flowrules._former_bindings SELECT $1, unnest($2) "
			  "ON CONFLICT DO NOTHING");

	if (digests != NIL)
		query_run(&query, ARGS(arg_text(capture), arg_texts(digests)));
}

/*
 * Those of the bindings that state_add_former_bindings() was told of.  "digests" has one for
 * each.
 */
List *
state_former_bindings(const char *capture, const List *bindings, const List *digests)
{
	STATEMENT(query, SEES_LATEST | REPLANNED,
			  "SELECT n FROM unnest($2) WITH ORDINALITY d (digest, n) "
			  "JOIN flowrules._former_bindings USING (digest) "
			  "WHERE catalog_name = $1 ORDER BY n");
	List *former = NIL;

	if (bindings == NIL)
		return NIL;
	foreach_ptr(const Row, row, query_rows(&query, ARGS(arg_text(capture), arg_texts(digests))))
		former = lappend(former, list_nth(bindings, (int) row_int64(row, "n") - 1));
	return former;
}

/* Notes that what a history row removed is not lost, though the row looks like an auto-discover's. */
void
state_add_intended_removal(const char *capture, FlowId pub_id)
{
	STATEMENT(
		query, ON_STATE,
		"INSERT INTO flowrules._intended_removals VALUES ($1, $2) ON CONFLICT DO NOTHING");

	query_run(&query, ARGS(arg_text(capture), arg_id(pub_id)));
}

/* Was state_add_intended_removal() called for this history row? */
bool
state_is_intended_removal(const char *capture, FlowId pub_id)
{
	STATEMENT(
		query, ON_STATE,
		"SELECT FROM flowrules._intended_removals WHERE catalog_name = $1 AND pub_id = $2");

	return query_run(&query, ARGS(arg_text(capture), arg_id(pub_id))) > 0;
}

/* How many sweeps have woken a controller since Keep acted; -1 if it has not within a day. */
int
state_wakings_since_keep(const char *capture)
{
	STATEMENT(query, ON_STATE | REPLANNED,
			  "SELECT (SELECT count(*) FROM flowrules.events "
			  "  WHERE catalog_name = $1 AND id > kept.id AND action = 'woken') AS wakings "
			  "FROM flowrules.events kept "
			  "WHERE catalog_name = $1 AND action = 'bindings_kept' AND NOT observed "
			  "AND at > now() - interval '1 day' ORDER BY id DESC LIMIT 1");
	const Row *row = query_row(&query, ARGS(arg_text(capture)));

	return row ? (int) row_int64(row, "wakings") : -1;
}

/* The captures that have something to forget once they are deleted, and these others. */
List *
state_remembered_captures(const List *others)
{
	STATEMENT(query, ON_STATE,
			  "SELECT catalog_name COLLATE \"C\" FROM flowrules._gates "
			  "UNION SELECT catalog_name FROM flowrules._findings "
			  "UNION SELECT catalog_name FROM flowrules._intended_removals "
			  "UNION SELECT unnest($1) ORDER BY 1");

	return query_texts(&query, ARGS(arg_texts(others)));
}

/*
 * Deletes all that is stored of a deleted capture, so that a new one of its name inherits
 * nothing.
 */
void
state_forget_capture(const char *capture)
{
	STATEMENT(query, ON_STATE,
			  "WITH gate AS (DELETE FROM flowrules._gates WHERE catalog_name = $1), "
			  "findings AS (DELETE FROM flowrules._findings WHERE catalog_name = $1), "
			  "drafts AS (DELETE FROM flowrules._discovers WHERE catalog_name = $1), "
			  "former AS (DELETE FROM flowrules._former_bindings WHERE catalog_name = $1) "
			  "DELETE FROM flowrules._intended_removals WHERE catalog_name = $1");

	query_run(&query, ARGS(arg_text(capture)));
}
