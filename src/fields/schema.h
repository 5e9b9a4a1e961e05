/*
 * schema.h
 *		Expanding a bundle of schemas to a shape.
 */
#ifndef FLOWRULES_FIELDS_SCHEMA_H
#define FLOWRULES_FIELDS_SCHEMA_H

#include "fields/bundle.h"
#include "fields/shape.h"

extern const Shape *schema_expand(Budget *budget, const Bundle *bundle);

#endif
