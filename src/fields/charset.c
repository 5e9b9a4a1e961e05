/*
 * charset.c
 *		Sets of characters, as sorted ranges.
 */
#include "postgres.h"

#include "fields/charset.h"

static Charset
make_set(Work *work, int capacity)
{
	return (Charset){0, work_alloc(work, capacity * sizeof(CharRange))};
}

/* Adds a range that starts no earlier than the set's last one. */
static void
extend(Charset *set, CharRange range)
{
	CharRange *last = set->count > 0 ? &set->ranges[set->count - 1] : NULL;

	if (last && range.first <= last->last + 1)
		last->last = Max(last->last, range.last);
	else
		set->ranges[set->count++] = range;
}

Charset
charset_range(Work *work, pg_wchar first, pg_wchar last)
{
	Charset set = make_set(work, 1);

	extend(&set, (CharRange){first, last});
	return set;
}

/* The set for ranges given in order by their ends, as "09az". */
Charset
charset_of_ascii(Work *work, const char *bounds)
{
	Charset set = make_set(work, (int) strlen(bounds) / 2);

	for (; *bounds; bounds += 2)
		extend(&set, (CharRange){(unsigned char) bounds[0], (unsigned char) bounds[1]});
	return set;
}

static int
compare_with_range(const void *key, const void *element)
{
	pg_wchar c = *(const pg_wchar *) key;
	const CharRange *range = element;

	return (c > range->last) - (c < range->first);
}

bool
charset_has(Charset set, pg_wchar c)
{
	return set.count > 0 &&
		   bsearch(&c, set.ranges, set.count, sizeof(CharRange), compare_with_range) != NULL;
}

Charset
charset_union(Work *work, Charset a, Charset b)
{
	Charset set = make_set(work, a.count + b.count);

	for (int i = 0, j = 0; i < a.count || j < b.count;)
	{
		if (j >= b.count || (i < a.count && a.ranges[i].first < b.ranges[j].first))
			extend(&set, a.ranges[i++]);
		else
			extend(&set, b.ranges[j++]);
	}
	return set;
}

Charset
charset_invert(Work *work, Charset set)
{
	Charset inverse = make_set(work, set.count + 1);
	pg_wchar next = 0;

	for (int i = 0; i < set.count; i++)
	{
		if (set.ranges[i].first > next)
			extend(&inverse, (CharRange){next, set.ranges[i].first - 1});
		next = set.ranges[i].last + 1;
	}
	if (next <= MAX_CODE_POINT)
		extend(&inverse, (CharRange){next, MAX_CODE_POINT});
	return inverse;
}

Charset
charset_subtract(Work *work, Charset a, Charset b)
{
	return charset_invert(work, charset_union(work, charset_invert(work, a), b));
}

Charset
charset_intersect(Work *work, Charset a, Charset b)
{
	return charset_subtract(work, a, charset_invert(work, b));
}
