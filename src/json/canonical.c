/*
 * canonical.c
 *		Comparing JSON values, whatever their whitespace, escapes and key order.
 *
 * The canonical form is a string for comparing and hashing.  It is not JSON, and is never
 * stored.
 */
#include "postgres.h"

#include "json/canonical.h"

/*
 * Values nested deeper than this are compared byte for byte.  Each level reads its text again,
 * and no value should be able to make a comparison slow, or make it fail.
 */
#define MAX_CANONICAL_DEPTH 32

typedef struct Member
{
	char *key;
	Span value;
} Member;

static void append_value(StringInfo out, Span value, const char *ignored_key, int depth);

/* Appends a string between two bytes 0xFF.  No UTF-8 text has that byte, so nothing is escaped. */
static void
append_string(StringInfo out, const char *string, size_t length)
{
	appendStringInfoCharMacro(out, '\xFF');
	appendBinaryStringInfo(out, string, (int) length);
	appendStringInfoCharMacro(out, '\xFF');
}

/* Sorts by key.  Of duplicates the last comes first, since that is the one that counts. */
static int
compare_members(const ListCell *left, const ListCell *right)
{
	const Member *a = lfirst(left);
	const Member *b = lfirst(right);
	int order = strcmp(a->key, b->key);

	if (order != 0)
		return order;
	return a->value.start < b->value.start ? 1 : -1;
}

/* Appends an object's members in the order of their keys, each key once. */
static void
append_object(StringInfo out, Span object, const char *ignored_key, int depth)
{
	List *members = NIL;
	const char *previous = NULL;

	foreach_item(item, object)
	{
		if (ignored_key == NULL || !span_string_is(item.key, ignored_key))
			members = lappend(members, palloc_copy(Member, span_string(item.key), item.value));
	}
	list_sort(members, compare_members);

	appendStringInfoChar(out, '{');
	foreach_ptr(const Member, member, members)
	{
		if (previous != NULL && strcmp(previous, member->key) == 0)
			continue;
		append_string(out, member->key, strlen(member->key));
		append_value(out, member->value, NULL, depth + 1);
		previous = member->key;
	}
	appendStringInfoChar(out, '}');

	foreach_ptr(Member, member, members)
		pfree(member->key);
	list_free_deep(members);
}

/* Is the text between a string's quotes already its value, with no escape to undo? */
static bool
is_plain_string(Span string)
{
	return span_length(string) >= 2 && !memchr(string.start, '\\', span_length(string));
}

/* Appends the canonical form of any value.  A number stays as written, so 1.0 differs from 1. */
static void
append_value(StringInfo out, Span value, const char *ignored_key, int depth)
{
	SpanKind kind = span_kind(value);

	if (kind == SPAN_STRING && is_plain_string(value))
		append_string(out, value.start + 1, span_length(value) - 2);
	else if (kind == SPAN_STRING)
	{
		char *string = span_string(value);

		append_string(out, string, strlen(string));
		pfree(string);
	}
	else if (kind == SPAN_OBJECT && depth < MAX_CANONICAL_DEPTH)
		append_object(out, value, ignored_key, depth);
	else if (kind == SPAN_ARRAY && depth < MAX_CANONICAL_DEPTH)
	{
		appendStringInfoChar(out, '[');
		foreach_item(item, value)
		{
			append_value(out, item.value, NULL, depth + 1);
			appendStringInfoChar(out, ',');
		}
		appendStringInfoChar(out, ']');
	}
	else if (kind != SPAN_ABSENT)
		appendBinaryStringInfo(out, value.start, (int) span_length(value));
}

/* Appends a value's canonical form, leaving out one top-level member if its key is given. */
void
canonical_append(StringInfo out, Span value, const char *ignored_key)
{
	append_value(out, value, ignored_key, 0);
}

/* Like canonical_append(), but returns a new string, without the spare room of a buffer. */
char *
canonical_text(Span value, const char *ignored_key)
{
	StringInfoData out;
	char *text;

	initStringInfo(&out);
	append_value(&out, value, ignored_key, 0);
	text = pstrdup(out.data);
	pfree(out.data);
	return text;
}

/* Are two values the same, but for whitespace, escapes and key order? */
bool
canonical_equal(Span a, Span b)
{
	return span_same_bytes(a, b) ||
		   strcmp(canonical_text(a, NULL), canonical_text(b, NULL)) == 0;
}
