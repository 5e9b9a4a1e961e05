/*
 * json.h
 *		The headers that nearly all code needs to read, compare and edit a spec.
 */
#ifndef FLOWRULES_JSON_H
#define FLOWRULES_JSON_H

#include "json/canonical.h"
#include "json/name_map.h"
#include "json/span.h"
#include "json/splice.h"

#endif
