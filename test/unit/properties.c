/*
 * properties.c
 *		Checks a subject's properties on inputs from the grammar, one for each seed.
 *
 * Usage: properties SUBJECT FIRST_SEED COUNT [DIRECTORY]
 * With a directory, the inputs are also left there as files.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "subject.h"

static void
save(const char *path, Span input)
{
	FILE *file = fopen(path, "w");

	if (file == NULL || fputs(string_of(input), file) == EOF || fclose(file) != 0)
	{
		perror(path);
		exit(EXIT_FAILURE);
	}
}

/* Inputs that the grammar is unlikely to produce.  Trailing spaces vary the checks' choices. */
static void
check_rare_inputs(const Subject *subject)
{
	FILE *file = fopen(psprintf("test/unit/rare/%s.jsonl", subject->name), "r");
	char line[1024];

	while (file != NULL && fgets(line, sizeof(line), file) != NULL)
	{
		for (int spaces = 0; spaces < 64; spaces++)
			subject_check(subject,
						  bytes_of(text_of_string(psprintf("%s%*s", line, spaces, ""))),
						  PG_INT64_MAX);
	}
	if (file != NULL)
		(void) fclose(file);
}

int
main(int argc, char **argv)
{
	const Subject *subject = subject_named(argc >= 4 ? argv[1] : NULL);
	long first = strtol(argv[2], NULL, 10);
	long count = strtol(argv[3], NULL, 10);

	check_rare_inputs(subject);
	for (long seed = first; seed < first + count; seed++)
	{
		MemoryContext scratch =
			AllocSetContextCreate(CurrentMemoryContext, "example", ALLOCSET_DEFAULT_SIZES);
		MemoryContext top = MemoryContextSwitchTo(scratch);
		Span input;

		chance_seed(seed);
		input = bytes_of(subject_example(subject));
		if (argc > 4)
			save(psprintf("%s/%ld", argv[4], seed), input);
		subject_check(subject, input, PG_INT64_MAX);

		MemoryContextSwitchTo(top);
		MemoryContextDelete(scratch);
	}
	subject_report();
	return EXIT_SUCCESS;
}
