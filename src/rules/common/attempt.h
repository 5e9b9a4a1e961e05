/*
 * attempt.h
 *		Running part of a rule so that its failure leaves the caller's transaction unharmed.
 */
#ifndef FLOWRULES_RULES_COMMON_ATTEMPT_H
#define FLOWRULES_RULES_COMMON_ATTEMPT_H

#include "store/ledger.h"

typedef void (*Step)(void *arg);
typedef bool (*Trial)(void *arg);

extern ErrorData *attempt(Step step, void *arg);
extern bool keep_if(Trial trial, void *arg);
extern void rehearse(Step step, void *arg);
extern char *describe_error(const ErrorData *error);
extern bool attempt_or_step_aside(const char *rule, Step step, void *arg, const char *name,
								  const Cause *cause);

#endif
