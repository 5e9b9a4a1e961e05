/*
 * listing.h
 *		Building the list of one binding's entries.
 */
#ifndef FLOWRULES_RESET_LISTING_H
#define FLOWRULES_RESET_LISTING_H

#include "reset/facts.h"

typedef struct Listing
{
	BindingFacts *binding; /* whose "entries" are being filled */
	NameMap *by_field[ENTRY_KINDS];
} Listing;

extern EntryFacts *listing_find(const Listing *listing, EntryKind kind, const char *field);
extern EntryFacts *listing_add(Listing *listing, const Entry *entry, EntryPlace found,
							   Accident accident);
extern void listing_recover(Listing *listing, const Entry *entry, Accident accident);

/* Is the entry lost with "held"?  A parent is under "fields", but only "held" says what it is. */
static inline bool
is_part_of_held(const Entry *entry)
{
	return entry->place == IN_HELD || entry->kind == ENTRY_PARENT;
}

#endif
