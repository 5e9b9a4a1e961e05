/*
 * chance.h
 *		Seeded choices, and the JSON that they make.
 */
#ifndef FLOWRULES_TEST_CHANCE_H
#define FLOWRULES_TEST_CHANCE_H

#include "reference.h"

/* in chance.c */
extern void chance_seed(uint64 seed);
extern int chance_below(int bound);
extern bool one_in(int times);
extern void *chance_member(const List *list);

/* in grammar.c */
extern char *grammar_produce(const char *name);

/* in respell.c */
extern text *respell(const Json *value);

#endif
