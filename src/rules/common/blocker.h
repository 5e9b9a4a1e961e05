/*
 * blocker.h
 *		The entries that must not be lifted, and so still refuse a reset.
 */
#ifndef FLOWRULES_RULES_COMMON_BLOCKER_H
#define FLOWRULES_RULES_COMMON_BLOCKER_H

#include "rules/common/outlook.h"

typedef enum Blocker
{
	BLOCKER_NONE,
	BLOCKER_GROUP_BY,
	BLOCKER_PROJECTION,
	BLOCKER_NOT_INFERRED,
	BLOCKER_ABORT
} Blocker;

extern Blocker entry_blocker(Outlook *outlook, const Entry *entry);
extern char *describe_blocker(Blocker blocker, const Binding *binding, const Entry *entry);

#endif
