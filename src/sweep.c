/*
 * sweep.c
 *		Sweep, the scheduled pass that catches up and applies policies.
 *
 * Each draft, collection and task has a turn of its own.  One that is locked is left for the
 * next sweep, and one that fails is logged, so that neither holds up the others.
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "nodes/parsenodes.h"
#include "tcop/pquery.h"

#include "db/settings.h"
#include "discover/discover.h"
#include "reset/catch_up.h"

/* Commits and starts a new transaction, if the sweep may commit and has written anything. */
static void
end_transaction(bool commits)
{
	MemoryContext context = CurrentMemoryContext;

	if (!commits || GetTopTransactionIdIfAny() == InvalidTransactionId)
		return;
	SPI_commit();
	EnsurePortalSnapshotExists();
	MemoryContextSwitchTo(context);
}

/*
 * Sweeps one draft, collection or task in a subtransaction, and logs an error unless it is only
 * a lock.  The name of a draft is its id.
 */
static void
take_turn(char *name, Subxact turn)
{
	const ErrorData *error = try_subxact(turn, name);

	if (error == NULL || error->sqlerrcode == ERRCODE_LOCK_NOT_AVAILABLE)
		return;
	if (turn == sweep_draft)
		log_failure("Sweep", error, NULL, &(Cause){.draft_id = flow_id_from_text(name)});
	else
		log_failure("Sweep", error, name, NULL);
}

/* Gives each of the names its turn. */
static void
sweep_each(const List *names, Subxact turn, bool commits)
{
	foreach_ptr(char, name, names)
	{
		MemoryContext outer = scratch_begin();

		CHECK_FOR_INTERRUPTS();
		take_turn(name, turn);
		scratch_end(outer);
		end_transaction(commits);
	}
}

/* One whole sweep.  If "commits" is set, each turn is a transaction of its own. */
static void
sweep(bool commits)
{
	if (!state_is_active())
	{
		ereport(NOTICE, (errmsg("flowrules is paused or detached, so nothing is swept")));
		return;
	}

	sweep_each(state_to_sweep("draft"), sweep_draft, commits);
	sweep_each(state_to_sweep("collection"), sweep_collection, commits);
	sweep_each(state_to_sweep("task"), sweep_task, commits);
	sweep_each(captures_to_sweep(), sweep_capture, commits);
	while (!state_finish_sweep())
		end_transaction(commits);
}

/* The sweep as a function, which keeps its locks until the caller commits. */
ENTRY_POINT(sweep)
{
	sweep(false);
	PG_RETURN_VOID();
}

/* The sweep as a procedure, so that each turn that changes something commits and unlocks. */
ENTRY_POINT(run_sweep)
{
	const CallContext *call = (CallContext *) fcinfo->context;
	bool may_commit = call != NULL && IsA(call, CallContext) && !call->atomic;

	if (!may_commit)
		ereport(ERROR, (errcode(ERRCODE_ACTIVE_SQL_TRANSACTION),
						errmsg("flowrules.run_sweep() cannot run inside a transaction block"),
						errhint("Use SELECT flowrules.sweep() there.")));

	SPI_connect_ext(SPI_OPT_NONATOMIC);
	sweep(true);
	SPI_finish();
	PG_RETURN_VOID();
}
