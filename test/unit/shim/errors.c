/*
 * errors.c
 *		Raising and catching errors, and cancels, without a server.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "shim.h"

sigjmp_buf *PG_exception_stack;
ErrorContextCallback *error_context_stack;
volatile sig_atomic_t InterruptPending;

static int last_sqlstate;
static char last_message[256];
static int64 checks_left;

bool
errstart(int elevel, const char *domain)
{
	last_sqlstate = ERRCODE_INTERNAL_ERROR;
	return elevel >= ERROR;
}

bool
errstart_cold(int elevel, const char *domain)
{
	return errstart(elevel, domain);
}

int
errcode(int sqlerrcode)
{
	last_sqlstate = sqlerrcode;
	return 0;
}

/* Every part of a report is formatted, so that the sanitizers see its arguments read. */
#define DEFINE_REPORT_PART(name, buffer) \
	int name(const char *fmt, ...) \
	{ \
		va_list arguments; \
		va_start(arguments, fmt); \
		(void) vsnprintf(buffer, sizeof(buffer), fmt, arguments); \
		va_end(arguments); \
		return 0; \
	}

static char unread[1];

DEFINE_REPORT_PART(errmsg, last_message)
DEFINE_REPORT_PART(errmsg_internal, last_message)
DEFINE_REPORT_PART(errdetail, unread)
DEFINE_REPORT_PART(errdetail_internal, unread)
DEFINE_REPORT_PART(errhint, unread)

void
errfinish(const char *filename, int lineno, const char *funcname)
{
	pg_re_throw();
}

void
pg_re_throw(void)
{
	if (PG_exception_stack == NULL)
		abort();
	siglongjmp(*PG_exception_stack, 1);
}

void
ExceptionalCondition(const char *conditionName,
#if PG_VERSION_NUM < 160000
					 const char *errorType,
#endif
					 const char *fileName, int lineNumber)
{
	(void) fprintf(stderr, "%s:%d: assertion failed: %s\n", fileName, lineNumber,
				   conditionName);
	if (error_context_stack != NULL)
		error_context_stack->callback(error_context_stack->arg);
	abort();
}

/* The limits on nesting must be enough by themselves. */
void
check_stack_depth(void)
{
}

void
ProcessInterrupts(void)
{
	if (--checks_left < 0)
		ereport(ERROR, (errcode(ERRCODE_QUERY_CANCELED), errmsg("canceled")));
}

void
shim_cancel_after(int64 checks)
{
	InterruptPending = true;
	checks_left = checks;
}

int
shim_attempt(void (*job)(void *arg), void *arg)
{
	MemoryContext context = CurrentMemoryContext;
	volatile int sqlstate = 0;

	PG_TRY();
	{
		job(arg);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(context);
		sqlstate = last_sqlstate;
	}
	PG_END_TRY();
	return sqlstate;
}

const char *
shim_error_message(void)
{
	return last_message;
}
