/*
 * messages.h
 *		What Keep and Review tell a capture's owner.
 */
#ifndef FLOWRULES_DISCOVER_MESSAGES_H
#define FLOWRULES_DISCOVER_MESSAGES_H

#include "discover/findings.h"

/* The history is searched for this, to tell the rows that Keep rewrote. */
#define MSG_KEPT "Discovery does not know the bindings that were written by hand."

#define MSG_ROOT_MOVED "The root has moved, so its old binding %s is replaced."

extern char *describe_bindings(const List *bindings);
extern char *describe_merge(const Capture *before, const Merge *merge, const List *collections);

#endif
