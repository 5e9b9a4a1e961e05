/*
 * resets.c
 *		Queries of each collection's latest reset, and of the consents to a reset.
 */
#include "postgres.h"

#include "db/resets.h"

/* A text[] column as a list of C strings.  NIL if it is NULL. */
static List *
row_texts(const Row *row, const char *column)
{
	Datum array = row_datum(row, column, TEXTARRAYOID);

	return array ? texts_from_datum(array) : NIL;
}

/* The latest reset of each of these collections that has had one. */
List *
state_resets(const List *collections)
{
	STATEMENT(query, ON_STATE | REPLANNED,
			  "SELECT * FROM flowrules._resets WHERE collection = ANY ($1)");
	List *resets = NIL;

	foreach_ptr(const Row, row, query_rows(&query, ARGS(arg_texts(collections))))
	{
		Reset *reset = palloc_copy(
			Reset, .collection = row_text(row, "collection"),
			.journals = row_text(row, "journals"), .pub_id = row_id(row, "pub_id"),
			.reset_at = row_time(row, "reset_at"),
			.schema_digest = row_text(row, "schema_digest"),
			.has_schema = row_time(row, "schema_at") != 0,
			.schema_at = row_time(row, "schema_at"),
			.had_writers = row_bool(row, "had_writers"), .is_idle = row_bool(row, "idle"),
			.taken_fields = row_texts(row, "taken_fields"),
			.late_fields = row_texts(row, "late_fields"));

		resets = lappend(resets, reset);
	}
	return resets;
}

/* Adds or replaces the record of a collection's latest reset.  Its live spec must be locked. */
void
state_save_reset(const Reset *reset)
{
	STATEMENT(
		query, ON_STATE,
		"INSERT INTO flowrules._resets (collection, journals, pub_id, reset_at, "
		"  schema_digest, had_writers, idle, taken_fields, late_fields, schema_at) "
		"VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, "
		"  CASE WHEN $10 THEN coalesce($11, clock_timestamp()) END) "
		"ON CONFLICT (collection) DO UPDATE SET journals = $2, pub_id = $3, reset_at = $4, "
		"  schema_digest = $5, had_writers = $6, idle = $7, taken_fields = $8, "
		"  late_fields = $9, schema_at = excluded.schema_at");

	query_run(&query, ARGS(arg_text(reset->collection), arg_text(reset->journals),
						   arg_id(reset->pub_id), arg_time(reset->reset_at),
						   arg_text(reset->schema_digest), arg_bool(reset->had_writers),
						   arg_bool(reset->is_idle), arg_texts(reset->taken_fields),
						   arg_texts(reset->late_fields), arg_bool(reset->has_schema),
						   arg_time(reset->schema_at)));
}

void
state_forget_reset(const char *collection)
{
	STATEMENT(query, ON_STATE | REPLANNED,
			  "DELETE FROM flowrules._resets WHERE collection = $1");

	query_run(&query, ARGS(arg_text(collection)));
}

/* Has accept_reset() been called for the task, and does that still count? */
bool
state_has_consent(const char *task)
{
	STATEMENT(query, SEES_LATEST,
			  "SELECT FROM flowrules._consents "
			  "WHERE materialization = $1 AND until > clock_timestamp()");

	return query_run(&query, ARGS(arg_text(task))) > 0;
}

/* Deletes the task's consent.  One that is being changed right now is newer, and stays. */
void
state_end_consent(const char *task)
{
	STATEMENT(query, ON_STATE,
			  "DELETE FROM flowrules._consents WHERE materialization = (SELECT materialization "
			  "  FROM flowrules._consents WHERE materialization = $1 FOR UPDATE SKIP LOCKED)");

	query_run(&query, ARGS(arg_text(task)));
}
