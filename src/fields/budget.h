/*
 * budget.h
 *		The limit on the work of predicting fields.
 */
#ifndef FLOWRULES_FIELDS_BUDGET_H
#define FLOWRULES_FIELDS_BUDGET_H

#include "miscadmin.h"

/*
 * A short schema can describe an exponentially large shape, so whatever may be repeated is paid
 * for.  A step is about one small allocation, which bounds memory as well as time.
 *
 * The predictions of one draft or commit also share a limit of the same size.  Each gets free
 * steps in proportion to its text, which do not count against the shared limit.  So an ordinary
 * schema is never refused for the sake of another.
 */
#define BUDGET_MAX_STEPS 4000000
#define BUDGET_BYTES_PER_STEP 48
#define BUDGET_FREE_STEPS_PER_BYTE 4

typedef struct Budget
{
	int64 steps;
	int64 *shared_steps;
	struct Matcher *matcher; /* the patterns that have been paid for, if any */
} Budget;

/* Charges for some steps of work.  Raises an error if that exceeds either limit. */
static inline void
budget_spend(Budget *budget, int64 steps)
{
	CHECK_FOR_INTERRUPTS();
	budget->steps += steps;
	*budget->shared_steps += steps;
	if (budget->steps > BUDGET_MAX_STEPS)
		ereport(ERROR,
				(errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				 errmsg("schema takes more than %d steps to expand", BUDGET_MAX_STEPS),
				 errhint("Look for definitions that each refer to the next more than once.")));
	if (*budget->shared_steps > BUDGET_MAX_STEPS)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("schemas take more than %d steps to expand between them",
							   BUDGET_MAX_STEPS),
						errhint("Publish fewer collections at a time.")));
}

/* Pays for comparing, hashing or copying this many bytes. */
static inline void
budget_spend_bytes(Budget *budget, size_t bytes)
{
	budget_spend(budget, 1 + (int64) (bytes / BUDGET_BYTES_PER_STEP));
}

/* palloc0(), charged to the budget. */
static inline void *
budget_alloc(Budget *budget, size_t size)
{
	budget_spend_bytes(budget, size);
	return palloc0(size);
}

#endif
