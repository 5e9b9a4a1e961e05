/*
 * null_key.h
 *		Finding a table's key that a reset would allow to be null.
 */
#ifndef FLOWRULES_NULL_KEY_H
#define FLOWRULES_NULL_KEY_H

#include "reset/collection.h"

extern const char *key_made_nullable(Collection *collection, Binding *binding);

#endif
