/*
 * settings.c
 *		Queries of what the operator has set.
 *
 * These see the latest values, so that a change also reaches transactions that are under way.
 */
#include "postgres.h"

#include "model/capture.h"
#include "store/ledger.h"
#include "store/probe.h"
#include "store/query.h"

bool
ledger_is_paused(void)
{
	return probe_table("_pause");
}

/* Attached, and not paused? */
bool
ledger_is_active(void)
{
	STATEMENT(query, SEES_LATEST, "SELECT FROM flowrules._triggers WHERE state <> 'missing'");

	return !ledger_is_paused() && query_run(&query, NO_ARGS) > 0;
}

/* The mode of the longest prefix of the task's name that has one. */
RuleMode
ledger_mode(const char *rule, const char *task)
{
	STATEMENT(query, SEES_LATEST,
			  "SELECT mode FROM flowrules._settings "
			  "WHERE rule = $1 AND mode IS NOT NULL AND starts_with($2, prefix) "
			  "ORDER BY length(prefix) DESC LIMIT 1");
	Row *row = query_row(&query, ARGS(arg_text(rule), arg_text(task)));
	const char *mode = row ? row_text(row, "mode") : "enforce";

	if (strcmp(mode, "enforce") == 0)
		return MODE_ENFORCE;
	return strcmp(mode, "observe") == 0 ? MODE_OBSERVE : MODE_OFF;
}

/* The image may be NULL, and may have a tag or a digest. */
bool
ledger_is_filesource(const char *image)
{
	STATEMENT(query, SEES_LATEST, "SELECT FROM flowrules.connectors WHERE image_name = $1");
	const char *name;

	if (image == NULL)
		return false;
	name = image_name(image);
	if (!probe_name("_connector_changes_pkey", name))
		return probe_name("_shipped_connectors_pkey", name);
	return query_run(&query, ARGS(arg_text(name))) > 0;
}

/* A new row in place of the old, so that two sweeps never wait for each other. */
void
ledger_mark_swept(void)
{
	STATEMENT(query, ON_LEDGER,
			  "WITH earlier AS (DELETE FROM flowrules._sweeps WHERE ctid = ANY (ARRAY("
			  "  SELECT ctid FROM flowrules._sweeps FOR UPDATE SKIP LOCKED))) "
			  "INSERT INTO flowrules._sweeps VALUES (clock_timestamp())");

	query_run(&query, NO_ARGS);
}
