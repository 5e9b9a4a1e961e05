/*
 * texts.c
 *		Making and comparing texts, without the help of the code under test.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

#include "texts.h"

/* A copy with no byte to spare, so that a read past its end is noticed. */
text *
text_of(Span bytes)
{
	text *document = palloc(VARHDRSZ + span_length(bytes));

	SET_VARSIZE(document, VARHDRSZ + span_length(bytes));
	memcpy(VARDATA(document), bytes.start, span_length(bytes));
	return document;
}

text *
text_of_string(const char *string)
{
	return text_of((Span){string, string + strlen(string)});
}

Span
bytes_of(const text *document)
{
	return (Span){VARDATA(document), (const char *) document + VARSIZE(document)};
}

/* An element, or a member with its key. */
Span
bytes_of_item(const Json *item)
{
	return (Span){(item->key ? item->key : item)->bytes.start, item->bytes.end};
}

char *
string_of(Span bytes)
{
	return pnstrdup(bytes.start, span_length(bytes));
}

/* Could the server hold these bytes as text? */
bool
is_utf8(Span bytes)
{
	int length = (int) span_length(bytes);

	return pg_encoding_verifymbstr(PG_UTF8, bytes.start, length) == length;
}

bool
same_bytes(Span a, Span b)
{
	return span_length(a) == span_length(b) &&
		   (a.start == a.end || memcmp(a.start, b.start, span_length(a)) == 0);
}

bool
same_texts(const text *a, const text *b)
{
	return same_bytes(bytes_of(a), bytes_of(b));
}

static int
compare_places(const ListCell *a, const ListCell *b)
{
	return (int) (((Json *) lfirst(a))->bytes.start - ((Json *) lfirst(b))->bytes.start);
}

/* Have two documents the same bytes before, between and after these values? */
bool
same_outside(const text *a, List *a_values, const text *b, List *b_values)
{
	Span a_rest = bytes_of(a);
	Span b_rest = bytes_of(b);

	if (list_length(a_values) != list_length(b_values))
		return false;

	list_sort(a_values, compare_places);
	list_sort(b_values, compare_places);
	for (int i = 0; i < list_length(a_values); i++)
	{
		Span a_value = ((Json *) list_nth(a_values, i))->bytes;
		Span b_value = ((Json *) list_nth(b_values, i))->bytes;

		if (!same_bytes((Span){a_rest.start, a_value.start},
						(Span){b_rest.start, b_value.start}))
			return false;
		a_rest.start = a_value.end;
		b_rest.start = b_value.end;
	}
	return same_bytes(a_rest, b_rest);
}
