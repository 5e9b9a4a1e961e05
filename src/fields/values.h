/*
 * values.h
 *		The types of JSON values, and the sets of values that enum and const allow.
 */
#ifndef FLOWRULES_FIELDS_VALUES_H
#define FLOWRULES_FIELDS_VALUES_H

#include "fields/budget.h"
#include "json/name_map.h"
#include "json/tree.h"

/* A set of the bits below. */
typedef int Types;

#define TYPE_NULL 0x01
#define TYPE_BOOLEAN 0x02
#define TYPE_INTEGER 0x04
#define TYPE_FRACTION 0x08
#define TYPE_STRING 0x10
#define TYPE_ARRAY 0x20
#define TYPE_OBJECT 0x40
#define TYPE_ANY 0x7F

/* An immutable set.  NULL stands for no restriction. */
typedef struct Values Values;

extern const Values *values_of(Budget *budget, NameMap *known, const TreeItem *items,
							   int count);
extern Types values_types(const Values *values);
extern const Values *values_union(Budget *budget, const Values *left, const Values *right);
extern const Values *values_common(Budget *budget, const Values *left, const Values *right,
								   Types allowed);
extern int64 value_as_count(Tree *value);

#endif
