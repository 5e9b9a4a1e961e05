/*
 * attempt.c
 *		Running part of a rule so that its failure leaves the caller's transaction unharmed.
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/resowner.h"

#include "rules/common/attempt.h"

/* Runs a step or a trial in a subtransaction, and returns its error or NULL. */
static ErrorData *
run_in_subtransaction(Step step, Trial trial, void *arg, bool *kept)
{
	MemoryContext context = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	ErrorData *volatile error = NULL;

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(context);
	PG_TRY();
	{
		if (step != NULL)
			step(arg);
		if ((*kept = trial == NULL || trial(arg)))
			ReleaseCurrentSubTransaction();
		else
			RollbackAndReleaseCurrentSubTransaction();
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(context);
		error = CopyErrorData();
		FlushErrorState();
		RollbackAndReleaseCurrentSubTransaction();
	}
	PG_END_TRY();
	MemoryContextSwitchTo(context);
	CurrentResourceOwner = owner;
	return error;
}

/*
 * Returns the step's error or NULL.  A serialization failure and a cancel go on to the client.
 */
ErrorData *
attempt(Step step, void *arg)
{
	bool kept;
	ErrorData *error = run_in_subtransaction(step, NULL, arg, &kept);

	if (error != NULL && (error->sqlerrcode == ERRCODE_T_R_SERIALIZATION_FAILURE ||
						  error->sqlerrcode == ERRCODE_QUERY_CANCELED))
		ReThrowError(error);
	return error;
}

/*
 * Rolls back a trial that returns false or meets a locked row, which frees the rows that it
 * locked.
 */
bool
keep_if(Trial trial, void *arg)
{
	bool kept = false;
	ErrorData *error = run_in_subtransaction(NULL, trial, arg, &kept);

	if (error != NULL && error->sqlerrcode != ERRCODE_LOCK_NOT_AVAILABLE)
		ReThrowError(error);
	return error == NULL && kept;
}

static bool
never(void *arg)
{
	return false;
}

/* Runs a step and rolls it back.  Unlike keep_if(), lets a lock timeout through. */
void
rehearse(Step step, void *arg)
{
	bool kept;
	ErrorData *error = run_in_subtransaction(step, never, arg, &kept);

	if (error != NULL)
		ReThrowError(error);
}

/* An error as a sentence or two, for an event. */
char *
describe_error(const ErrorData *error)
{
	return psprintf("%s (SQLSTATE %s).%s%s", error->message,
					unpack_sql_state(error->sqlerrcode), error->detail ? " " : "",
					error->detail ? error->detail : "");
}

typedef struct Failure
{
	const Cause *cause;
	Event event;
} Failure;

static void
log_failure(void *arg)
{
	const Failure *failure = arg;

	ledger_log(failure->cause, failure->event);
}

/*
 * For the rules whose absence loses nothing.  Logs a failure, and says whether the step worked.
 * The client is told nothing, because the error may speak of specs that it cannot see.
 */
bool
attempt_or_step_aside(const char *rule, Step step, void *arg, const char *name,
					  const Cause *cause)
{
	ErrorData *error = attempt(step, arg);
	Failure failure = {cause, {.name = name, .action = "failed", .once = true}};

	if (error == NULL)
		return true;

	failure.event.detail = psprintf("%s stepped aside: %s", rule, describe_error(error));
	ereport(LOG_SERVER_ONLY, (errcode(error->sqlerrcode),
							  errmsg_internal("flowrules: %s", failure.event.detail)));

	/* What broke the step may be the log itself. */
	(void) attempt(log_failure, &failure);
	return false;
}
