/*
 * reference.c
 *		A plain, strict JSON parser that shares no code with src/json, to judge it by.
 */
#include "postgres.h"

#include <ctype.h>

#include "mb/pg_wchar.h"

#include "reference.h"
#include "texts.h"

#define NOT_A_CHARACTER PG_UINT32_MAX

/* Reading stops at the zero byte that follows the text. */
typedef struct Reader
{
	const char *at;
	const char *copy;
	const char *original;
} Reader;

static bool
take(const char **at, const char *word)
{
	int length = 0;

	for (; word[length] != '\0'; length++)
	{
		if ((*at)[length] != word[length])
			return false;
	}
	*at += length;
	return true;
}

static bool
take_digits(const char **at)
{
	const char *start = *at;

	while (**at >= '0' && **at <= '9')
		(*at)++;
	return *at > start;
}

static void
take_space(const char **at)
{
	while (**at == ' ' || **at == '\t' || **at == '\r' || **at == '\n')
		(*at)++;
}

static bool
take_number(const char **at)
{
	take(at, "-");
	if (!take(at, "0") && !take_digits(at))
		return false;
	if (take(at, ".") && !take_digits(at))
		return false;
	if (!take(at, "e") && !take(at, "E"))
		return true;
	if (!take(at, "+"))
		take(at, "-");
	return take_digits(at);
}

static uint32
take_code_unit(const char **at)
{
	uint32 unit = 0;

	if (!take(at, "\\u"))
		return NOT_A_CHARACTER;
	for (int i = 0; i < 4; i++)
	{
		int digit = tolower((unsigned char) *(*at)++);

		if (!isxdigit(digit))
			return NOT_A_CHARACTER;
		unit = unit * 16 + (digit <= '9' ? digit - '0' : digit - 'a' + 10);
	}
	return unit;
}

/* Reads one character of a string, escaped or not. */
uint32
json_character(const char **position)
{
	static const char letters[] = "\"\\/bfnrt";
	const unsigned char *start = (const unsigned char *) *position;
	const char *letter;
	uint32 first;

	if (*start != '\\')
	{
		*position += pg_utf_mblen(start);
		return *start < ' ' ? NOT_A_CHARACTER : utf8_to_unicode(start);
	}
	if (start[1] != '\0' && (letter = strchr(letters, start[1])) != NULL)
	{
		*position += 2;
		return (uint32) "\"\\/\b\f\n\r\t"[letter - letters];
	}

	first = take_code_unit(position);
	if (is_utf16_surrogate_first(first))
	{
		const char *ahead = *position;
		uint32 second = take_code_unit(&ahead);

		if (is_utf16_surrogate_second(second))
		{
			*position = ahead;
			return surrogate_pair_to_codepoint(first, second);
		}
	}
	return first;
}

static const char *
take_string(const char **at)
{
	size_t room = 1;
	char *string;
	char *out;

	for (const char *p = *at; *p != '\0' && *p != '"'; p += (p[0] == '\\' && p[1]) ? 2 : 1)
		room += 2;
	out = string = palloc(room);

	while (!take(at, "\""))
	{
		uint32 code = json_character(at);

		if (code == NOT_A_CHARACTER)
			return NULL;
		if (code == 0 || (code >= 0xD800 && code <= 0xDFFF))
			out += sprintf(out, "\xEF\xBF\xBD%04x", code);
		else
			out += pg_utf_mblen(unicode_to_utf8(code, (unsigned char *) out));
	}
	*out = '\0';
	return string;
}

static Json *take_value(Reader *reader);

static bool
take_items(Reader *reader, Json *container, const char *closer)
{
	take_space(&reader->at);
	if (take(&reader->at, closer))
		return true;

	do
	{
		Json *key = NULL;
		Json *item;

		if (container->kind == SPAN_OBJECT &&
			!(json_is(key = take_value(reader), SPAN_STRING) && take(&reader->at, ":")))
			return false;
		if ((item = take_value(reader)) == NULL)
			return false;
		item->key = key;
		container->items = lappend(container->items, item);
		container->height = Max(container->height, item->height + 1);
	} while (take(&reader->at, ","));

	/* So that the cells can be read as an array with an end. */
	container->items = lappend(container->items, NULL);
	return take(&reader->at, closer);
}

static SpanKind
take_content(Reader *reader, Json *value)
{
	const char **at = &reader->at;

	if (take(at, "{"))
	{
		value->kind = SPAN_OBJECT;
		return take_items(reader, value, "}") ? SPAN_OBJECT : SPAN_ABSENT;
	}
	if (take(at, "["))
		return take_items(reader, value, "]") ? SPAN_ARRAY : SPAN_ABSENT;
	if (take(at, "\""))
		return (value->string = take_string(at)) != NULL ? SPAN_STRING : SPAN_ABSENT;
	if (take(at, "true") || take(at, "false"))
		return SPAN_BOOLEAN;
	if (take(at, "null"))
		return SPAN_NULL;
	return take_number(at) ? SPAN_NUMBER : SPAN_ABSENT;
}

static Json *
take_value(Reader *reader)
{
	Json *value = palloc0(sizeof(Json));

	take_space(&reader->at);
	value->bytes.start = reader->original + (reader->at - reader->copy);
	if ((value->kind = take_content(reader, value)) == SPAN_ABSENT)
		return NULL;
	value->bytes.end = reader->original + (reader->at - reader->copy);
	take_space(&reader->at);
	return value;
}

/* NULL unless the document is valid JSON. */
Json *
json_read(const text *document)
{
	Span bytes = bytes_of(document);
	char *copy = string_of(bytes);
	Reader reader = {copy, copy, bytes.start};
	Json *value = is_utf8(bytes) ? take_value(&reader) : NULL;

	return value != NULL && *reader.at == '\0' ? value : NULL;
}

/* The items, followed by NULL. */
Json **
json_items(const Json *container)
{
	static Json *none;

	return container && container->items ? (Json **) container->items->elements : &none;
}

int
json_count(const Json *container)
{
	return container && container->items ? list_length(container->items) - 1 : 0;
}

/* NULL past the end. */
Json *
json_item(const Json *container, int index)
{
	return json_items(container)[Min(index, json_count(container))];
}

/* The last member of this name, or NULL. */
Json *
json_get(const Json *object, const char *name)
{
	Json *found = NULL;

	foreach_json(item, object)
	{
		if (item->key != NULL && strcmp(item->key->string, name) == 0)
			found = item;
	}
	return found;
}

bool
json_is(const Json *value, SpanKind kind)
{
	return (value ? value->kind : SPAN_ABSENT) == kind;
}

bool
json_is_true(const Json *value)
{
	return json_is(value, SPAN_BOOLEAN) && value->bytes.start[0] == 't';
}

/* Do two values say the same, but for one member?  Numbers must have the same digits. */
bool
json_equal(const Json *a, const Json *b, const char *ignored_key)
{
	if (a == NULL || b == NULL || a->kind != b->kind)
		return a == b;
	if (a->kind == SPAN_STRING)
		return strcmp(a->string, b->string) == 0;
	if (a->kind != SPAN_OBJECT && a->kind != SPAN_ARRAY)
		return same_bytes(a->bytes, b->bytes);

	for (int i = 0; i < Max(json_count(a), json_count(b)) && a->kind == SPAN_ARRAY; i++)
	{
		if (!json_equal(json_item(a, i), json_item(b, i), NULL))
			return false;
	}
	for (int i = 0; i < json_count(a) + json_count(b) && a->kind == SPAN_OBJECT; i++)
	{
		bool is_left = i < json_count(a);
		const Json *item = is_left ? json_item(a, i) : json_item(b, i - json_count(a));
		const char *name = item->key->string;

		if ((ignored_key && strcmp(name, ignored_key) == 0) ||
			(is_left ? json_get(a, name) != item : json_get(a, name) != NULL))
			continue;
		if (!json_equal(json_get(a, name), json_get(b, name), NULL))
			return false;
	}
	return true;
}

/* Adds the value and all that it holds to a list. */
List *
json_descendants(List *found, Json *value)
{
	found = lappend(found, value);
	for (int i = 0; i < json_count(value); i++)
		found = json_descendants(found, json_item(value, i));
	return found;
}
