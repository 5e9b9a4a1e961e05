/*
 * tree.c
 *		The one wrapper around json-c.
 *
 * json-c loses some of what JSON can say, so it is given the text respelled in a form that it
 * keeps whole.  Its memory is not palloc'd; a callback of the memory context frees it.
 */
#include "postgres.h"

#include <ctype.h>
#include <json.h>

#include "miscadmin.h"
#include "utils/json.h"

#include "json/tree.h"

#define TREE_MAX_BYTES (16 << 20)
#define TREE_MAX_DEPTH 1000
#define TREE_MAX_CONTAINERS 200000
#define TREE_MAX_VALUES 1000000

/* json-c cannot be interrupted, so it gets the text in pieces of about this size. */
#define PIECE_BYTES 65536

typedef struct Parse
{
	MemoryContextCallback callback;
	struct json_tokener *tokener;
	struct json_object *root;
	const char *what;
	StringInfoData piece;
	int depth;
	int containers;
	int values;
} Parse;

/* Its address stands for null, which json-c cannot tell from nothing. */
static int64 null_value;

/* A value of json-c as a Tree.  To json-c, a NULL pointer is JSON's null. */
static Tree *
wrap(struct json_object *object)
{
	return object ? (Tree *) object : (Tree *) &null_value;
}

/* A Tree as a value of json-c. */
static struct json_object *
unwrap(Tree *tree)
{
	return tree == (Tree *) &null_value ? NULL : (struct json_object *) tree;
}

/* Frees json-c's memory, when the memory context of the parse is reset or deleted. */
static void
release(void *arg)
{
	Parse *parse = arg;

	if (parse->tokener)
		json_tokener_free(parse->tokener);
	json_object_put(parse->root);
}

static void
check_allocated(bool allocated)
{
	if (!allocated)
		ereport(ERROR, (errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory")));
}

static void
check_well_formed(const Parse *parse, bool well_formed)
{
	if (!well_formed)
		ereport(ERROR, (errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
						errmsg("%s is malformed JSON", parse->what)));
}

/* Raises an error such as "the schema has more than 1000 levels of nesting". */
static void
check_limit(const Parse *parse, size_t count, size_t limit, const char *unit)
{
	if (count > limit)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("%s has more than %zu %s", parse->what, limit, unit)));
}

/* Hands json-c the text that has been respelled so far.  "last" says that no more follows. */
static void
feed(Parse *parse, bool last)
{
	StringInfo piece = &parse->piece;
	enum json_tokener_error expected = last ? json_tokener_success : json_tokener_continue;

	/* Only the terminator tells json-c that a bare number has ended. */
	parse->root = json_tokener_parse_ex(parse->tokener, piece->data, piece->len + last);
	check_well_formed(parse, json_tokener_get_error(parse->tokener) == expected);
	resetStringInfo(piece);
	CHECK_FOR_INTERRUPTS();
}

/*
 * Copies the string at "start", and returns its end.  json-c mishandles some \u escapes, such
 * as \u0000, so a string that has any is decoded by span_string() and quoted again.
 */
static const char *
respell_string(StringInfo out, const char *start, const char *end)
{
	const char *p = start + 1;
	bool has_unicode_escape = false;
	char *text;

	for (; p < end && *p != '"'; p++)
	{
		if (*p != '\\' || p + 1 == end)
			continue;
		p++;
		if (*p == 'u')
			has_unicode_escape = true;
	}
	if (p < end)
		p++;
	if (!has_unicode_escape)
	{
		appendBinaryStringInfo(out, start, (int) (p - start));
		return p;
	}

	text = span_string((Span){start, p});
	escape_json(out, text);
	pfree(text);
	return p;
}

static bool
is_number_character(char c)
{
	return c != '\0' && strchr("0123456789+-.eE", c) != NULL;
}

/*
 * Copies the number at "start", and returns its end.  json-c clamps a large integer, but keeps
 * the text of a number that has an exponent.  So 12 is written as 12e0.
 */
static const char *
respell_number(StringInfo out, const char *start, const char *end)
{
	const char *p = start;
	bool has_exponent = false;

	for (; p < end && is_number_character(*p); p++)
		has_exponent |= (*p == 'e' || *p == 'E');
	appendBinaryStringInfo(out, start, (int) (p - start));
	if (!has_exponent)
		appendStringInfoString(out, "e0");
	return p;
}

/* Passes on any other byte, and counts containers and values against the limits. */
static void
respell_punctuation(Parse *parse, char c)
{
	appendStringInfoCharMacro(&parse->piece, c);
	if (c == '{' || c == '[')
	{
		check_limit(parse, ++parse->depth, TREE_MAX_DEPTH, "levels of nesting");
		check_limit(parse, ++parse->containers, TREE_MAX_CONTAINERS, "objects and arrays");
	}
	else if ((c == '}' || c == ']') && parse->depth > 0)
		parse->depth--;
	else if (c == ',')
	{
		check_limit(parse, ++parse->values, TREE_MAX_VALUES, "values");
		if (parse->piece.len >= PIECE_BYTES)
			feed(parse, false);
	}
}

/* Parses a value.  "what" names it in error messages, as in "the inferred schema". */
Tree *
tree_parse(Span text, const char *what)
{
	Parse *parse = palloc_copy(Parse, .what = what, .values = 1);

	check_limit(parse, span_length(text), TREE_MAX_BYTES, "bytes");

	parse->callback = (MemoryContextCallback){.func = release, .arg = parse};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &parse->callback);
	parse->tokener = json_tokener_new_ex(TREE_MAX_DEPTH + 1);
	check_allocated(parse->tokener != NULL);

	initStringInfo(&parse->piece);
	for (const char *p = text.start; p < text.end;)
	{
		if (*p == '"')
			p = respell_string(&parse->piece, p, text.end);
		else if (*p == '-' || isdigit((unsigned char) *p))
			p = respell_number(&parse->piece, p, text.end);
		else
			respell_punctuation(parse, *p++);
	}
	feed(parse, true);

	json_tokener_free(parse->tokener);
	parse->tokener = NULL;
	pfree(parse->piece.data);

	/* json-c takes an unclosed comment for the end, and returns the last value that it read. */
	check_well_formed(parse, tree_kind(wrap(parse->root)) == span_kind(text));
	return wrap(parse->root);
}

SpanKind
tree_kind(Tree *tree)
{
	static const SpanKind kinds[] = {
		[json_type_null] = SPAN_NULL,	  [json_type_boolean] = SPAN_BOOLEAN,
		[json_type_double] = SPAN_NUMBER, [json_type_int] = SPAN_NUMBER,
		[json_type_object] = SPAN_OBJECT, [json_type_array] = SPAN_ARRAY,
		[json_type_string] = SPAN_STRING};

	return tree ? kinds[json_object_get_type(unwrap(tree))] : SPAN_ABSENT;
}

bool
tree_is_true(Tree *tree)
{
	return tree_kind(tree) == SPAN_BOOLEAN && json_object_get_boolean(unwrap(tree));
}

/* The text of a string, as span_string() gives it, or NULL for any other value. */
const char *
tree_string(Tree *tree)
{
	return tree_kind(tree) == SPAN_STRING ? json_object_get_string(unwrap(tree)) : NULL;
}

/* A number with all its digits, or NULL for any other value. */
const char *
tree_number(Tree *tree)
{
	return tree_kind(tree) == SPAN_NUMBER ? json_object_get_userdata(unwrap(tree)) : NULL;
}

/* An object's member.  NULL if it has none of that name, or is no object. */
Tree *
tree_member(Tree *object, const char *name)
{
	struct json_object *value;

	if (tree_kind(object) != SPAN_OBJECT ||
		!json_object_object_get_ex(unwrap(object), name, &value))
		return NULL;
	return wrap(value);
}

/* An array's element.  NULL if the index is out of range, or the value is no array. */
Tree *
tree_element(Tree *array, int64 index)
{
	if (tree_kind(array) != SPAN_ARRAY)
		return NULL;
	if (index < 0 || index >= (int64) json_object_array_length(unwrap(array)))
		return NULL;
	return wrap(json_object_array_get_idx(unwrap(array), index));
}

static int
compare_items(const void *a, const void *b)
{
	CHECK_FOR_INTERRUPTS();
	return strcmp(((const TreeItem *) a)->name, ((const TreeItem *) b)->name);
}

/*
 * An array's elements, or an object's members in the byte order of their names.  Any other
 * value gives NULL and a count of zero.
 */
TreeItem *
tree_items(Tree *container, int *count)
{
	struct json_object *object = unwrap(container);
	TreeItem *items = NULL;

	CHECK_FOR_INTERRUPTS();
	*count = 0;
	if (tree_kind(container) == SPAN_ARRAY)
	{
		*count = (int) json_object_array_length(object);
		items = palloc(*count * sizeof(TreeItem));
		for (int i = 0; i < *count; i++)
			items[i] = (TreeItem){NULL, tree_element(container, i)};
	}
	else if (tree_kind(container) == SPAN_OBJECT)
	{
		struct json_object_iterator member = json_object_iter_begin(object);

		*count = json_object_object_length(object);
		items = palloc(*count * sizeof(TreeItem));
		for (int i = 0; i < *count; i++, json_object_iter_next(&member))
			items[i] = (TreeItem){json_object_iter_peek_name(&member),
								  wrap(json_object_iter_peek_value(&member))};
		qsort(items, *count, sizeof(TreeItem), compare_items);
	}
	return items;
}

/* Adds or replaces a member.  The value is shared, not copied. */
void
tree_set(Tree *object, const char *name, Tree *value)
{
	check_allocated(json_object_object_add(unwrap(object), name, unwrap(value)) == 0);
	json_object_get(unwrap(value));
}

void
tree_remove(Tree *object, const char *name)
{
	json_object_object_del(unwrap(object), name);
}

/* Attaches a pointer of the caller's to an object or a boolean. */
void
tree_annotate(Tree *tree, void *annotation)
{
	Assert(tree_kind(tree) == SPAN_OBJECT || tree_kind(tree) == SPAN_BOOLEAN);
	json_object_set_userdata(unwrap(tree), annotation, NULL);
}

/* The pointer from tree_annotate(), or NULL.  json-c keeps a number's text in the same slot. */
void *
tree_annotation(Tree *tree)
{
	return tree_kind(tree) == SPAN_NUMBER ? NULL : json_object_get_userdata(unwrap(tree));
}
