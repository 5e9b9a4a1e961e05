/*
 * strings.c
 *		Undoing the escapes of JSON strings.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "json/span.h"

#define UNICODE_ESCAPE_LENGTH 6
#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"

/* The code unit of the \uXXXX escape at p, or -1 if there is none. */
static int
read_code_unit(const char *p, const char *end)
{
	char digits[5] = {0};

	if (end - p < UNICODE_ESCAPE_LENGTH || p[0] != '\\' || p[1] != 'u')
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

	if (code == 0 || is_utf16_surrogate_first(code) || is_utf16_surrogate_second(code))
		*out += pg_snprintf(*out, 8, REPLACEMENT_CHARACTER "%04x", code);
	else
		*out += pg_utf_mblen(unicode_to_utf8(code, (unsigned char *) *out));
	return length;
}

static char
decode_simple_escape(char c)
{
	switch (c)
	{
		case 'b':
			return '\b';
		case 'f':
			return '\f';
		case 'n':
			return '\n';
		case 'r':
			return '\r';
		case 't':
			return '\t';
		default:
			return c;
	}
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
			*out++ = decode_simple_escape(p[1]);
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
