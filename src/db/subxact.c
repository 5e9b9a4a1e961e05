/*
 * subxact.c
 *		Recovering from a step's failure, and failing in a way that its caller can repeat.
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/resowner.h"

#include "db/subxact.h"

/*
 * Runs a step in a subtransaction, and returns its error or NULL.  A step that fails or returns
 * false is rolled back, which frees the rows that it locked.
 */
ErrorData *
run_subxact(Subxact step, void *arg)
{
	MemoryContext context = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	ErrorData *volatile error = NULL;

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(context);
	PG_TRY();
	{
		if (step(arg))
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

/* Like run_subxact(), but a serialization failure or a cancel is raised again, for the client. */
ErrorData *
try_subxact(Subxact step, void *arg)
{
	ErrorData *error = run_subxact(step, arg);

	if (error == NULL)
		return NULL;
	if (error->sqlerrcode == ERRCODE_T_R_SERIALIZATION_FAILURE ||
		error->sqlerrcode == ERRCODE_QUERY_CANCELED)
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

/*
 * What a commit raises instead of waiting for another transaction.  The agent repeats one that
 * fails in this way, but not one that is chosen to break a deadlock.
 */
void
report_concurrent_change(const char *what)
{
	ereport(ERROR, (errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
					errmsg("could not serialize access due to a concurrent change"),
					errdetail_log("Another transaction has changed, or is changing, %s.", what),
					errhint("The transaction might succeed if retried.")));
}

/*
 * What is raised instead of waiting, outside a commit.  A sweep leaves that step for the next
 * one.
 */
void
report_locked(const char *what)
{
	ereport(ERROR, (errcode(ERRCODE_LOCK_NOT_AVAILABLE),
					errmsg("%s is locked by another transaction", what)));
}
