/*
 * respell.c
 *		Writing a value another way: other whitespace, escapes, key order and duplicate keys.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"

#include "chance.h"
#include "texts.h"

static void
write_space(StringInfo out)
{
	while (one_in(4))
		appendStringInfoChar(out, " \t\r\n"[chance_below(4)]);
}

static void
write_code_unit(StringInfo out, uint32 unit)
{
	appendStringInfo(out, one_in(2) ? "\\u%04x" : "\\u%04X", unit);
}

static void
write_string(StringInfo out, const Json *string)
{
	const char *at = string->bytes.start + 1;
	int rarity = one_in(4) ? 3 : 100;

	appendStringInfoChar(out, '"');
	while (*at != '"')
	{
		const char *start = at;
		uint32 code = json_character(&at);

		if (!one_in(rarity))
			appendBinaryStringInfo(out, start, (int) (at - start));
		else if (code == '/')
			appendStringInfoString(out, "\\/");
		else if (code < 0x10000)
			write_code_unit(out, code);
		else
		{
			write_code_unit(out, 0xD800 + ((code - 0x10000) >> 10));
			write_code_unit(out, 0xDC00 + (code & 0x3FF));
		}
	}
	appendStringInfoChar(out, '"');
}

static void write_value(StringInfo out, const Json *value);

/* Of members with one name the last counts, so any other may go before it. */
static void
write_member(StringInfo out, const Json *member)
{
	static const char *const decoys[] = {"null",   "true", "-1e999",
										 "\"]}\"", "[0]",  "{\"a\":{}}"};

	if (one_in(12))
	{
		write_value(out, member->key);
		appendStringInfo(out, ":%s,", decoys[chance_below(lengthof(decoys))]);
	}
	write_value(out, member->key);
	appendStringInfoChar(out, ':');
}

static void
write_items(StringInfo out, const Json *container)
{
	Json **items = palloc(json_count(container) * sizeof(Json *));
	int count = 0;

	foreach_json(item, container)
	{
		int place;

		if (item->key != NULL && json_get(container, item->key->string) != item)
			continue;
		place = item->key ? chance_below(count + 1) : count;
		items[count] = item;
		items[count++] = items[place];
		items[place] = item;
	}

	appendStringInfoChar(out, container->bytes.start[0]);
	write_space(out);
	for (int i = 0; i < count; i++)
	{
		if (i > 0)
			appendStringInfoChar(out, ',');
		if (items[i]->key != NULL)
			write_member(out, items[i]);
		write_value(out, items[i]);
	}
	appendStringInfoChar(out, container->bytes.end[-1]);
}

static void
write_value(StringInfo out, const Json *value)
{
	write_space(out);
	if (value->kind == SPAN_STRING)
		write_string(out, value);
	else if (value->kind == SPAN_OBJECT || value->kind == SPAN_ARRAY)
		write_items(out, value);
	else
		appendBinaryStringInfo(out, value->bytes.start, (int) span_length(value->bytes));
	write_space(out);
}

text *
respell(const Json *value)
{
	StringInfoData out;

	initStringInfo(&out);
	write_value(&out, value);
	return text_of_string(out.data);
}
