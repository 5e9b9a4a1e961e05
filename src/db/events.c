/*
 * events.c
 *		Writing the log, and reading what the operator has set.
 *
 * Settings are read as they are now, so that a change also reaches transactions under way.
 */
#include "postgres.h"

#include "commands/extension.h"

#include "db/events.h"
#include "db/probe.h"

static bool
repeats_latest(const Event *event, const char *detail)
{
	STATEMENT(query, ON_STATE | REPLANNED,
			  "SELECT action = $2 AND detail = $3 AS same FROM flowrules.events "
			  "WHERE catalog_name = $1 ORDER BY id DESC LIMIT 1");
	Row *row = query_row(
		&query, ARGS(arg_text(event->name), arg_text(event->action), arg_text(detail)));

	return row != NULL && row_bool(row, "same");
}

/* The cause may be NULL.  Anyone may LISTEN, so a notification carries nothing but the id. */
void
log_events(const Cause *cause, const List *events)
{
	STATEMENT(
		query, ON_STATE,
		"WITH logged AS (INSERT INTO flowrules.events (pub_id, publication_id, draft_id, "
		"    catalog_name, action, detail, collection, field, value, hold_id, observed) "
		"  SELECT $1, $2, $3, * FROM unnest($4, $5, $6, $7, $8, $9::json[], $10::bigint[], "
		"    $11::boolean[]) RETURNING id) "
		"SELECT pg_notify('flowrules', id::text) FROM logged");
	Cause ids = cause ? *cause : (Cause){0};
	List *columns[8] = {NIL};

	foreach_ptr(const Event, event, events)
	{
		const char *detail = event->observed
								 ? psprintf("Not done, in mode observe: %s", event->detail)
								 : event->detail;

		if (!event->once || columns[0] != NIL || !repeats_latest(event, detail))
			ADD_ROW(columns, event->name, event->action, detail, event->collection,
					event->field, event->value,
					event->hold_id ? psprintf(INT64_FORMAT, event->hold_id) : NULL,
					bool_text(event->observed));
	}
	if (columns[0] != NIL)
		query_run(&query, BATCH(columns, arg_id(ids.pub_id), arg_id(ids.publication_id),
								arg_id(ids.draft_id)));
}

void
log_event(const Cause *cause, Event event)
{
	log_events(cause, list_make1(&event));
}

typedef struct Failure
{
	const Cause *cause;
	Event event;
} Failure;

static bool
write_failure(void *arg)
{
	const Failure *failure = arg;

	log_event(failure->cause, failure->event);
	return true;
}

/*
 * For a step whose absence loses nothing, and which has been rolled back.  The client is told
 * nothing, because the error may speak of specs that it cannot see.
 */
void
log_failure(const char *rule, const ErrorData *error, const char *name, const Cause *cause)
{
	Failure failure = {cause,
					   {.name = name,
						.action = "failed",
						.detail = psprintf("%s stepped aside: %s", rule, describe_error(error)),
						.once = true}};

	ereport(LOG_SERVER_ONLY, (errcode(error->sqlerrcode),
							  errmsg_internal("flowrules: %s", failure.event.detail)));

	/* What broke the step may be the log itself. */
	(void) try_subxact(write_failure, &failure);
}

/* Runs such a step, and logs its error if it has one.  The step may fill in the cause. */
bool
try_step(const char *rule, Subxact step, void *arg, const char *name, const Cause *cause)
{
	const ErrorData *error = try_subxact(step, arg);

	if (error != NULL)
		log_failure(rule, error, name, cause);
	return error == NULL;
}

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

bool
state_is_paused(void)
{
	return state_has_record(OF_PAUSE, arg_bool(true));
}

/* Attached, and not paused? */
bool
state_is_active(void)
{
	STATEMENT(query, SEES_LATEST, "SELECT FROM flowrules._triggers WHERE state <> 'missing'");

	return !state_is_paused() && query_run(&query, NO_ARGS) > 0;
}

/* The mode of the longest prefix of the task's name that has one. */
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

char *
state_grace_in_words(const char *task)
{
	STATEMENT(query, SEES_LATEST, "SELECT flowrules._in_words(flowrules._grace($1))");

	return linitial(query_texts(&query, ARGS(arg_text(task))));
}
