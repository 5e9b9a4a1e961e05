/*
 * pattern.h
 *		Matching property names against the patterns of a schema.
 */
#ifndef FLOWRULES_MODEL_SCHEMA_PATTERN_H
#define FLOWRULES_MODEL_SCHEMA_PATTERN_H

#include "fields/charset.h"

/* A class without, and with, the characters that are in doubt.  Negation swaps the two. */
typedef struct Class
{
	Charset strict;
	Charset generous;
} Class;

typedef enum Operation
{
	PATTERN_CHARACTER, /* take one of the class */
	PATTERN_BOUNDARY,  /* go on if the characters around the position fit "sides" */
	PATTERN_FORK,	   /* go on both here and at the offset */
	PATTERN_JUMP,
	PATTERN_MATCH
} Operation;

typedef struct Instruction
{
	Operation operation;
	int offset; /* relative, so that instructions can be copied */
	Class class;

	/*
	 * Alternatives of two letters, for before and after: y for a character of the class, n for
	 * any other or none, and a dot for no test.
	 */
	const char *sides;
} Instruction;

/* in pattern.c */
extern bool pattern_matches(Work *work, const char *pattern, const char *name);

/* in compile.c */
extern pg_wchar *pattern_decode(const char *text, int *length);
extern Instruction *pattern_compile(Work *work, const char *pattern, int *size);

#endif
