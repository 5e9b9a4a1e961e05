/*
 * pattern.h
 *		Matching property names against the patterns of a schema.
 */
#ifndef FLOWRULES_MODEL_SCHEMA_PATTERN_H
#define FLOWRULES_MODEL_SCHEMA_PATTERN_H

#include "mb/pg_wchar.h"

#include "model/schema/work.h"

/* in pattern.c */
extern bool pattern_matches(Work *work, const char *pattern, const char *name);

/* in translate.c */
extern pg_wchar *pattern_decode(const char *text, int *length);
extern char *pattern_translate(Work *work, const char *pattern, bool generous, int64 *size);

#endif
