/*
 * span.c
 *		Reading JSON in place, as ranges of the original bytes.
 *
 * Nothing here builds a tree or recurses, so a value of any size or depth costs one pass and
 * no memory.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/json.h"

#include "json/span.h"

#define UNICODE_ESCAPE_LENGTH 6

/* The bytes that matter when skipping over an object or an array. */
static const bool is_structural[256] = {
	['"'] = true, ['['] = true, [']'] = true, ['{'] = true, ['}'] = true};

static void
report_malformed(void)
{
	ereport(ERROR, (errcode(ERRCODE_INVALID_TEXT_REPRESENTATION), errmsg("malformed JSON")));
}

static inline bool
is_space(char c)
{
	return c == ' ' || c == '\n' || c == '\t' || c == '\r';
}

/* Does this byte end a number, true, false or null? */
static inline bool
is_delimiter(char c)
{
	return c == ',' || c == '}' || c == ']' || is_space(c);
}

static inline const char *
skip_space(const char *p, const char *end)
{
	while (p < end && is_space(*p))
		p++;
	return p;
}

/* From an opening quote to just past the closing one. */
static inline const char *
skip_string(const char *open, const char *end)
{
	const char *quote = open;

	while ((quote = memchr(quote + 1, '"', end - quote - 1)) != NULL)
	{
		const char *run = quote;

		/* A quote is escaped if an odd number of backslashes precede it. */
		while (run[-1] == '\\')
			run--;
		if ((quote - run) % 2 == 0)
			return quote + 1;
	}
	report_malformed();
	return end;
}

/* From an opening bracket to just past the one that closes it. */
static const char *
skip_container(const char *p, const char *end)
{
	size_t depth = 0;

	while (p < end)
	{
		if (!is_structural[(unsigned char) *p])
			p++;
		else if (*p == '"')
			p = skip_string(p, end);
		else if (*p == '{' || *p == '[')
		{
			CHECK_FOR_INTERRUPTS();
			depth++;
			p++;
		}
		else if (--depth == 0)
			return p + 1;
		else
			p++;
	}
	report_malformed();
	return end;
}

/* The value that begins at "start".  "end" is only the limit for reading. */
static Span
read_value(const char *start, const char *end)
{
	const char *p = start;

	if (p < end && *p == '"')
		return (Span){start, skip_string(p, end)};
	if (p < end && (*p == '{' || *p == '['))
		return (Span){start, skip_container(p, end)};

	while (p < end && !is_delimiter(*p))
		p++;
	if (p == start)
		report_malformed();
	return (Span){start, p};
}

/* The value that a whole document holds. */
static Span
span_of(const char *text, size_t length)
{
	const char *end = text + length;
	const char *start = skip_space(text, end);

	while (end > start && is_space(end[-1]))
		end--;
	return start < end ? (Span){start, end} : NO_SPAN;
}

/* The value that a C string holds.  Absent if the string is NULL or blank. */
Span
span_of_cstring(const char *text)
{
	return text ? span_of(text, strlen(text)) : NO_SPAN;
}

/* The value that a detoasted json datum holds.  Absent if the datum is NULL. */
Span
span_of_text(const text *document)
{
	return document ? span_of(VARDATA_ANY(document), VARSIZE_ANY_EXHDR(document)) : NO_SPAN;
}

/* A copy of the span's bytes, or NULL if it is absent. */
char *
span_to_cstring(Span span)
{
	return span.start ? pnstrdup(span.start, span_length(span)) : NULL;
}

/* The kind of a value, as told by its first byte. */
SpanKind
span_kind(Span span)
{
	if (span.start == NULL)
		return SPAN_ABSENT;

	switch (*span.start)
	{
		case '{':
			return SPAN_OBJECT;
		case '[':
			return SPAN_ARRAY;
		case '"':
			return SPAN_STRING;
		case 't':
		case 'f':
			return SPAN_BOOLEAN;
		case 'n':
			return SPAN_NULL;
		default:
			return SPAN_NUMBER;
	}
}

/* Words that complete "it is ..." in a message. */
const char *
span_kind_name(SpanKind kind)
{
	static const char *const names[] = {
		[SPAN_ABSENT] = "missing",	[SPAN_NULL] = "null",		[SPAN_BOOLEAN] = "a boolean",
		[SPAN_NUMBER] = "a number", [SPAN_STRING] = "a string", [SPAN_ARRAY] = "an array",
		[SPAN_OBJECT] = "an object"};

	return names[kind];
}

/* Is the value there, and not null?  Flow reads a null member as an absent one. */
bool
span_is_set(Span span)
{
	return span.start != NULL && *span.start != 'n';
}

bool
span_is_true(Span span)
{
	return span.start != NULL && *span.start == 't';
}

/* Has the value no members or elements? */
bool
span_is_empty(Span container)
{
	SpanCursor cursor = span_cursor(container);

	return !span_step(&cursor);
}

/* Are two values spelled exactly alike?  Two absent ones are. */
bool
span_same_bytes(Span a, Span b)
{
	size_t length = span_length(a);

	return length == span_length(b) && (length == 0 || memcmp(a.start, b.start, length) == 0);
}

/* The code unit of the \uXXXX escape at p, or -1 if there is none. */
static int
read_code_unit(const char *p, const char *end)
{
	char digits[5] = {0};

	if (end - p < UNICODE_ESCAPE_LENGTH || memcmp(p, "\\u", 2) != 0)
		return -1;
	memcpy(digits, p + 2, 4);
	if (strspn(digits, "0123456789abcdefABCDEF") != 4)
		return -1;
	return (int) strtol(digits, NULL, 16);
}

/* Writes what the \u escape at p stands for, and returns how many bytes it has read. */
static int
decode_unicode_escape(const char *p, const char *end, char **out)
{
	int unit = read_code_unit(p, end);
	int length = UNICODE_ESCAPE_LENGTH;
	pg_wchar code = unit;
	bool is_lone_surrogate;

	if (unit < 0)
		report_malformed();

	if (is_utf16_surrogate_first(code))
	{
		int second = read_code_unit(p + length, end);

		if (second >= 0 && is_utf16_surrogate_second(second))
		{
			code = surrogate_pair_to_codepoint(code, second);
			length += UNICODE_ESCAPE_LENGTH;
		}
	}

	is_lone_surrogate = is_utf16_surrogate_first(code) || is_utf16_surrogate_second(code);
	if (code == 0 || is_lone_surrogate)
		*out += pg_snprintf(*out, 8, REPLACEMENT_CHARACTER "%04x", code);
	else
		*out += pg_utf_mblen(unicode_to_utf8(code, (unsigned char *) *out));
	return length;
}

/*
 * The text of a string, or NULL for any other value.
 *
 * PostgreSQL's text cannot hold \u0000 or a lone surrogate.  Each becomes U+FFFD and its four
 * hex digits, which keeps different names apart.  So the result serves to compare and to show;
 * whatever goes back into a spec is copied from the span.
 */
char *
span_string(Span string)
{
	static const char letters[] = "bfnrt";
	size_t length = span_length(string);
	const char *p;
	const char *end;
	char *text;
	char *out;

	if (span_kind(string) != SPAN_STRING)
		return NULL;
	if (length < 2)
		report_malformed();

	p = string.start + 1;
	end = string.end - 1;
	out = text = palloc(length + length / UNICODE_ESCAPE_LENGTH);
	while (p < end)
	{
		if (*p != '\\')
			*out++ = *p++;
		else if (p[1] == 'u')
			p += decode_unicode_escape(p, end, &out);
		else
		{
			const char *control = p[1] ? strchr(letters, p[1]) : NULL;

			*out++ = (char) (control ? "\b\f\n\r\t"[control - letters] : p[1]);
			p += 2;
		}
	}
	*out = '\0';
	return text;
}

/* Is the value a string with this text? */
bool
span_string_is(Span string, const char *text)
{
	const char *p;
	const char *end;
	char *decoded;
	bool same;

	if (span_kind(string) != SPAN_STRING || span_length(string) < 2)
		return false;

	/* Most strings differ, or end, before their first escape. */
	end = string.end - 1;
	for (p = string.start + 1; p < end && *p != '\\'; p++)
	{
		if (*p != text[p - string.start - 1] || *p == '\0')
			return false;
	}
	if (p == end)
		return text[p - string.start - 1] == '\0';

	decoded = span_string(string);
	same = strcmp(decoded, text) == 0;
	pfree(decoded);
	return same;
}

/* A cursor before the first item.  A value that is no object or array has no items. */
SpanCursor
span_cursor(Span container)
{
	SpanKind kind = span_kind(container);
	SpanCursor cursor = {.in_object = (kind == SPAN_OBJECT)};

	if (kind == SPAN_OBJECT || kind == SPAN_ARRAY)
	{
		cursor.next = container.start + 1;
		cursor.end = container.end;
	}
	return cursor;
}

/*
 * Moves to the start of the next item's value, or returns false if there is none.  The value's
 * end is not known until span_skip() or span_leave().
 */
bool
span_step(SpanCursor *cursor)
{
	const char *end = cursor->end;
	const char *p;

	if (cursor->next == NULL)
		return false;

	CHECK_FOR_INTERRUPTS();
	p = cursor->next = skip_space(cursor->next, end);
	if (p == end)
		report_malformed();
	if (*p == '}' || *p == ']')
		return false;
	if (*p == ',')
		p = skip_space(p + 1, end);

	if (cursor->in_object)
	{
		if (p == end || *p != '"')
			report_malformed();
		cursor->key = (Span){p, skip_string(p, end)};
		p = skip_space(cursor->key.end, end);
		if (p == end || *p != ':')
			report_malformed();
		p = skip_space(p + 1, end);
	}
	if (p == end)
		report_malformed();
	cursor->value = (Span){p, end};
	return true;
}

/* Reads to the end of the value that span_step() has moved to. */
void
span_skip(SpanCursor *cursor)
{
	cursor->value = read_value(cursor->value.start, cursor->end);
	cursor->next = cursor->value.end;
}

/*
 * Like span_skip(), but takes the value's end from "inner", a cursor that has been through all
 * of its items.  So the text is not read again.
 */
void
span_leave(SpanCursor *cursor, const SpanCursor *inner)
{
	if (inner->next == NULL)
		span_skip(cursor);
	else
		cursor->next = cursor->value.end = inner->next + 1;
}

/* Moves to the next item, if there is one. */
bool
span_next(SpanCursor *cursor)
{
	if (!span_step(cursor))
		return false;
	span_skip(cursor);
	return true;
}

/* An object's member.  Like the -> operator, takes the last duplicate and undoes escapes. */
Span
span_member(Span object, const char *name)
{
	Span found = NO_SPAN;

	if (span_kind(object) != SPAN_OBJECT)
		return NO_SPAN;

	foreach_item(member, object)
	{
		if (span_string_is(member.key, name))
			found = member.value;
	}
	return found;
}

/* Does an object at any depth have a member with this key, whose value is this string? */
bool
span_mentions(Span value, const char *key, const char *text)
{
	const char *p = value.start;

	while (p != NULL && (p = memchr(p, '"', value.end - p)) != NULL)
	{
		Span name = {p, skip_string(p, value.end)};
		bool is_key;
		bool has_string_value;

		CHECK_FOR_INTERRUPTS();
		p = skip_space(name.end, value.end);
		is_key = p != value.end && *p == ':';
		if (!is_key || !span_string_is(name, key))
			continue;
		p = skip_space(p + 1, value.end);
		has_string_value = p < value.end && *p == '"';
		if (has_string_value && span_string_is(read_value(p, value.end), text))
			return true;
	}
	return false;
}

/* Does any string or key in the value have the escape \u0000?  The json operators fail on it. */
bool
span_has_nul(Span value)
{
	static const char escape[] = "\\u0000";

	for (const char *p = value.start; p < value.end; p++)
	{
		if (*p != '\\')
			continue;
		if ((size_t) (value.end - p) >= strlen(escape) &&
			memcmp(p, escape, strlen(escape)) == 0)
			return true;
		p++; /* what is escaped may be a backslash */
	}
	return false;
}

/* A JSON string with this text. */
Span
span_quote(const char *text)
{
	StringInfoData quoted;

	initStringInfo(&quoted);
	escape_json(&quoted, text);
	return span_of_cstring(quoted.data);
}
