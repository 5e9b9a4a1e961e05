/*
 * json.h
 *		Reading, comparing and editing JSON text without changing a byte that was not meant.
 *
 * The text is expected to be valid JSON, as every value of type json is.  Other text never
 * leads to a read outside its span, but yields either an error or a meaningless answer.
 */
#ifndef FLOWRULES_JSON_H
#define FLOWRULES_JSON_H

#include "lib/stringinfo.h"
#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

#include "flowrules.h"

/*
 * span.c: reading JSON in place, as ranges of the original bytes.
 */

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
	return span_length(key) > length + 2 &&
		   (key.start[1] == *literal || key.start[1] == '\\') && span_string_is(key, literal);
}

/*
 * splice.c: editing a document so that every other byte stays as it was.
 *
 * Edits name their place by spans of the original text, may come in any order, and take effect
 * together.  No edit may lie inside a value that another one removes or replaces.
 */

typedef struct Splicer Splicer;

extern Splicer *splicer_begin(const text *document);
extern void splice_replace(Splicer *splicer, Span value, Span replacement);
extern void splice_remove(Splicer *splicer, Span container, Span value);
extern void splice_remove_member(Splicer *splicer, Span object, const char *name);
extern void splice_insert(Splicer *splicer, Span container, Span before, Span item);
extern void splice_set_member(Splicer *splicer, Span object, const char *name,
							  const char *value);
extern text *splicer_finish(Splicer *splicer);

/*
 * canonical.c: comparing values, whatever their whitespace, escapes and key order.
 */

extern void canonical_append(StringInfo out, Span value, const char *ignored_key);
extern char *canonical_text(Span value, const char *ignored_key);
extern bool canonical_equal(Span a, Span b);

/*
 * tree.c: JSON as a tree that can be searched and edited, for schemas.
 *
 * A tree lasts as long as the memory context in which it was parsed.  It is never written back
 * into a spec.
 */

/* One value.  NULL is an absent one, which JSON's null is not. */
typedef struct Tree Tree;

typedef struct TreeItem
{
	const char *name; /* NULL in an array */
	Tree *value;
} TreeItem;

extern Tree *tree_parse(Span text, const char *what);
extern SpanKind tree_kind(Tree *tree);
extern bool tree_is_true(Tree *tree);
extern const char *tree_string(Tree *tree);
extern const char *tree_number(Tree *tree);
extern Tree *tree_member(Tree *object, const char *name);
extern Tree *tree_element(Tree *array, int64 index);
extern TreeItem *tree_items(Tree *container, int *count);
extern void tree_set(Tree *object, const char *name, Tree *value);
extern void tree_remove(Tree *object, const char *name);
extern void tree_annotate(Tree *tree, void *annotation);
extern void *tree_annotation(Tree *tree);

/*
 * name_map.c: a hash table from C strings to pointers, and a set of them.
 */

typedef struct slots_hash NameMap;

extern NameMap *name_map_create(void);
extern void *name_map_get(const NameMap *map, const char *name);
extern void name_map_put(NameMap *map, const char *name, void *value);
extern List *name_map_names(const NameMap *map);
extern List *name_map_values(const NameMap *map);

/* A set of C strings. */
typedef struct NameSet NameSet;

extern NameSet *name_set_create(void);
extern NameSet *name_set_of(const List *names);
extern bool name_set_has(const NameSet *set, const char *name);
extern bool name_set_add(NameSet *set, const char *name);

#endif
