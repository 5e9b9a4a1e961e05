/*
 * reference.h
 *		A plain, strict JSON parser that shares no code with src/json, to judge it by.
 */
#ifndef FLOWRULES_TEST_REFERENCE_H
#define FLOWRULES_TEST_REFERENCE_H

#include "nodes/pg_list.h"

#include "json/json.h"

typedef struct Json
{
	SpanKind kind;
	Span bytes;
	const char *string; /* in the form that span_string() promises */
	List *items;		/* with duplicates */
	struct Json *key;	/* of a member */
	int height;			/* levels of nesting inside */
} Json;

/* The container may be NULL. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define foreach_json(item, container) \
	for (Json * item, **item##_next = json_items(container); (item = *item##_next++) != NULL;)
/* NOLINTEND(bugprone-macro-parentheses) */

extern Json *json_read(const text *document);
extern Json **json_items(const Json *container);
extern int json_count(const Json *container);
extern Json *json_item(const Json *container, int index);
extern Json *json_get(const Json *object, const char *name);
extern bool json_is(const Json *value, SpanKind kind);
extern bool json_is_true(const Json *value);
extern bool json_equal(const Json *a, const Json *b, const char *ignored_key);
extern List *json_descendants(List *found, Json *value);
extern uint32 json_character(const char **position);

#endif
