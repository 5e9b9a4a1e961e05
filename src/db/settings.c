/*
 * settings.c
 *		Queries of what the operator has set.
 *
 * Settings are read as they are now, so that a change also reaches transactions under way.
 */
#include "postgres.h"

#include "db/probe.h"
#include "db/settings.h"

/* Has an operator paused flowrules?  Every commit asks, so this runs no query. */
bool
state_is_paused(void)
{
	return state_has_record(OF_PAUSE, arg_bool(true));
}

/* Is flowrules attached to the host, and not paused? */
bool
state_is_active(void)
{
	STATEMENT(query, SEES_LATEST, "SELECT FROM flowrules._triggers WHERE state <> 'missing'");

	return !state_is_paused() && query_run(&query, NO_ARGS) > 0;
}

/*
 * A rule's mode for a task: that of the longest prefix of its name that has one, or else
 * enforce.
 */
RuleMode
state_mode(const char *rule, const char *task)
{
	STATEMENT(query, SEES_LATEST,
			  "SELECT mode FROM flowrules._settings "
			  "WHERE rule = $1 AND mode IS NOT NULL AND starts_with($2, prefix) "
			  "ORDER BY length(prefix) DESC LIMIT 1");
	const char *mode = first_or_null(query_texts(&query, ARGS(arg_text(rule), arg_text(task))));

	if (mode == NULL || strcmp(mode, "enforce") == 0)
		return MODE_ENFORCE;
	return strcmp(mode, "observe") == 0 ? MODE_OBSERVE : MODE_OFF;
}

/* The task's grace period, for use in a sentence. */
char *
state_grace_in_words(const char *task)
{
	STATEMENT(query, SEES_LATEST, "SELECT flowrules._in_words(flowrules._grace($1))");

	return linitial(query_texts(&query, ARGS(arg_text(task))));
}
