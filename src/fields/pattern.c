/*
 * pattern.c
 *		Matching property names against the patterns of a schema.
 *
 * All the ways through a program are followed at once, so a match costs at most the program's
 * size times the name's length.  The server's engine has no such bound: it can take many
 * seconds, and hundreds of megabytes, to compile a pattern as short as ((^|$)*){50}.
 *
 * Not every character's Unicode properties are known here.  So a program is run generously and
 * then strictly, and an answer is certain where the two agree.
 */
#include "postgres.h"

#include "fields/pattern.h"

#define VISITS_PER_STEP 8

typedef struct Program
{
	const Instruction *code;
	int64 round;	   /* one for each position of each run */
	int64 *last_round; /* in which each instruction was reached */
	int *reached;	   /* the instructions reached in this round */
	int count;
	int *resumed; /* those at which the next round starts */
} Program;

typedef struct Subject
{
	pg_wchar *characters;
	int length;
} Subject;

static Program *
prepare(Work *work, const char *pattern)
{
	void **known;

	if (work->patterns == NULL)
		work->patterns = table_by_text();
	work_spend_on_text(work, pattern);
	known = table_slot(work->patterns, pattern);
	if (*known == NULL)
	{
		Program *program = work_alloc(work, sizeof(Program));
		int size;

		program->code = pattern_compile(work, pattern, &size);
		program->last_round = work_alloc(work, size * sizeof(int64));
		program->reached = work_alloc(work, size * sizeof(int));
		program->resumed = work_alloc(work, size * sizeof(int));
		*known = program;
	}
	return *known;
}

static void
reach(Program *program, int instruction)
{
	if (program->last_round[instruction] != program->round)
	{
		program->last_round[instruction] = program->round;
		program->reached[program->count++] = instruction;
	}
}

static bool
is_in_class(Subject subject, int position, const Class *class, bool generous)
{
	return position >= 0 && position < subject.length &&
		   charset_has(generous ? class->generous : class->strict,
					   subject.characters[position]);
}

static bool
fits_side(Subject subject, int position, const Class *class, char side, bool generous)
{
	if (side == 'n')
		return !is_in_class(subject, position, class, !generous);
	return side == '.' || is_in_class(subject, position, class, generous);
}

static bool
is_boundary(Subject subject, int position, const Instruction *boundary, bool generous)
{
	for (const char *sides = boundary->sides; *sides; sides += 2)
	{
		if (fits_side(subject, position - 1, &boundary->class, sides[0], generous) &&
			fits_side(subject, position, &boundary->class, sides[1], generous))
			return true;
	}
	return false;
}

static bool
run(Work *work, Program *program, Subject subject, bool generous)
{
	int resumed = 0;
	int visits = 0;

	for (int position = 0; position <= subject.length; position++)
	{
		/* A match may start anywhere. */
		program->round++;
		program->count = 0;
		reach(program, 0);
		while (resumed > 0)
			reach(program, program->resumed[--resumed]);

		for (int i = 0; i < program->count; i++)
		{
			int at = program->reached[i];
			const Instruction *instruction = &program->code[at];

			if (++visits == VISITS_PER_STEP)
			{
				work_spend(work, 1);
				visits = 0;
			}
			switch (instruction->operation)
			{
				case PATTERN_CHARACTER:
					if (is_in_class(subject, position, &instruction->class, generous))
						program->resumed[resumed++] = at + 1;
					break;
				case PATTERN_BOUNDARY:
					if (is_boundary(subject, position, instruction, generous))
						reach(program, at + 1);
					break;
				case PATTERN_FORK:
					reach(program, at + 1);
					reach(program, at + instruction->offset);
					break;
				case PATTERN_JUMP:
					reach(program, at + instruction->offset);
					break;
				case PATTERN_MATCH:
					return true;
			}
		}
	}
	return false;
}

/* Does the pattern match anywhere in the name?  Raises an error rather than guess. */
bool
pattern_matches(Work *work, const char *pattern, const char *name)
{
	Program *program = prepare(work, pattern);
	Subject subject;
	bool matches;

	subject.characters = pattern_decode(name, &subject.length);
	work_spend(work, 1 + subject.length / 16);
	matches = run(work, program, subject, true);
	if (matches && !run(work, program, subject, false))
		ereport(ERROR,
				(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				 errmsg("cannot tell whether pattern \"%s\" matches \"%s\"", pattern, name),
				 errdetail("The answer depends on Unicode data that flowrules lacks.")));
	pfree(subject.characters);
	return matches;
}
