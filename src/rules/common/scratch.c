/*
 * scratch.c
 *		Memory for one turn of a loop over specs, any of which may be large.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "rules/common/scratch.h"

/* Switches to a new memory context, which scratch_end() frees.  Returns the one before. */
MemoryContext
scratch_begin(void)
{
	return MemoryContextSwitchTo(AllocSetContextCreate(
		CurrentMemoryContext, "flowrules scratch", ALLOCSET_DEFAULT_SIZES));
}

void
scratch_end(MemoryContext outer)
{
	MemoryContextDelete(MemoryContextSwitchTo(outer));
}
