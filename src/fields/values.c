/*
 * values.c
 *		The types of JSON values, and the sets of values that enum and const allow.
 *
 * Equal values, however they are spelled, are given one number, so sets hold only integers.
 */
#include "postgres.h"

#include <limits.h>

#include "fields/values.h"

#define MAX_EXPONENT (PG_INT64_MAX / 2)
#define MAX_COUNT_DIGITS 18

/* A value's number, above the bit of its type. */
typedef int ValueId;

StaticAssertDecl(BUDGET_MAX_STEPS < INT_MAX / (TYPE_ANY + 1), "a ValueId can overflow");

/*
 * Either a sorted list, or the union of two sets.  Unions are put off because a oneOf of many
 * constants would otherwise copy its list once for each.
 */
struct Values
{
	Types types;
	int count; /* in a union, with any repeats */
	ValueId *ids;
	const Values *left;
	const Values *right;
};

/*
 * A number as digits times a power of ten, with no zero at either end of the digits.  The server's
 * numeric would not do: it refuses 1e999999, and spells 1e99999 out in full.
 */
typedef struct Decimal
{
	bool negative;
	char *digits;
	int64 exponent;
} Decimal;

/* Parses a JSON number. 1.50, 15e-1 and 0.15e1 all give the digits 15 and the exponent -1. */
static Decimal
read_decimal(const char *text)
{
	Decimal number = {.digits = palloc0(strlen(text) + 1)};
	const char *p = text + (*text == '-');
	const char *mantissa_end = p + strcspn(p, "eE");
	char *out = number.digits;
	bool in_fraction = false;
	int64 exponent;

	for (; p < mantissa_end; p++)
	{
		if (*p == '.')
		{
			in_fraction = true;
			continue;
		}
		if (*p != '0' || out > number.digits)
			*out++ = *p;
		if (in_fraction)
			number.exponent--;
	}
	for (; out > number.digits && out[-1] == '0'; number.exponent++)
		*--out = '\0';
	if (out == number.digits)
		return (Decimal){false, number.digits, 0};

	exponent = *p ? strtoll(p + 1, NULL, 10) : 0;
	if (exponent > MAX_EXPONENT || exponent < -MAX_EXPONENT)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("schema has a number whose exponent is out of range")));
	number.exponent += exponent;
	number.negative = *text == '-';
	return number;
}

/* A whole number that is not negative, capped at the largest int64. -1 for any other value. */
int64
value_as_count(Tree *value)
{
	Decimal number;
	int64 count;

	if (tree_number(value) == NULL)
		return -1;
	number = read_decimal(tree_number(value));
	if (number.negative || number.exponent < 0)
		return -1;
	if ((int64) strlen(number.digits) + number.exponent > MAX_COUNT_DIGITS)
		return PG_INT64_MAX;

	count = strtoll(number.digits, NULL, 10);
	while (number.exponent-- > 0)
		count *= 10;
	return count;
}

/* Appends a string after its length, so that it needs no escaping. */
static void
append_counted(StringInfo out, const char *text)
{
	appendStringInfo(out, "s%zu:%s", strlen(text), text);
}

/* Writes a text that only equal values share, and returns the value's type. */
static Types
append_canonical(StringInfo out, Tree *value)
{
	SpanKind kind = tree_kind(value);
	Decimal number;
	TreeItem *items;
	int count;

	check_stack_depth();
	switch (kind)
	{
		case SPAN_BOOLEAN:
			appendStringInfoChar(out, tree_is_true(value) ? 't' : 'f');
			return TYPE_BOOLEAN;
		case SPAN_STRING:
			append_counted(out, tree_string(value));
			return TYPE_STRING;
		case SPAN_NUMBER:
			number = read_decimal(tree_number(value));
			appendStringInfo(out, "%c%se" INT64_FORMAT, number.negative ? '-' : '+',
							 number.digits, number.exponent);
			pfree(number.digits);
			return number.exponent < 0 ? TYPE_FRACTION : TYPE_INTEGER;
		case SPAN_ARRAY:
		case SPAN_OBJECT:
			items = tree_items(value, &count);
			appendStringInfoChar(out, kind == SPAN_ARRAY ? '[' : '{');
			for (int i = 0; i < count; i++)
			{
				if (items[i].name)
					append_counted(out, items[i].name);
				append_canonical(out, items[i].value);
			}
			appendStringInfoChar(out, ';');
			return kind == SPAN_ARRAY ? TYPE_ARRAY : TYPE_OBJECT;
		default:
			appendStringInfoChar(out, 'n');
			return TYPE_NULL;
	}
}

/* An empty set in the form of a list, with room for so many values. */
static Values *
make_list(Budget *budget, int capacity)
{
	Values *list = budget_alloc(budget, sizeof(Values));

	budget_spend(budget, capacity);
	list->ids = palloc(capacity * sizeof(ValueId));
	return list;
}

static void
add_id(Values *list, ValueId id)
{
	list->ids[list->count++] = id;
	list->types |= id & TYPE_ANY;
}

static int
compare_ids(const void *a, const void *b)
{
	return *(const ValueId *) a - *(const ValueId *) b;
}

/*
 * The set of these values.  "known" maps each value seen so far to its ValueId, and is shared
 * by all the sets of a schema.
 */
const Values *
values_of(Budget *budget, NameMap *known, const TreeItem *items, int count)
{
	Values *list = make_list(budget, count);
	StringInfoData text;

	initStringInfo(&text);
	for (int i = 0; i < count; i++)
	{
		Types type = append_canonical(&text, items[i].value);
		ValueId *id = name_map_get(known, text.data);

		budget_spend_bytes(budget, text.len);
		if (id == NULL)
		{
			/* The count of steps never repeats, so it serves as a number. */
			id = budget_alloc(budget, sizeof(ValueId));
			*id = (ValueId) budget->steps * (TYPE_ANY + 1) + type;
			name_map_put(known, pstrdup(text.data), id);
		}
		add_id(list, *id);
		resetStringInfo(&text);
	}
	pfree(text.data);
	qsort(list->ids, list->count, sizeof(ValueId), compare_ids);
	return list;
}

/* The types of the values in a set.  NULL, which is no restriction, has them all. */
Types
values_types(const Values *values)
{
	return values ? values->types : TYPE_ANY;
}

/* The values that either set admits.  If one has no restriction, nor has the result. */
const Values *
values_union(Budget *budget, const Values *left, const Values *right)
{
	Values *both;

	if (left == NULL || right == NULL)
		return NULL;

	both = budget_alloc(budget, sizeof(Values));
	both->types = left->types | right->types;
	both->count = Min(left->count + right->count, BUDGET_MAX_STEPS + 1);
	both->left = left;
	both->right = right;
	return both;
}

/* Adds all the values of a set to a list, unsorted. */
static void
add_all_ids(Values *list, const Values *values)
{
	check_stack_depth();

	/* Branches are added up from the left, so that is the side on which unions grow long. */
	for (; values->left; values = values->left)
		add_all_ids(list, values->right);
	for (int i = 0; i < values->count; i++)
		add_id(list, values->ids[i]);
}

/* A set in the form of a sorted list.  This is where a union is worked out. */
static const Values *
as_list(Budget *budget, const Values *values)
{
	Values *list;

	budget_spend(budget, values->count);
	if (values->left == NULL)
		return values;

	list = make_list(budget, values->count);
	add_all_ids(list, values);
	qsort(list->ids, list->count, sizeof(ValueId), compare_ids);
	return list;
}

/* The values of an allowed type that both sets admit. */
const Values *
values_common(Budget *budget, const Values *left, const Values *right, Types allowed)
{
	Values *common;

	if (left == NULL && right == NULL)
		return NULL;
	if (left == NULL)
		left = right;
	if (right == NULL)
		right = left;
	if (left == right && (left->types & ~allowed) == 0)
		return left;

	left = as_list(budget, left);
	right = as_list(budget, right);
	common = make_list(budget, Min(left->count, right->count));
	for (int i = 0, j = 0; i < left->count && j < right->count;)
	{
		ValueId id = left->ids[i];
		int order = compare_ids(&id, &right->ids[j]);

		if (order == 0 && (id & allowed))
			add_id(common, id);
		if (order <= 0)
			i++;
		if (order >= 0)
			j++;
	}
	return common;
}
