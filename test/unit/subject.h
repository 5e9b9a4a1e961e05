/*
 * subject.h
 *		The kinds of input, each with the properties that must hold for any text at all.
 *
 * The property tests and the fuzzer differ only in where their inputs come from.
 */
#ifndef FLOWRULES_TEST_SUBJECT_H
#define FLOWRULES_TEST_SUBJECT_H

#include "utils/builtins.h"

#include "chance.h"
#include "texts.h"

/* Below this height canonical.c sees through any spelling. */
#define CANONICAL_HEIGHT 31

typedef struct Subject
{
	const char *name; /* also in grammar.txt */

	/* "parsed" is NULL if the input is malformed.  Any error is then right, but no crash. */
	void (*check)(const text *input, Json *parsed);
} Subject;

/* Counts each time that a property is put to the test, and ends the program if it fails. */
#define EXPECT(property, holds) \
	do \
	{ \
		static Tally tally = {.name = (property)}; \
		if (!(holds)) \
			subject_fail(property); \
		subject_count(&tally); \
	} while (0)

typedef struct Tally
{
	const char *name;
	int64 count;
	struct Tally *next;
} Tally;

extern const Subject *subject_named(const char *name);
extern text *subject_example(const Subject *subject);
extern void subject_check(const Subject *subject, Span input, int64 patience);
extern void subject_fail(const char *property) __attribute__((noreturn));
extern void subject_count(Tally *tally);
extern void subject_attempt(void (*job)(void *arg), void *arg);
extern Json *subject_result(const text *result);
extern void subject_report(void);

/* in subjects/ */
extern void check_json(const text *input, Json *parsed);
extern void check_splices(const text *input, Json *parsed);
extern void check_materialization(const text *input, Json *parsed);
extern void check_matches(const text *input, Json *parsed);
extern void check_built_task(const Json *binding);
extern void check_projections(const text *input, Json *parsed);
extern void check_captures(const text *input, Json *parsed);
extern void check_collection(const text *input, Json *parsed);
extern void check_strings(const text *input, Json *parsed);

#endif
