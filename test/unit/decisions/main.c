/*
 * main.c
 *		Runs the cases of the decision table, then checks its invariants on seeded facts.
 *
 * Usage: decisions FIRST_SEED COUNT RULE...
 * The rules are the names of enum Rule, in its order.
 */
#include "postgres.h"

#include "decisions.h"

#define FIRST_RULE_ARGUMENT 3

static char **rule_names;

const char *
rule_name(Rule rule)
{
	return rule_names[rule];
}

int
main(int argc, char **argv)
{
	int failures;

	if (argc != FIRST_RULE_ARGUMENT + RULES)
	{
		(void) fprintf(stderr, "give a seed, a count and the names of %d rules\n", RULES);
		return EXIT_FAILURE;
	}
	rule_names = argv + FIRST_RULE_ARGUMENT;
	(void) setvbuf(stdout, NULL, _IOLBF, 0);

	failures = check_cases("test/unit/decisions/cases.txt");
	failures += check_invariants(strtol(argv[1], NULL, 10), strtol(argv[2], NULL, 10));
	return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
