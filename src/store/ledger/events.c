/*
 * events.c
 *		Writing and pruning the log.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "flowrules.h"
#include "store/ledger.h"
#include "store/query.h"

static bool
repeats_latest(const Event *event)
{
	STATEMENT(query, ON_LEDGER,
			  "SELECT action = $2 AND detail = $3 AS same FROM flowrules.events "
			  "WHERE catalog_name = $1 ORDER BY catalog_name DESC, id DESC LIMIT 1");
	Row *row = query_row(
		&query, ARGS(arg_text(event->name), arg_text(event->action), arg_text(event->detail)));

	return row != NULL && row_bool(row, "same");
}

/* The cause may be NULL. */
void
ledger_log(const Cause *cause, Event event)
{
	STATEMENT(query, ON_LEDGER,
			  "SELECT flowrules._log($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)");
	Cause ids = cause ? *cause : (Cause){0};
	Arg hold_id = {Int64GetDatum(event.hold_id), INT8OID, event.hold_id == 0};

	if (event.observed)
		event.detail = psprintf("Not done, in mode observe: %s", event.detail);
	if (event.once && repeats_latest(&event))
		return;

	query_run(&query, ARGS(arg_text(event.name), arg_text(event.action), arg_text(event.detail),
						   arg_id(ids.pub_id), arg_id(ids.publication_id), arg_id(ids.draft_id),
						   hold_id, arg_text(event.collection), arg_text(event.field),
						   arg_json_text(event.value), arg_bool(event.observed)));
}

/*
 * Deletes events past their retention, but none of this transaction and none that tells of an
 * open hold.  A lift in a draft comes before its hold, so it is matched by its field.
 * Unlike a join, the subqueries cost one lookup for each event whatever the statistics say.
 */
void
ledger_prune_events(void)
{
	STATEMENT(query, ON_LEDGER,
			  "DELETE FROM flowrules.events WHERE id = ANY (ARRAY("
			  "  SELECT id FROM flowrules.events e WHERE at < now() - $1::interval "
			  "  AND CASE WHEN hold_id IS NOT NULL THEN "
			  "    (SELECT closed_at IS NULL FROM flowrules._holds WHERE id = e.hold_id) "
			  "  WHEN field IS NOT NULL THEN "
			  "    (SELECT closed_at IS NULL FROM flowrules._holds "
			  "     WHERE flowrules._entry_hash(materialization, collection, field) = "
			  "       flowrules._entry_hash(e.catalog_name, e.collection, e.field) "
			  "     ORDER BY closed_at DESC NULLS FIRST LIMIT 1) "
			  "  END IS NOT TRUE "
			  "  FOR UPDATE SKIP LOCKED))");

	query_run(&query, ARGS(arg_text(flowrules_event_retention)));
}
