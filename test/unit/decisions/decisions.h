/*
 * decisions.h
 *		Testing src/reset/decide.c with facts and actions that are spelled as words.
 */
#ifndef FLOWRULES_TEST_DECISIONS_H
#define FLOWRULES_TEST_DECISIONS_H

#include "reset/reset.h"

/* in main.c */
extern const char *rule_name(Rule rule);

/* in words.c */
extern TaskFacts *facts_from_words(const char *words);
extern List *decide(const TaskFacts *task);
extern char *actions_in_words(const TaskFacts *task, const List *actions);

/* in chance_facts.c */
extern char *chance_facts(void);

/* in cases.c and invariants.c; each returns how many failures it has printed */
extern int check_cases(const char *path);
extern int check_invariants(long first_seed, long seeds);

#endif
