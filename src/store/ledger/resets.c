/*
 * resets.c
 *		Queries of the latest reset of each collection.
 */
#include "postgres.h"

#include "store/ledger.h"
#include "store/probe.h"
#include "store/query.h"

static Reset *
read_reset(const Row *row)
{
	Reset *reset = palloc(sizeof(Reset));

	*reset = (Reset){.collection = row_text(row, "collection"),
					 .journals = row_text(row, "journals"),
					 .pub_id = row_id(row, "pub_id"),
					 .schema_digest = row_text(row, "schema_digest"),
					 .has_schema = row_has_value(row, "schema_at")};
	return reset;
}

/* NULL if flowrules knows of none. */
Reset *
ledger_reset(const char *collection)
{
	STATEMENT(query, ON_LEDGER, "SELECT * FROM flowrules._resets WHERE collection = $1");
	Row *row = query_row(&query, ARGS(arg_text(collection)));

	return row ? read_reset(row) : NULL;
}

/* Has the collection been reset, and not had a real schema since? */
bool
ledger_awaits_schema(const char *collection)
{
	return probe_name("_resets_awaiting_schema", collection);
}

List *
ledger_resets(void)
{
	STATEMENT(query, ON_LEDGER, "SELECT * FROM flowrules._resets ORDER BY collection");
	List *resets = query_rows(&query, NO_ARGS);
	ListCell *cell;

	foreach(cell, resets)
		lfirst(cell) = read_reset(lfirst(cell));
	return resets;
}

/* Starts the clock of the collection's holds if it has its schema, and stops it if not. */
void
ledger_save_reset(const Reset *reset)
{
	STATEMENT(query, ON_LEDGER,
			  "INSERT INTO flowrules._resets "
			  "VALUES ($1, $2, $3, $4, CASE WHEN $5 THEN clock_timestamp() END) "
			  "ON CONFLICT (collection) DO UPDATE SET journals = $2, pub_id = $3, "
			  "schema_digest = $4, schema_at = excluded.schema_at");

	query_run(&query, ARGS(arg_text(reset->collection), arg_text(reset->journals),
						   arg_id(reset->pub_id), arg_text(reset->schema_digest),
						   arg_bool(reset->has_schema)));
}

void
ledger_forget_reset(const char *collection)
{
	STATEMENT(query, ON_LEDGER, "DELETE FROM flowrules._resets WHERE collection = $1");

	query_run(&query, ARGS(arg_text(collection)));
}
