/*
 * canonical.h
 *		Comparing JSON values, whatever their whitespace, escapes and key order.
 */
#ifndef FLOWRULES_JSON_CANONICAL_H
#define FLOWRULES_JSON_CANONICAL_H

#include "json/span.h"

extern void canonical_append(StringInfo out, Span value, const char *ignored_key);
extern char *canonical_text(Span value, const char *ignored_key);
extern bool canonical_equal(Span a, Span b);

#endif
