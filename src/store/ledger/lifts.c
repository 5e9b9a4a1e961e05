/*
 * lifts.c
 *		Queries of what Prepare did to drafts.
 *
 * No spec is stored, because a drafted one can hold secrets that are not yet encrypted.  A
 * digest tells whether the user has edited it since, and the cuts turn it back if they have
 * not.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "json/json.h"
#include "store/ledger.h"
#include "store/probe.h"
#include "store/query.h"

#define SELECT_EDITS \
	"SELECT *, cut_offsets::text[] AS offsets FROM flowrules._draft_edits WHERE draft_id = $1 "

char *
digest_of(const text *document)
{
	Datum hash = DirectFunctionCall1(sha256_bytea, PointerGetDatum(document));

	return TextDatumGetCString(
		DirectFunctionCall2(binary_encode, hash, CStringGetTextDatum("hex")));
}

void
ledger_add_lift(FlowId draft_id, const DraftEdit *edit, Binding *binding, const Entry *entry)
{
	STATEMENT(query, ON_LEDGER,
			  "INSERT INTO flowrules._lifts (draft_id, materialization, "
			  "collection, resource, kind, spelling, config, added) "
			  "VALUES ($1, $2, $3, $4, $5, $6, $7, $8)");

	query_run(&query,
			  ARGS(arg_id(draft_id), arg_text(edit->materialization),
				   arg_text(binding_collection(binding)),
				   arg_json_text(span_to_cstring(binding->resource)),
				   arg_text(entry_kind_name(entry->kind)),
				   arg_json_text(span_to_cstring(entry->name)),
				   arg_json_text(span_to_cstring(entry->config)), arg_bool(edit->added)));
}

/* The lifts from one materialization of a draft, oldest first. */
List *
ledger_lifts(FlowId draft_id, const char *materialization)
{
	STATEMENT(query, SEES_LATEST,
			  "SELECT * FROM flowrules._lifts "
			  "WHERE draft_id = $1 AND materialization = $2 ORDER BY id");
	List *lifts = query_rows(&query, ARGS(arg_id(draft_id), arg_text(materialization)));
	ListCell *cell;

	foreach(cell, lifts)
	{
		const Row *row = lfirst(cell);
		Lift *lift = palloc(sizeof(Lift));

		*lift = (Lift){
			.binding = binding_recall(row_text(row, "collection"), row_text(row, "resource")),
			.entry = entry_recall(row_text(row, "kind"), row_text(row, "spelling"),
								  row_text(row, "config")),
			.added = row_bool(row, "added"),
			.taken_back = row_bool(row, "taken_back"),
			.undone_at = row_int64(row, "undone_at"),
			.undone_by = row_id(row, "undone_by")};
		lfirst(cell) = lift;
	}
	return lifts;
}

/* The names of a draft's materializations that have lifts. */
List *
ledger_lifted_tasks(FlowId draft_id)
{
	STATEMENT(query, SEES_LATEST,
			  "SELECT DISTINCT materialization FROM flowrules._lifts "
			  "WHERE draft_id = $1 ORDER BY 1");

	if (!probe_id("_lifts_by_draft", draft_id))
		return NIL;
	return rows_texts(query_rows(&query, ARGS(arg_id(draft_id))), "materialization");
}

/* The drafts that have lifts or edits, as pointers to their ids. */
List *
ledger_lifted_drafts(void)
{
	STATEMENT(query, SEES_LATEST,
			  "SELECT draft_id FROM flowrules._lifts "
			  "UNION SELECT draft_id FROM flowrules._draft_edits ORDER BY 1");
	List *drafts = query_rows(&query, NO_ARGS);
	ListCell *cell;

	foreach(cell, drafts)
	{
		FlowId *id = palloc(sizeof(FlowId));

		*id = row_id(lfirst(cell), "draft_id");
		lfirst(cell) = id;
	}
	return drafts;
}

/*
 * Only when no publication of the draft is queued: the agent may have loaded it with the lifts.
 */
void
ledger_drop_taken_back(FlowId draft_id)
{
	STATEMENT(query, ON_LEDGER,
			  "DELETE FROM flowrules._lifts WHERE draft_id = $1 AND taken_back");

	query_run(&query, ARGS(arg_id(draft_id)));
}

void
ledger_add_edit(FlowId draft_id, const DraftEdit *edit)
{
	STATEMENT(query, ON_LEDGER,
			  "INSERT INTO flowrules._draft_edits "
			  "VALUES ($1, $2, $3, $4, $5, $6::integer[], $7)");
	List *offsets = NIL;
	List *bytes = NIL;
	ListCell *cell;

	foreach(cell, edit->cuts)
	{
		const Cut *cut = lfirst(cell);

		offsets = lappend(offsets, psprintf("%d", cut->offset));
		bytes = lappend(bytes, (void *) cut->bytes);
	}
	query_run(&query, ARGS(arg_id(draft_id), arg_text(edit->materialization),
						   arg_bool(edit->added), arg_bool(edit->requested),
						   arg_text(edit->digest), arg_texts(offsets), arg_texts(bytes)));
}

static DraftEdit *
read_edit(const Row *row)
{
	DraftEdit *edit = palloc(sizeof(DraftEdit));
	List *bytes = texts_from_datum(row_datum(row, "cut_bytes"));
	ListCell *cell;

	*edit = (DraftEdit){.materialization = row_text(row, "materialization"),
						.added = row_bool(row, "added"),
						.requested = row_bool(row, "requested"),
						.digest = row_text(row, "digest")};
	foreach(cell, texts_from_datum(row_datum(row, "offsets")))
	{
		Cut *cut = palloc(sizeof(Cut));

		*cut = (Cut){pg_strtoint32(lfirst(cell)), list_nth(bytes, foreach_current_index(cell))};
		edit->cuts = lappend(edit->cuts, cut);
	}
	return edit;
}

/* NULL if Prepare has not edited this materialization of the draft. */
DraftEdit *
ledger_edit(FlowId draft_id, const char *materialization)
{
	STATEMENT(query, SEES_LATEST, SELECT_EDITS "AND materialization = $2");
	Row *row = query_row(&query, ARGS(arg_id(draft_id), arg_text(materialization)));

	return row ? read_edit(row) : NULL;
}

List *
ledger_edits(FlowId draft_id)
{
	STATEMENT(query, SEES_LATEST, SELECT_EDITS "ORDER BY materialization");
	List *edits = query_rows(&query, ARGS(arg_id(draft_id)));
	ListCell *cell;

	foreach(cell, edits)
		lfirst(cell) = read_edit(lfirst(cell));
	return edits;
}

/* Forgets an edit, and marks its lifts.  There is no cause if the draft was left as it is. */
void
ledger_take_back_edit(FlowId draft_id, const char *materialization, const Cause *undone_by)
{
	STATEMENT(query, ON_LEDGER,
			  "WITH edit AS (DELETE FROM flowrules._draft_edits "
			  "  WHERE draft_id = $1 AND materialization = $2) "
			  "UPDATE flowrules._lifts "
			  "SET taken_back = true, undone_at = CASE WHEN $3 THEN clock_timestamp() END, "
			  "  undone_by = $4 "
			  "WHERE draft_id = $1 AND materialization = $2 AND NOT taken_back");

	query_run(&query,
			  ARGS(arg_id(draft_id), arg_text(materialization), arg_bool(undone_by != NULL),
				   arg_id(undone_by ? undone_by->publication_id : 0)));
}
