/*
 * scratch.h
 *		Memory for one turn of a loop over specs, any of which may be large.
 */
#ifndef FLOWRULES_RULES_COMMON_SCRATCH_H
#define FLOWRULES_RULES_COMMON_SCRATCH_H

extern MemoryContext scratch_begin(void);
extern void scratch_end(MemoryContext outer);

#endif
