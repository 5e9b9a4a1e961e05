/*
 * subxact.h
 *		Recovering from a step's failure, and failing in a way that its caller can repeat.
 */
#ifndef FLOWRULES_SUBXACT_H
#define FLOWRULES_SUBXACT_H

/* A step to run in a subtransaction.  It returns false to have its work rolled back. */
typedef bool (*Subxact)(void *arg);

extern ErrorData *run_subxact(Subxact step, void *arg);
extern ErrorData *try_subxact(Subxact step, void *arg);
extern char *describe_error(const ErrorData *error);
extern void report_concurrent_change(const char *what);
extern void report_locked(const char *what);

#endif
