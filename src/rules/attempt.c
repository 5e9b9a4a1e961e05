/*
 * attempt.c
 *		Running part of a rule so that its failure leaves the caller's transaction unharmed.
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/memutils.h"
#include "utils/resowner.h"

#include "rules/attempt.h"

/*
 * Runs a step in a subtransaction, and returns its error or NULL.  A serialization failure and
 * a cancel are meant for the client, and go on to it.
 */
ErrorData *
attempt(Step step, void *arg)
{
	MemoryContext context = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	ErrorData *volatile error = NULL;

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(context);
	PG_TRY();
	{
		step(arg);
		ReleaseCurrentSubTransaction();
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

	if (error != NULL && (error->sqlerrcode == ERRCODE_T_R_SERIALIZATION_FAILURE ||
						  error->sqlerrcode == ERRCODE_QUERY_CANCELED))
		ReThrowError(error);
	return error;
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

/* Switches to a new memory context, which scratch_end() frees.  Returns the one before. */
MemoryContext
scratch_begin(void)
{
	return MemoryContextSwitchTo(AllocSetContextCreate(
		CurrentMemoryContext, "flowrules scratch", ALLOCSET_DEFAULT_SIZES));
}

void
scratch_end(MemoryContext outer)
{
	MemoryContextDelete(MemoryContextSwitchTo(outer));
}
