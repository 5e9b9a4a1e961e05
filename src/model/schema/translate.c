/*
 * translate.c
 *		Translating a pattern from the syntax of Rust's regex crate to the server's.
 *
 * Every class and flag is spelled out as ranges of code points, so no locale has a say.  Only
 * whether a pattern matches is of interest, which makes captures and laziness irrelevant.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "miscadmin.h"

#include "model/schema/charset.h"
#include "model/schema/pattern.h"

/* Characters and assertions in a pattern, once its counted repetitions are written out. */
#define MAX_PATTERN_SIZE 1200
#define MAX_PATTERN_DEPTH 250

/* Assertions are far dearer for the engine to compile than characters. */
#define ASSERTION_SIZE 8

/* The largest count that the server's engine takes. */
#define MAX_REPEAT 255
#define UNBOUNDED (-1)

#define END_OF_PATTERN ((pg_wchar) -1)
#define REPLACEMENT_CHARACTER 0xFFFD
#define HEX_DIGITS "0123456789abcdefABCDEF"

typedef struct Flags
{
	bool ignore_case;
	bool multi_line;
	bool dot_all;
	bool verbose;
	bool ascii;
} Flags;

typedef struct Translator
{
	Work *work;
	const char *pattern;
	const pg_wchar *next;
	bool generous;
	Flags flags;
	int depth;
	StringInfoData out;
} Translator;

/* A strict and a generous reading of a class.  Negation swaps them. */
typedef struct Class
{
	Charset strict;
	Charset generous;
} Class;

static const char *const ascii_classes[][2] = {
	{"alnum", "09AZaz"},   {"alpha", "AZaz"},	{"ascii", "\x01\x7F"},
	{"blank", "\t\t  "},   {"digit", "09"},		{"cntrl", "\x01\x1F\x7F\x7F"},
	{"graph", "!~"},	   {"lower", "az"},		{"print", " ~"},
	{"punct", "!/:@[`{~"}, {"upper", "AZ"},		{"space", "\t\r  "},
	{"word", "09AZ__az"},  {"xdigit", "09AFaf"}};

static int64 translate_alternatives(Translator *translator);
static Class read_bracket(Translator *translator);

/* The code points of a text from span_string(), then END_OF_PATTERN. */
pg_wchar *
pattern_decode(const char *text, int *length)
{
	const char *end = text + strlen(text);
	pg_wchar *codes = palloc((end - text + 1) * sizeof(pg_wchar));

	for (*length = 0; text < end;)
	{
		int bytes = pg_utf_mblen((const unsigned char *) text);
		pg_wchar code = REPLACEMENT_CHARACTER;

		if (bytes <= end - text)
			code = utf8_to_unicode((const unsigned char *) text);
		text += Min(bytes, end - text);
		if (code == REPLACEMENT_CHARACTER && strncmp(text, "0000", 4) == 0)
		{
			code = 0;
			text += 4;
		}
		codes[(*length)++] = Min(code, MAX_CODE_POINT);
	}
	codes[*length] = END_OF_PATTERN;
	return codes;
}

static void
require(const Translator *translator, bool condition, const char *problem)
{
	if (!condition)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("pattern \"%s\" has %s", translator->pattern, problem)));
}

static void
report_unsupported(const Translator *translator, const char *feature)
{
	ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
					errmsg("pattern \"%s\" has %s, which is not supported", translator->pattern,
						   feature)));
}

static int64
check_limit(const Translator *translator, int64 amount, int64 limit)
{
	if (amount > limit)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("pattern \"%s\" is too large", translator->pattern)));
	return amount;
}

static bool
is_one_of(pg_wchar c, const char *characters)
{
	return c > 0 && c < 0x80 && strchr(characters, (int) c) != NULL;
}

/* Moves past the text, if it comes next. */
static bool
accept_text(Translator *translator, const char *text)
{
	const pg_wchar *p = translator->next;

	for (; *text; text++, p++)
	{
		if (*p != (unsigned char) *text)
			return false;
	}
	translator->next = p;
	return true;
}

static pg_wchar
take(Translator *translator)
{
	work_spend(translator->work, 1);
	require(translator, *translator->next != END_OF_PATTERN, "an unexpected end");
	return *translator->next++;
}

/* The next character that counts, which in verbose mode is no blank or comment. */
static pg_wchar
peek(Translator *translator)
{
	while (translator->flags.verbose && is_one_of(*translator->next, " \t\n\v\f\r#"))
	{
		if (take(translator) == '#')
		{
			while (*translator->next != '\n' && *translator->next != END_OF_PATTERN)
				take(translator);
		}
	}
	return *translator->next;
}

/* The text up to a closing character, which is passed too.  Only ASCII survives. */
static char *
take_until(Translator *translator, pg_wchar closer)
{
	StringInfoData text;

	work_spend(translator->work, 32);
	initStringInfo(&text);
	for (pg_wchar c; (c = take(translator)) != closer;)
		appendStringInfoChar(&text, (char) (c > 0 && c < 0x80 ? c : '?'));
	return text.data;
}

static Class
exactly(Charset set)
{
	return (Class){set, set};
}

static Class
negate(const Translator *translator, Class class)
{
	return (Class){charset_invert(translator->work, class.generous),
				   charset_invert(translator->work, class.strict)};
}

static Class
combine(const Translator *translator, Charset (*operation)(Work *, Charset, Charset), Class a,
		Class b)
{
	return (Class){operation(translator->work, a.strict, b.strict),
				   operation(translator->work, a.generous, b.generous)};
}

static Class
fold(const Translator *translator, Class class)
{
	Work *work = translator->work;
	Class folded;

	if (!translator->flags.ignore_case)
		return class;

	folded = (Class){unicode_fold(work, class.strict, false),
					 unicode_fold(work, class.generous, true)};
	if (translator->flags.ascii)
		return combine(translator, charset_intersect, folded,
					   exactly(charset_range(work, 0, 0x7F)));
	return folded;
}

static Class
property(const Translator *translator, const char *name)
{
	return (Class){unicode_property(translator->work, name, false),
				   unicode_property(translator->work, name, true)};
}

/* The class for \d, \s or \w. */
static Class
perl_class(const Translator *translator, pg_wchar letter)
{
	Class class =
		property(translator, letter == 'd' ? "Nd" : (letter == 's' ? "White_Space" : "Word"));

	if (translator->flags.ascii)
		return combine(translator, charset_intersect, class, property(translator, "ASCII"));
	return class;
}

/* Reads an escape that stands for a class, if one comes next. */
static bool
read_class_escape(Translator *translator, Class *class)
{
	pg_wchar letter;
	bool negated;

	if (translator->next[0] != '\\' || !is_one_of(translator->next[1], "dswpDSWP"))
		return false;

	take(translator);
	letter = take(translator);
	negated = is_one_of(letter, "DSWP");
	if (is_one_of(letter, "pP"))
	{
		char *name = accept_text(translator, "{") ? take_until(translator, '}')
												  : psprintf("%c", take(translator) & 0x7F);
		char *unequal = strstr(name, "!=");

		if (unequal)
		{
			*unequal = ' ';
			negated = !negated;
		}
		*class = fold(translator, property(translator, name));
	}
	else
		*class = perl_class(translator, pg_ascii_tolower(letter));

	if (negated)
		*class = negate(translator, *class);
	return true;
}

static pg_wchar
read_hexadecimal(Translator *translator, int digits)
{
	bool is_braced = accept_text(translator, "{");
	pg_wchar code = 0;

	do
	{
		pg_wchar c = take(translator);

		require(translator, is_one_of(c, HEX_DIGITS), "a malformed character code");
		code = code * 16 + (pg_wchar) strtol((char[]){(char) c, '\0'}, NULL, 16);
		require(translator, code <= MAX_CODE_POINT, "a character code out of range");
	} while (is_braced ? !accept_text(translator, "}") : --digits > 0);
	return code;
}

/* Reads one character, escaped or not. */
static pg_wchar
read_character(Translator *translator)
{
	static const char letters[] = "aftnrv";
	pg_wchar c = take(translator);

	if (c != '\\')
		return c;

	c = take(translator);
	if (is_one_of(c, letters))
		return (pg_wchar) "\a\f\t\n\r\v"[strchr(letters, (int) c) - letters];
	if (is_one_of(c, "xuU"))
		return read_hexadecimal(translator, c == 'x' ? 2 : (c == 'u' ? 4 : 8));
	if (c > 0x7F || (c >= '0' && c <= '9') || pg_ascii_tolower(c) != pg_ascii_toupper(c))
		report_unsupported(translator, "a back reference or an unknown escape");
	return c;
}

/* Reads a class such as [:alpha:], if one comes next. */
static bool
read_ascii_class(Translator *translator, Class *class)
{
	const pg_wchar *start = translator->next;
	bool negated = accept_text(translator, "[:^");

	if (negated || accept_text(translator, "[:"))
	{
		const pg_wchar *name = translator->next;

		for (size_t i = 0; i < lengthof(ascii_classes); i++)
		{
			const char *bounds = ascii_classes[i][1];
			Charset set;

			translator->next = name;
			if (!accept_text(translator, ascii_classes[i][0]) || !accept_text(translator, ":]"))
				continue;

			/* A C string cannot start its range at zero. */
			set = charset_of_ascii(translator->work, bounds);
			if (bounds[0] == 1)
				set.ranges[0].first = 0;
			*class = fold(translator, exactly(set));
			if (negated)
				*class = negate(translator, *class);
			return true;
		}
	}
	translator->next = start;
	return false;
}

static Class
read_bracket_item(Translator *translator)
{
	Class class;
	pg_wchar first;
	pg_wchar last;

	if (read_class_escape(translator, &class) || read_ascii_class(translator, &class))
		return class;
	if (accept_text(translator, "["))
		return read_bracket(translator);

	first = last = read_character(translator);
	if (peek(translator) == '-')
	{
		const pg_wchar *dash = translator->next++;

		if (is_one_of(peek(translator), "]-"))
			translator->next = dash;
		else
			last = read_character(translator);
	}
	require(translator, first <= last, "a range that runs backwards");
	return exactly(charset_range(translator->work, first, last));
}

/* Adds items to a class, up to the end of the bracket or a set operator. */
static Class
read_bracket_items(Translator *translator, Class class)
{
	for (pg_wchar c; (c = peek(translator)) != ']';)
	{
		if (is_one_of(c, "&-~") && translator->next[1] == c)
			break;
		class = combine(translator, charset_union, class, read_bracket_item(translator));
	}
	return fold(translator, class);
}

static void
descend(Translator *translator)
{
	check_stack_depth();
	check_limit(translator, ++translator->depth, MAX_PATTERN_DEPTH);
}

/* Reads from just after an opening bracket. */
static Class
read_bracket(Translator *translator)
{
	bool negated = peek(translator) == '^' && accept_text(translator, "^");
	Class class = {0};

	descend(translator);

	/* At the start, these stand for themselves. */
	if (peek(translator) == ']' && accept_text(translator, "]"))
		class = exactly(charset_range(translator->work, ']', ']'));
	else
	{
		while (peek(translator) == '-' && accept_text(translator, "-"))
			class = exactly(charset_range(translator->work, '-', '-'));
	}

	class = read_bracket_items(translator, class);
	for (pg_wchar operation; (operation = take(translator)) != ']';)
	{
		Class right;
		Class left_only;

		take(translator);
		right = read_bracket_items(translator, (Class){0});
		left_only = combine(translator, charset_intersect, class, negate(translator, right));
		if (operation == '&')
			class = combine(translator, charset_intersect, class, right);
		else if (operation == '-')
			class = left_only;
		else
			class = combine(
				translator, charset_union, left_only,
				combine(translator, charset_intersect, right, negate(translator, class)));
	}
	translator->depth--;
	return negated ? negate(translator, class) : class;
}

static void
emit_set(Translator *translator, Charset set)
{
	StringInfo out = &translator->out;

	work_spend(translator->work, set.count);
	appendStringInfoString(out, set.count > 0 ? "[" : "[^\\U00000000-\\U0010FFFF");
	for (int i = 0; i < set.count; i++)
		appendStringInfo(out, "\\U%08X-\\U%08X", set.ranges[i].first, set.ranges[i].last);
	appendStringInfoChar(out, ']');
}

static void
emit_class(Translator *translator, Class class)
{
	emit_set(translator, translator->generous ? class.generous : class.strict);
}

/*
 * Emits a test of what is on each side of a position.  "sides" holds alternatives of two
 * letters: w for a word character, n for anything else or nothing, and a dot for no test.
 */
static void
emit_boundary(Translator *translator, const char *sides)
{
	StringInfo out = &translator->out;
	Class word = perl_class(translator, 'w');

	appendStringInfoString(out, "(?:");
	for (int i = 0; sides[i]; i++)
	{
		bool is_word = sides[i] == 'w';

		if (i == 2)
			appendStringInfoChar(out, '|');
		if (sides[i] == '.')
			continue;
		appendStringInfo(out, "(?%s%c", i % 2 == 0 ? "<" : "", is_word ? '=' : '!');
		emit_set(translator, is_word == translator->generous ? word.generous : word.strict);
		appendStringInfoChar(out, ')');
	}
	appendStringInfoChar(out, ')');
}

/* Translates an assertion, if one comes next. */
static bool
translate_assertion(Translator *translator)
{
	static const char *const anchors[][3] = {{"\\A", "^", "^"},
											 {"\\z", "$", "$"},
											 {"^", "^", "(?<![^\\n])"},
											 {"$", "$", "(?![^\\n])"}};
	static const char *const boundaries[][2] = {
		{"\\b{start}", "nw"}, {"\\<", "nw"},  {"\\b{start-half}", "n."},
		{"\\b{end}", "wn"},	  {"\\>", "wn"},  {"\\b{end-half}", ".n"},
		{"\\b", "nwwn"},	  {"\\B", "wwnn"}};

	for (size_t i = 0; i < lengthof(anchors); i++)
	{
		if (accept_text(translator, anchors[i][0]))
		{
			appendStringInfo(&translator->out, "(?:%s)",
							 anchors[i][translator->flags.multi_line ? 2 : 1]);
			return true;
		}
	}
	for (size_t i = 0; i < lengthof(boundaries); i++)
	{
		if (accept_text(translator, boundaries[i][0]))
		{
			emit_boundary(translator, boundaries[i][1]);
			return true;
		}
	}
	return false;
}

/* Reads flags up to and including a colon or a closing parenthesis, and returns which. */
static pg_wchar
read_flags(Translator *translator)
{
	Flags *flags = &translator->flags;
	bool on = true;
	pg_wchar c;

	while (!is_one_of(c = take(translator), ":)"))
	{
		if (c == '-')
			on = false;
		else if (c == 'i')
			flags->ignore_case = on;
		else if (c == 'm')
			flags->multi_line = on;
		else if (c == 's')
			flags->dot_all = on;
		else if (c == 'x')
			flags->verbose = on;
		else if (c == 'u')
			flags->ascii = !on;
		else if (c != 'U')
			report_unsupported(translator, "an unknown flag or kind of group");
	}
	return c;
}

/* Translates from just after an opening parenthesis. */
static int64
translate_group(Translator *translator)
{
	Flags outer = translator->flags;
	int64 size;

	if (accept_text(translator, "?=") || accept_text(translator, "?!") ||
		accept_text(translator, "?<=") || accept_text(translator, "?<!"))
		report_unsupported(translator, "a look-around assertion");

	if (accept_text(translator, "?P<") || accept_text(translator, "?<"))
		take_until(translator, '>');
	else if (accept_text(translator, "?") && read_flags(translator) == ')')
		return 0;

	descend(translator);
	appendStringInfoString(&translator->out, "(?:");
	size = translate_alternatives(translator);
	require(translator, accept_text(translator, ")"), "an unclosed group");
	appendStringInfoChar(&translator->out, ')');
	translator->flags = outer;
	translator->depth--;
	return Max(size, 1);
}

/* Translates what a repetition could follow, and returns its size: 0 if it only set flags. */
static int64
translate_atom(Translator *translator)
{
	Work *work = translator->work;
	Class class;

	require(translator, !is_one_of(*translator->next, "*+?{"), "a repetition of nothing");
	if (accept_text(translator, "("))
		return translate_group(translator);
	if (translate_assertion(translator))
		return ASSERTION_SIZE;

	if (accept_text(translator, "["))
		class = read_bracket(translator);
	else if (accept_text(translator, "."))
		class =
			negate(translator,
				   exactly(charset_of_ascii(work, translator->flags.dot_all ? "" : "\n\n")));
	else if (!read_class_escape(translator, &class))
	{
		pg_wchar c = read_character(translator);

		class = fold(translator, exactly(charset_range(work, c, c)));
	}
	emit_class(translator, class);
	return 1;
}

static int64
read_count(Translator *translator)
{
	int64 count = 0;

	while (accept_text(translator, " "))
		continue;
	require(translator, is_one_of(*translator->next, "0123456789"), "a malformed repetition");
	while (is_one_of(*translator->next, "0123456789"))
		count = check_limit(translator, count * 10 + take(translator) - '0', MAX_PATTERN_SIZE);
	while (accept_text(translator, " "))
		continue;
	return count;
}

/* Applies the repetition that comes next to the output from "start"; returns the multiple. */
static int64
translate_repetition(Translator *translator, int start)
{
	StringInfo out = &translator->out;
	char *atom = pstrdup(out->data + start);
	pg_wchar c = take(translator);
	int64 min = c == '+';
	int64 max = c == '?' ? 1 : UNBOUNDED;

	if (c == '{')
	{
		min = max = read_count(translator);
		if (accept_text(translator, ","))
			max = peek(translator) == '}' ? UNBOUNDED : read_count(translator);
		require(translator, accept_text(translator, "}") && (max == UNBOUNDED || min <= max),
				"a malformed repetition");
	}
	accept_text(translator, "?");

	out->len = start;
	appendStringInfoString(out, "(?:");
	for (int64 done = 0; done < Max(min, max); done += MAX_REPEAT)
	{
		work_spend_on_text(translator->work, atom);
		appendStringInfo(out, "%s{%d,%d}", atom, (int) Min(Max(min - done, 0), MAX_REPEAT),
						 (int) Min(Max(min, max) - done, MAX_REPEAT));
	}
	work_spend_on_text(translator->work, atom);
	if (max == UNBOUNDED)
		appendStringInfo(out, "%s*", atom);
	appendStringInfoChar(out, ')');
	pfree(atom);
	return max == UNBOUNDED ? min + 1 : Max(max, 1);
}

/* Translates up to a closing parenthesis or the end, and returns the size. */
static int64
translate_alternatives(Translator *translator)
{
	int64 total = 0;

	while (peek(translator) != END_OF_PATTERN && peek(translator) != ')')
	{
		int start = translator->out.len;
		int64 size = 1;

		if (accept_text(translator, "|"))
			appendStringInfoChar(&translator->out, '|');
		else
		{
			size = translate_atom(translator);
			while (size > 0 && is_one_of(peek(translator), "*+?{"))
				size = check_limit(translator, size * translate_repetition(translator, start),
								   MAX_PATTERN_SIZE);
		}
		total = check_limit(translator, total + size, MAX_PATTERN_SIZE);
	}
	return total;
}

/*
 * The pattern in the server's syntax.  A generous translation matches at least what the pattern
 * does, and a strict one at most.  "size" is a measure of the engine's work.
 */
char *
pattern_translate(Work *work, const char *pattern, bool generous, int64 *size)
{
	int length;
	Translator translator = {.work = work,
							 .pattern = pattern,
							 .next = pattern_decode(pattern, &length),
							 .generous = generous};

	initStringInfo(&translator.out);
	*size = translate_alternatives(&translator);
	require(&translator, *translator.next == END_OF_PATTERN, "an unopened group");
	return translator.out.data;
}
