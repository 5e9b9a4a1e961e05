/*
 * values.c
 *		The types of JSON values, and the sets of values that enum and const allow.
 *
 * Equal values, however they are spelled, are given one number, so sets hold only integers.
 */
#include "postgres.h"

#include <limits.h>

#include "fields/internal.h"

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

/* The value if it is a whole number, at most the largest int64; -1 if it is anything else. */
int64
value_as_count(Budget *budget, Tree *value)
{
	const char *digits;

	if (tree_number(value) == NULL)
		return -1;
	digits = number_normalize(tree_number(value));
	budget_spend_bytes(budget, strlen(digits));
	return strpbrk(digits, "-.") ? -1 : strtoi64(digits, NULL, 10);
}

static void
append_counted(StringInfo out, const char *text)
{
	appendStringInfo(out, "s%zu:%s", strlen(text), text);
}

/* Writes a text that only equal values share, and returns the value's type. */
static Types
append_canonical(Budget *budget, StringInfo out, Tree *value)
{
	SpanKind kind = tree_kind(value);
	const char *digits;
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
			digits = number_normalize(tree_number(value));
			budget_spend_bytes(budget, strlen(digits));
			appendStringInfo(out, "d%s;", digits);
			return strchr(digits, '.') ? TYPE_FRACTION : TYPE_INTEGER;
		case SPAN_ARRAY:
		case SPAN_OBJECT:
			items = tree_items(value, &count);
			appendStringInfoChar(out, kind == SPAN_ARRAY ? '[' : '{');
			for (int i = 0; i < count; i++)
			{
				if (items[i].name)
					append_counted(out, items[i].name);
				append_canonical(budget, out, items[i].value);
			}
			appendStringInfoChar(out, ';');
			return kind == SPAN_ARRAY ? TYPE_ARRAY : TYPE_OBJECT;
		default:
			appendStringInfoChar(out, 'n');
			return TYPE_NULL;
	}
}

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

/* The set of these values.  "known" has the numbers that all the sets of a schema share. */
const Values *
values_of(Budget *budget, NameMap *known, const TreeItem *items, int count)
{
	Values *list = make_list(budget, count);
	StringInfoData text;

	initStringInfo(&text);
	for (int i = 0; i < count; i++)
	{
		Types type = append_canonical(budget, &text, items[i].value);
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

Types
values_types(const Values *values)
{
	return values ? values->types : TYPE_ANY;
}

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

static void
gather(Values *list, const Values *values)
{
	check_stack_depth();

	/* Branches are joined from the left, so that is the side on which unions grow long. */
	for (; values->left; values = values->left)
		gather(list, values->right);
	for (int i = 0; i < values->count; i++)
		add_id(list, values->ids[i]);
}

static const Values *
as_list(Budget *budget, const Values *values)
{
	Values *list;

	budget_spend(budget, values->count);
	if (values->left == NULL)
		return values;

	list = make_list(budget, values->count);
	gather(list, values);
	qsort(list->ids, list->count, sizeof(ValueId), compare_ids);
	return list;
}

/* The values of an allowed type that both sets admit. */
const Values *
values_common(Budget *budget, const Values *left, const Values *right, Types allowed)
{
	Values *common;

	left = left ? left : right;
	right = right ? right : left;
	if (left == NULL || (left == right && (left->types & ~allowed) == 0))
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
