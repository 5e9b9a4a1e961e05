/*
 * name_map.c
 *		A hash table from C strings to pointers, and a set of them.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "port/pg_bitutils.h"

#include "json/name_map.h"

typedef struct Slot
{
	const char *name;
	void *value;
	uint32 hash;
	char status;
} Slot;

#define SH_PREFIX slots
#define SH_ELEMENT_TYPE Slot
#define SH_KEY_TYPE const char *
#define SH_KEY name
#define SH_HASH_KEY(table, key) hash_bytes((const unsigned char *) (key), (int) strlen(key))
#define SH_EQUAL(table, a, b) (strcmp(a, b) == 0)
#define SH_STORE_HASH
#define SH_GET_HASH(table, slot) ((slot)->hash)
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

/* The table lives in the memory context that is current here. */
NameMap *
name_map_create(void)
{
	return slots_create(CurrentMemoryContext, 2, NULL);
}

/* NULL if the name is not there, or there is no map. */
void *
name_map_get(const NameMap *map, const char *name)
{
	const Slot *slot = map ? slots_lookup((NameMap *) map, name) : NULL;

	return slot ? slot->value : NULL;
}

/* Adds or replaces a value.  The name is not copied. */
void
name_map_put(NameMap *map, const char *name, void *value)
{
	bool found;

	slots_insert(map, name, &found)->value = value;
}

/* All the names, in no particular order. */
List *
name_map_names(const NameMap *map)
{
	List *names = NIL;
	slots_iterator iterator;
	const Slot *slot;

	slots_start_iterate((NameMap *) map, &iterator);
	while ((slot = slots_iterate((NameMap *) map, &iterator)) != NULL)
		names = lappend(names, (void *) slot->name);
	return names;
}

/* All the values, in no particular order. */
List *
name_map_values(const NameMap *map)
{
	List *values = NIL;
	slots_iterator iterator;
	const Slot *slot;

	slots_start_iterate((NameMap *) map, &iterator);
	while ((slot = slots_iterate((NameMap *) map, &iterator)) != NULL)
		values = lappend(values, slot->value);
	return values;
}

struct NameSet
{
	NameMap *members;
};

NameSet *
name_set_create(void)
{
	return palloc_copy(NameSet, name_map_create());
}

/* A set of the C strings in a list.  They are not copied. */
NameSet *
name_set_of(const List *names)
{
	NameSet *set = name_set_create();

	foreach_ptr(const char, name, names)
		(void) name_set_add(set, name);
	return set;
}

/* Is the name in the set?  The set may be NULL, which counts as empty. */
bool
name_set_has(const NameSet *set, const char *name)
{
	return set != NULL && slots_lookup(set->members, name) != NULL;
}

/* Adds a name without copying it.  Returns false if it was there already. */
bool
name_set_add(NameSet *set, const char *name)
{
	bool found;

	(void) slots_insert(set->members, name, &found);
	return !found;
}
