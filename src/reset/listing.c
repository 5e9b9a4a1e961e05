/*
 * listing.c
 *		Building the list of one binding's entries: first its own, then those that it has lost.
 *
 * What the model says of a field always wins over an entry that is recovered, and an earlier
 * recovery wins over a later one.
 */
#include "postgres.h"

#include "reset/listing.h"

/* NULL if the binding has no such entry so far. */
EntryFacts *
listing_find(const Listing *listing, EntryKind kind, const char *field)
{
	EntryFacts *e = name_map_get(listing->by_field[kind], field);

	/* An exclusion that has turned out to be a parent is still indexed under both kinds. */
	return e != NULL && e->entry.kind == kind ? e : NULL;
}

static void
index_entry(Listing *listing, EntryFacts *e)
{
	NameMap **by_field = &listing->by_field[e->entry.kind];

	if (*by_field == NULL)
		*by_field = name_map_create();
	name_map_put(*by_field, e->entry.field, e);
}

/* Adds an entry.  "found" is where the model has it, which is NOWHERE after an accident. */
EntryFacts *
listing_add(Listing *listing, const Entry *entry, EntryPlace found, Accident accident)
{
	EntryFacts *e =
		palloc_copy(EntryFacts, .entry = *entry, .found = found, .accident = accident);

	index_entry(listing, e);
	listing->binding->entries = lappend(listing->binding->entries, e);
	return e;
}

/* Without its name in held.parents, an exclusion that flowrules added would pass for the user's. */
static void
recover_parent(Listing *listing, const Entry *parent, Accident accident)
{
	EntryFacts *e = listing_find(listing, ENTRY_EXCLUDE, parent->field);

	if (e == NULL || e->found != IN_FIELDS)
		return;
	e->entry.kind = ENTRY_PARENT;
	e->accident = accident;
	e->is_stale = false;
	index_entry(listing, e);
}

/* Does the binding require or exclude the field, by an entry that is to stay? */
static bool
names_field(const Listing *listing, const char *field)
{
	const EntryFacts *requirement = listing_find(listing, ENTRY_REQUIRE, field);
	const EntryFacts *exclusion = listing_find(listing, ENTRY_EXCLUDE, field);

	if (requirement != NULL && !requirement->is_stale)
		return true;
	return exclusion != NULL && !exclusion->is_stale;
}

/* Does the model exclude the field as a parent? */
static bool
has_parent(const Listing *listing, const char *field)
{
	const EntryFacts *parent = listing_find(listing, ENTRY_PARENT, field);

	return parent != NULL && parent->found == IN_FIELDS;
}

/* Adds an entry that the binding has lost, unless it has that entry or its opposite. */
void
listing_recover(Listing *listing, const Entry *entry, Accident accident)
{
	EntryFacts *same = listing_find(listing, entry->kind, entry->field);

	/* In a version that has lost "held", a parent reads as an exclusion. */
	if (entry->kind == ENTRY_EXCLUDE && has_parent(listing, entry->field))
		return;

	if (same != NULL)
	{
		same->is_stale = false;
		if (same->accident != accident)
			same->is_confirmed = true;
	}
	else if (names_field(listing, entry->field))
	{
		if (entry->kind == ENTRY_PARENT)
			recover_parent(listing, entry, accident);
	}
	else if (entry->kind != ENTRY_GROUP_BY)
		(void) listing_add(listing, entry, NOWHERE, accident);
}
