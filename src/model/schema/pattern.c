/*
 * pattern.c
 *		Matching property names against the patterns of a schema, with the server's engine.
 *
 * Not every character's Unicode properties are known here.  So a pattern is translated twice,
 * once generously and once strictly, and an answer is certain where the two agree.
 */
#include "postgres.h"

#include "catalog/pg_collation_d.h"
#include "miscadmin.h"
#include "regex/regex.h"

#include "model/schema/pattern.h"

/* The engine's time and memory, in steps: compiling is quadratic in the size, at worst. */
#define COMPILE_STEPS(size) (500 + 50 * (size) + (size) * (size))
#define MATCH_STEPS(size, length) (2 + (size) * (1 + (size) / 64) * (length) / 64)

typedef struct Program
{
	MemoryContextCallback callback;
	regex_t regex;
	int64 size;
} Program;

typedef struct Pattern
{
	Program *generous;
	Program *strict; /* the same program, if the translations are the same */
} Pattern;

static void
check_engine(int status, const char *pattern)
{
	/* PostgreSQL 15's engine reports a cancel as a failure. */
	CHECK_FOR_INTERRUPTS();
	if (status != REG_OKAY && status != REG_NOMATCH)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("pattern \"%s\" is too complex", pattern)));
}

static void
release(void *regex)
{
	pg_regfree(regex);
}

static Program *
compile(Work *work, const char *pattern, const char *translation, int64 size)
{
	Program *program = palloc(sizeof(Program));
	int length;
	pg_wchar *codes = pattern_decode(translation, &length);
	int status;

	work_spend(work, COMPILE_STEPS(size) + length / 4);
	status =
		pg_regcomp(&program->regex, codes, length, REG_ADVANCED | REG_NOSUB, C_COLLATION_OID);
	if (status == REG_OKAY)
	{
		/* PostgreSQL 15's engine does not use palloc. */
		program->callback.func = release;
		program->callback.arg = &program->regex;
		MemoryContextRegisterResetCallback(CurrentMemoryContext, &program->callback);
	}
	check_engine(status, pattern);
	program->size = size;
	pfree(codes);
	return program;
}

static const Pattern *
prepare(Work *work, const char *text)
{
	void **known;

	if (work->patterns == NULL)
		work->patterns = table_by_text();
	work_spend_on_text(work, text);
	known = table_slot(work->patterns, text);
	if (*known == NULL)
	{
		Pattern *pattern = palloc(sizeof(Pattern));
		int64 size;
		char *generous = pattern_translate(work, text, true, &size);
		char *strict = pattern_translate(work, text, false, &size);

		pattern->generous = compile(work, text, generous, size);
		pattern->strict = strcmp(strict, generous) == 0 ? pattern->generous
														: compile(work, text, strict, size);
		*known = pattern;
	}
	return *known;
}

static bool
run(Work *work, Program *program, const char *pattern, const char *name)
{
	int length;
	pg_wchar *codes = pattern_decode(name, &length);
	int status;

	work_spend(work, MATCH_STEPS(program->size, length) + length / 16);
	status = pg_regexec(&program->regex, codes, length, 0, NULL, 0, NULL, 0);
	check_engine(status, pattern);
	pfree(codes);
	return status == REG_OKAY;
}

/* Does the pattern match anywhere in the name?  Raises an error rather than guess. */
bool
pattern_matches(Work *work, const char *pattern, const char *name)
{
	const Pattern *prepared = prepare(work, pattern);

	if (!run(work, prepared->generous, pattern, name))
		return false;
	if (prepared->strict != prepared->generous && !run(work, prepared->strict, pattern, name))
		ereport(ERROR,
				(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				 errmsg("cannot tell whether pattern \"%s\" matches \"%s\"", pattern, name),
				 errdetail("The answer depends on Unicode data that flowrules lacks.")));
	return true;
}
