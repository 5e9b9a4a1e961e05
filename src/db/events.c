/*
 * events.c
 *		Writing the log.
 */
#include "postgres.h"

#include "db/events.h"

/* Has the latest event of the same name the same action and detail? */
static bool
repeats_latest(const Event *event)
{
	STATEMENT(query, ON_STATE | REPLANNED,
			  "SELECT action = $2 AND detail = $3 AS same FROM flowrules.events "
			  "WHERE catalog_name = $1 ORDER BY id DESC LIMIT 1");
	Row *row = query_row(
		&query, ARGS(arg_text(event->name), arg_text(event->action), arg_text(event->detail)));

	return row != NULL && row_bool(row, "same");
}

/*
 * Adds an event, and notifies listeners.  The cause may be NULL.  Anyone may LISTEN, so the
 * notification carries nothing but the event's id.
 */
void
log_event(const Cause *cause, Event event)
{
	STATEMENT(query, ON_STATE,
			  "WITH logged AS (INSERT INTO flowrules.events (pub_id, publication_id, draft_id, "
			  "    catalog_name, action, detail, collection, field, value, hold_id, observed) "
			  "  VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9::json, nullif($10, 0), $11) "
			  "  RETURNING id) "
			  "SELECT pg_notify('flowrules', id::text) FROM logged");
	Cause ids = cause ? *cause : (Cause){0};

	if (event.observed)
		event.detail = psprintf("Not done, in mode observe: %s", event.detail);
	if (event.once && repeats_latest(&event))
		return;

	query_run(&query,
			  ARGS(arg_id(ids.pub_id), arg_id(ids.publication_id), arg_id(ids.draft_id),
				   arg_text(event.name), arg_text(event.action), arg_text(event.detail),
				   arg_text(event.collection), arg_text(event.field), arg_text(event.value),
				   arg_int64(event.hold_id), arg_bool(event.observed)));
}

/* Logs each Event of a list. */
void
log_events(const Cause *cause, const List *events)
{
	foreach_ptr(const Event, event, events)
	{
		MemoryContext outer = scratch_begin();

		log_event(cause, *event);
		scratch_end(outer);
	}
}

typedef struct Failure
{
	const Cause *cause;
	Event event;
} Failure;

/* Logs the event of a Failure.  This is a Subxact. */
static bool
write_failure(void *arg)
{
	const Failure *failure = arg;

	log_event(failure->cause, failure->event);
	return true;
}

/*
 * Logs the error of a step that has been rolled back, as an event and in the server's log.  The
 * client is told nothing, because the error may speak of specs that it cannot see.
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

/*
 * Runs a step that Flow can do without, in a subtransaction.  If it fails, logs the error under
 * the rule's name and returns false.  The step may fill in the cause.
 */
bool
try_step(const char *rule, Subxact step, void *arg, const char *name, const Cause *cause)
{
	const ErrorData *error = try_subxact(step, arg);

	if (error != NULL)
		log_failure(rule, error, name, cause);
	return error == NULL;
}
