/*
 * name_map.h
 *		A hash table from C strings to pointers.
 */
#ifndef FLOWRULES_MODEL_NAME_MAP_H
#define FLOWRULES_MODEL_NAME_MAP_H

typedef struct NameMap NameMap;

/* The table lives in the memory context that is current here.  Names are not copied. */
extern NameMap *name_map_create(void);

/* NULL if the name is not there. */
extern void *name_map_get(const NameMap *map, const char *name);
extern void name_map_put(NameMap *map, const char *name, void *value);

#endif
