/*
 * charset.h
 *		Sets of characters, and those that Unicode defines.
 */
#ifndef FLOWRULES_MODEL_SCHEMA_CHARSET_H
#define FLOWRULES_MODEL_SCHEMA_CHARSET_H

#include "mb/pg_wchar.h"

#include "fields/work.h"

#define MAX_CODE_POINT 0x10FFFF

typedef struct CharRange
{
	pg_wchar first;
	pg_wchar last;
} CharRange;

/* Ranges in order, no two of which touch.  A zeroed set is empty. */
typedef struct Charset
{
	int count;
	CharRange *ranges;
} Charset;

/* in charset.c */
extern Charset charset_range(Work *work, pg_wchar first, pg_wchar last);
extern Charset charset_of_ascii(Work *work, const char *bounds);
extern bool charset_has(Charset set, pg_wchar c);
extern Charset charset_union(Work *work, Charset a, Charset b);
extern Charset charset_invert(Work *work, Charset set);
extern Charset charset_intersect(Work *work, Charset a, Charset b);
extern Charset charset_subtract(Work *work, Charset a, Charset b);

/*
 * in unicode.c
 *
 * A character about which there is doubt is in a generous set, and not in a strict one.
 */
extern Charset unicode_property(Work *work, const char *name, bool generous);
extern Charset unicode_fold(Work *work, Charset set, bool generous);

#endif
