/*
 * cases.c
 *		Runs cases.txt, and checks that it has both sides of every row.
 */
#include "postgres.h"

#include "decisions.h"

typedef struct Cases
{
	const char *path;
	int line;
	Rule row; /* RULES under a heading that names none */
	const char *given;
	bool given_fits;
	bool fits[RULES];
	bool has_neighbour[RULES]; /* a variation of a case that fits, which does not */
	int count;
	int failures;
} Cases;

static char *
trim(char *string)
{
	char *end = string + strlen(string);

	while (end > string && strchr(" \n", end[-1]) != NULL)
		*--end = '\0';
	return string + strspn(string, " ");
}

static Rule
rule_named(const char *name)
{
	Rule rule = 0;

	while (rule < RULES && strcmp(rule_name(rule), name) != 0)
		rule++;
	return rule;
}

static void
run_case(Cases *cases, const char *words, const char *expected)
{
	bool is_variation = has_prefix(words, "but ");
	const char *all =
		is_variation ? psprintf("%s%s", cases->given, words + strlen("but")) : words;
	const TaskFacts *task = facts_from_words(all);
	const List *actions = decide(task);
	const char *actual = actions_in_words(task, actions);
	bool fits = false;

	cases->count++;
	if (strcmp(actual, expected) != 0)
	{
		(void) printf("not ok: %s:%d: %s\n  expected: %s\n  actual:   %s\n", cases->path,
					  cases->line, all, expected, actual);
		cases->failures++;
	}

	foreach_ptr(const Action, action, actions)
		fits |= action->rule == cases->row;
	if (!is_variation)
	{
		cases->given = pstrdup(words);
		cases->given_fits = fits;
	}
	if (fits)
		cases->fits[cases->row] = true;
	else if (cases->given_fits)
		cases->has_neighbour[cases->row] = true;
}

static void
read_line(Cases *cases, char *line)
{
	char *arrow = strstr(line, "=>");

	if (*line == '[' && line[strlen(line) - 1] == ']')
	{
		cases->row = rule_named(pnstrdup(line + 1, strlen(line) - 2));
		cases->given = "";
		cases->given_fits = false;
	}
	else if (*line == '#' || *line == '\0')
		return;
	else if (arrow != NULL)
		run_case(cases, trim(pnstrdup(line, arrow - line)), trim(arrow + strlen("=>")));
	else
	{
		(void) printf("not ok: %s:%d is no case\n", cases->path, cases->line);
		cases->failures++;
	}
}

int
check_cases(const char *path)
{
	Cases cases = {.path = path, .row = RULES, .given = ""};
	FILE *file = fopen(path, "r");
	char line[512];

	if (file == NULL)
	{
		perror(path);
		return 1;
	}
	for (cases.line = 1; fgets(line, sizeof(line), file) != NULL; cases.line++)
		read_line(&cases, trim(line));
	(void) fclose(file);

	for (Rule rule = 0; rule < RULES; rule++)
	{
		if (cases.has_neighbour[rule])
			continue;
		(void) printf("not ok: [%s] has no %s\n", rule_name(rule),
					  cases.fits[rule] ? "variation that it does not fit"
									   : "case that it fits");
		cases.failures++;
	}
	(void) printf("%12d  cases of %d rules\n", cases.count, RULES);
	return cases.failures;
}
