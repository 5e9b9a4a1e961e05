/*
 * name_map.h
 *		A hash table from C strings to pointers, and a set of C strings.
 */
#ifndef FLOWRULES_JSON_NAME_MAP_H
#define FLOWRULES_JSON_NAME_MAP_H

#include "flowrules.h"

typedef struct slots_hash NameMap;

extern NameMap *name_map_create(void);
extern void *name_map_get(const NameMap *map, const char *name);
extern void name_map_put(NameMap *map, const char *name, void *value);
extern List *name_map_names(const NameMap *map);
extern List *name_map_values(const NameMap *map);

typedef struct NameSet NameSet;

extern NameSet *name_set_create(void);
extern NameSet *name_set_of(const List *names);
extern bool name_set_has(const NameSet *set, const char *name);
extern bool name_set_add(NameSet *set, const char *name);

#endif
