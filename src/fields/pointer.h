/*
 * pointer.h
 *		Writing and reading JSON pointers, such as /customer/phones/0.
 */
#ifndef FLOWRULES_FIELDS_POINTER_H
#define FLOWRULES_FIELDS_POINTER_H

#include "lib/stringinfo.h"

extern void pointer_append(StringInfo pointer, const char *name, int index);
extern char *pointer_next_token(const char **pointer);
extern int64 pointer_index(const char *token);

#endif
