/*
 * span.h
 *		Reading JSON in place, as ranges of the original bytes.
 *
 * The text is expected to be valid JSON, as every value of type json is.  Other text never
 * leads to a read outside its span, but yields either an error or a meaningless answer.
 */
#ifndef FLOWRULES_JSON_SPAN_H
#define FLOWRULES_JSON_SPAN_H

#include "lib/stringinfo.h"
#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

#include "flowrules.h"

/* One JSON value, without the whitespace around it.  A zeroed span is absent. */
typedef struct Span
{
	const char *start;
	const char *end;
} Span;

#define NO_SPAN ((Span){NULL, NULL})

/* U+FFFD, with which span_string() marks a character that text cannot hold. */
#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"

typedef enum SpanKind
{
	SPAN_ABSENT,
	SPAN_NULL,
	SPAN_BOOLEAN,
	SPAN_NUMBER,
	SPAN_STRING,
	SPAN_ARRAY,
	SPAN_OBJECT
} SpanKind;

/* A position among the members of an object or the elements of an array. */
typedef struct SpanCursor
{
	Span key; /* with its quotes; absent in an array */
	Span value;
	const char *next;
	const char *end;
	bool in_object;
} SpanCursor;

/* Visits each member or element.  Any other kind of value, or none, has no items. */
#define foreach_item(cursor, container) \
	for (SpanCursor cursor = span_cursor(container); span_next(&(cursor));)

static inline size_t
span_length(Span span)
{
	return span.start ? (size_t) (span.end - span.start) : 0;
}

extern Span span_of_cstring(const char *text);
extern Span span_of_text(const text *document);
extern Span span_quote(const char *text);
extern char *span_to_cstring(Span span);
extern SpanKind span_kind(Span span);
extern const char *span_kind_name(SpanKind kind);
extern bool span_is_set(Span span);
extern bool span_is_true(Span span);
extern bool span_is_empty(Span container);
extern bool span_same_bytes(Span a, Span b);
extern char *span_string(Span string);
extern bool span_string_is(Span string, const char *text);

extern SpanCursor span_cursor(Span container);
extern bool span_next(SpanCursor *cursor);
extern Span span_member(Span object, const char *name);
extern bool span_has_nul(Span value);
extern bool span_mentions(Span value, const char *key, const char *text);

/*
 * span_next() reads a value to find its end, and a look inside reads it again.  To read large
 * text once, span_step() to the start of each value, then either span_skip() it, or step
 * through all of its items with a cursor of their own and span_leave() it.
 */
extern bool span_step(SpanCursor *cursor);
extern void span_skip(SpanCursor *cursor);
extern void span_leave(SpanCursor *cursor, const SpanCursor *inner);

/* span_string_is() for a cursor's key and a literal without escapes, where speed matters. */
static inline bool
span_key_is(Span key, const char *literal)
{
	size_t length = strlen(literal);

	/* A key that spells the literal with an escape is longer than it. */
	if (span_length(key) == length + 2)
		return memcmp(key.start + 1, literal, length) == 0;
	if (span_length(key) < length + 2)
		return false;
	if (key.start[1] != *literal && key.start[1] != '\\')
		return false;
	return span_string_is(key, literal);
}

#endif
