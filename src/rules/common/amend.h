/*
 * amend.h
 *		Changing a live spec's model, with the history and the rebuild that must go with it.
 */
#ifndef FLOWRULES_RULES_COMMON_AMEND_H
#define FLOWRULES_RULES_COMMON_AMEND_H

#include "rules/common/words.h"
#include "store/host.h"

typedef struct Amendment
{
	const LiveSpec *live; /* as it stands now, and locked */
	const LiveSpec
		*before;	  /* as it stood before the agent wrote it in this transaction, if it did */
	const text *spec; /* NULL to leave the model, and only explain the commit */
	const char *reason; /* for the spec's owner */
	bool is_round_trip; /* the new model is the one from before, and nobody submitted it */
	bool rebuild;		/* the built spec no longer follows from the model */
	bool rewind;		/* and must not run meanwhile */
} Amendment;

extern FlowId amend(const Amendment *amendment);
extern void amend_if_overtaken(const Write *write, const Cause *cause);

#endif
