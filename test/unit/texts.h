/*
 * texts.h
 *		Making and comparing texts, without the help of the code under test.
 */
#ifndef FLOWRULES_TEST_TEXTS_H
#define FLOWRULES_TEST_TEXTS_H

#include "reference.h"

extern text *text_of(Span bytes);
extern text *text_of_string(const char *string);
extern Span bytes_of(const text *document);
extern Span bytes_of_item(const Json *item);
extern char *string_of(Span bytes);
extern bool is_utf8(Span bytes);
extern bool same_bytes(Span a, Span b);
extern bool same_texts(const text *a, const text *b);
extern bool same_outside(const text *a, List *a_values, const text *b, List *b_values);

#endif
