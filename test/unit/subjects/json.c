/*
 * json.c
 *		Spans, canonical forms and trees say of a document what the reference parser says.
 */
#include "postgres.h"

#include "json/json.h"
#include "json/tree.h"

#include "../subject.h"

/* Beyond this the check of each value against its text would take quadratic time. */
#define MAX_HEIGHT 100

static bool
is_at(Span span, const Json *value)
{
	return span.start == value->bytes.start && span.end == value->bytes.end;
}

static void
compare_spans(Span span, const Json *value)
{
	int count = 0;

	EXPECT("a span has the bounds and the kind of its value",
		   is_at(span, value) && span_kind(span) == value->kind &&
			   span_is_true(span) == json_is_true(value) &&
			   span_is_empty(span) == (json_count(value) == 0));
	if (value->kind == SPAN_STRING)
		EXPECT("a string is decoded",
			   strcmp(span_string(span), value->string) == 0 &&
				   span_string_is(span, value->string) &&
				   span_string_is(span, "a") == !strcmp(value->string, "a"));

	foreach_item(item, span)
	{
		const Json *expected = json_item(value, count++);

		EXPECT("a cursor finds no item too many", expected != NULL);
		compare_spans(item.value, expected);
		if (expected->key == NULL)
			continue;
		compare_spans(item.key, expected->key);
		EXPECT("the last member of a name counts",
			   is_at(span_member(span, expected->key->string),
					 json_get(value, expected->key->string)));
	}
	EXPECT("a cursor finds every item", count == json_count(value));
}

/* Reads the text once.  "value" is NULL for malformed text. */
static void
descend(SpanCursor *cursor, const Json *value)
{
	for (int i = 0; span_step(cursor); i++)
	{
		SpanCursor inner = span_cursor(cursor->value);

		descend(&inner, json_item(value, i));
		span_leave(cursor, &inner);
		if (value != NULL)
			EXPECT("a descent finds the same bounds",
				   is_at(cursor->value, json_item(value, i)));
		else
			span_string(cursor->value);
	}
}

static void
compare_trees(Tree *tree, const Json *value)
{
	int count;
	int index = 0;

	tree_items(tree, &count);
	EXPECT("a tree has the kind of its value",
		   tree_kind(tree) == value->kind && tree_is_true(tree) == json_is_true(value));
	if (value->kind == SPAN_STRING)
		EXPECT("a tree keeps a string whole", strcmp(tree_string(tree), value->string) == 0);
	if (value->kind == SPAN_NUMBER)
		EXPECT("a tree keeps every digit",
			   strncmp(tree_number(tree), value->bytes.start, span_length(value->bytes)) == 0);

	foreach_json(item, value)
	{
		if (item->key != NULL && json_get(value, item->key->string) != item)
			continue;
		compare_trees(
			item->key ? tree_member(tree, item->key->string) : tree_element(tree, index), item);
		index++;
	}
	EXPECT("a tree has each item once", index == count);
}

static void
check_comparisons(const text *input, Json *parsed)
{
	List *values = json_descendants(NIL, parsed);
	const Json *a = chance_member(values);
	const Json *b = chance_member(values);
	bool is_mentioned = false;
	ListCell *cell;

	foreach(cell, values)
	{
		const Json *value = lfirst(cell);

		is_mentioned |= value->key && value->string && strcmp(value->key->string, "a") == 0 &&
						strcmp(value->string, "b") == 0;
	}
	EXPECT("a member is found at any depth",
		   span_mentions(span_of_text(input), "a", "b") == is_mentioned);

	if (parsed->height > CANONICAL_HEIGHT)
		return;
	EXPECT("values compare equal if and only if they say the same",
		   canonical_equal(a->bytes, span_of_text(respell(b))) == json_equal(a, b, NULL));
}

void
check_json(const text *input, Json *parsed)
{
	Span root = span_of_text(input);
	SpanCursor cursor = span_cursor(root);

	if (parsed != NULL && parsed->height <= MAX_HEIGHT)
	{
		compare_spans(root, parsed);
		descend(&cursor, parsed);
		compare_trees(tree_parse(root, "the input"), parsed);
		check_comparisons(input, parsed);
		check_splices(input, parsed);
	}
	else if (parsed != NULL || one_in(4))
		descend(&cursor, parsed);
	else if (one_in(3))
		span_mentions(root, "a", "b");
	else if (one_in(2))
		canonical_equal(root, NO_SPAN);
	else
		tree_parse(root, "the input");
}
