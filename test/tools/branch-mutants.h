/*
 * branch-mutants.h
 *		Lets each "if" of a file be switched off at run time.  See branch-mutants.
 */
#include "utils/guc.h"

#define MAX_LINES 2000

/*
 * Says no for the branch that the setting "mutant.branch" names.  Any other is logged at its
 * first, second, fourth and eighth use and so on, so that the log shows who uses it most.
 */
static bool
branch_is_allowed(const char *file, int line)
{
	static uint32 uses[MAX_LINES];
	const char *mutant = GetConfigOption("mutant.branch", true, false);
	char branch[MAXPGPATH];
	uint32 count = ++uses[line % MAX_LINES];

	snprintf(branch, sizeof(branch), "%s:%d", file, line);
	if (mutant != NULL)
		return strcmp(mutant, branch) != 0;
	if ((count & (count - 1)) == 0)
		elog(LOG_SERVER_ONLY, "took branch %s", branch);
	return true;
}

/* The formatter would part this macro's name from its parameters. */
/* clang-format off */
#define if(...) if ((__VA_ARGS__) && branch_is_allowed(__FILE__, __LINE__))
