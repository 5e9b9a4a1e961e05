/*
 * races.h
 *		What to make of a commit whose draft or live spec changed while it was built.
 */
#ifndef FLOWRULES_RESET_RACES_H
#define FLOWRULES_RESET_RACES_H

#include "reset/listing.h"
#include "reset/versions.h"

/* For one task, in one step. */
typedef struct Races
{
	const StepContext *context;
	const char *task;
	const Versions *versions;
	List *orphans;		   /* a StoredEntry for each that is owed to a binding which is gone */
	struct Stakes *stakes; /* filled on first use */
} Races;

extern void recover_from_race(Listing *listing, const Races *races);
extern void note_unaccounted(Listing *listing, Races *races);
extern bool is_of_unbuilt_version(const Races *races, const BindingFacts *b,
								  const Entry *entry);

#endif
