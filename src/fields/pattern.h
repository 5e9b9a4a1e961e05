/*
 * pattern.h
 *		Matching property names against the patterns of a schema.
 */
#ifndef FLOWRULES_FIELDS_PATTERN_H
#define FLOWRULES_FIELDS_PATTERN_H

#include "fields/budget.h"

extern bool pattern_matches(Budget *budget, const char *pattern, const char *name);

#endif
