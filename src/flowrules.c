/*
 * flowrules.c
 *		The loadable module, and its server settings.
 */
#include "postgres.h"

#include "utils/datetime.h"
#include "utils/guc.h"

#include "flowrules.h"

PG_MODULE_MAGIC;

#define MAX_DURATION_YEARS 100

char *flowrules_system_user = NULL;
char *flowrules_event_retention = NULL;

/* Only status() reads this one, by name. */
static char *stuck_after = NULL;

PGDLLEXPORT void _PG_init(void);

/* Check hook for flowrules.system_user. */
static bool
check_system_user(char **value, void **extra, GucSource source)
{
	if (strchr(*value, '@') != NULL)
		return true;
	GUC_check_errdetail("The value must be an e-mail address.");
	return false;
}

/*
 * Check hook for a setting that is an interval.  A check hook must not raise an error, so this
 * calls the parsers that interval_in() uses, rather than interval_in() itself.
 */
static bool
check_duration(char **value, void **extra, GucSource source)
{
	char buffer[MAXDATELEN + MAXDATEFIELDS];
	char *fields[MAXDATEFIELDS];
	int types[MAXDATEFIELDS];
	int count;
	int kind;
	struct pg_itm_in parts = {0};
	double days;
	double years;

	GUC_check_errdetail(
		"The value must be an interval from 0 to %d years, such as \"90 days\".",
		MAX_DURATION_YEARS);
	if (strchr(*value, '-') != NULL)
		return false;
	if (ParseDateTime(*value, buffer, sizeof(buffer), fields, types, MAXDATEFIELDS, &count) !=
		0)
		return false;
	if (DecodeInterval(fields, types, count, INTERVAL_FULL_RANGE, &kind, &parts) != 0)
		return false;
	if (kind != DTK_DELTA)
		return false;

	days = parts.tm_mday + (double) parts.tm_usec / (double) USECS_PER_DAY;
	years = parts.tm_year + (double) parts.tm_mon / MONTHS_PER_YEAR + days / DAYS_PER_YEAR;
	return years >= 0 && years <= MAX_DURATION_YEARS;
}

void
_PG_init(void)
{
	DefineCustomStringVariable(
		"flowrules.system_user",
		"Sets the e-mail address of the user that Flow's controllers act as.", NULL,
		&flowrules_system_user, "support@estuary.dev", PGC_SUSET, 0, check_system_user, NULL,
		NULL);
	DefineCustomStringVariable("flowrules.event_retention", "Sets how long events are kept.",
							   "The events of an open hold are kept for as long as it is open.",
							   &flowrules_event_retention, "90 days", PGC_SUSET, 0,
							   check_duration, NULL, NULL);
	DefineCustomStringVariable(
		"flowrules.stuck_after",
		"Sets how long status() waits for a sweep, or for an entry that is returning.", NULL,
		&stuck_after, "1 hour", PGC_SUSET, 0, check_duration, NULL, NULL);
	MarkGUCPrefixReserved("flowrules");
}
