/*
 * callers.c
 *		How a message names the caller, and the command that a tenant can run.
 */
#include "postgres.h"

#include "commands/extension.h"

#include "db/callers.h"
#include "db/query.h"

/* Who is calling, in words. */
char *
state_actor(void)
{
	STATEMENT(query, ON_STATE, "SELECT flowrules._actor() AS actor");

	return row_text(query_row(&query, NO_ARGS), "actor");
}

/* The command by which a tenant calls flowrules_api, or NULL if that is not installed. */
char *
state_api_command(const char *function, const char *task, const char *field,
				  const char *collection)
{
	STATEMENT(is_current, ON_STATE,
			  "SELECT WHERE to_regprocedure('flowrules._api_command(text, text, text, text)') "
			  "IS NOT NULL");
	STATEMENT(query, ON_STATE, "SELECT flowrules._api_command($1, $2, $3, $4)");

	/* Its earlier release has no argument for the collection. */
	if (!OidIsValid(get_extension_oid("flowrules_api", true)) ||
		query_run(&is_current, NO_ARGS) == 0)
		return NULL;
	return linitial(query_texts(&query, ARGS(arg_text(function), arg_text(task),
											 arg_text(field), arg_text(collection))));
}
