/*
 * conflict.c
 *		What flowrules raises instead of waiting for another transaction.
 */
#include "postgres.h"

#include "store/conflict.h"

/* In a commit.  The agent repeats one that fails in this way, and no other. */
void
report_concurrent_change(const char *name)
{
	ereport(ERROR, (errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
					errmsg("could not serialize access due to a concurrent change"),
					errdetail_log("Another transaction has changed, or is changing, %s.", name),
					errhint("The transaction might succeed if retried.")));
}

/* Anywhere else.  A sweep leaves that step for the next one. */
void
report_locked(const char *what)
{
	ereport(ERROR, (errcode(ERRCODE_LOCK_NOT_AVAILABLE),
					errmsg("%s is locked by another transaction", what)));
}
