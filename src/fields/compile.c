/*
 * compile.c
 *		Compiling a pattern, in the syntax of Rust's regex crate, to a program for pattern.c.
 *
 * Every class and flag is spelled out as ranges of code points, so no locale has a say.  Only
 * whether a pattern matches is of interest, which makes captures and laziness irrelevant.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "miscadmin.h"

#include "fields/pattern.h"
#include "fields/pointer.h"

/* Instructions in a program, where counted repetitions are written out. */
#define MAX_PATTERN_SIZE 20000
#define MAX_PATTERN_DEPTH 250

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

typedef struct Compiler
{
	Work *work;
	const char *pattern;
	const pg_wchar *next;
	Flags flags;
	int depth;
	Instruction *code;
	int size;
	int capacity;
} Compiler;

static const char *const ascii_classes[][2] = {
	{"alnum", "09AZaz"},   {"alpha", "AZaz"},	{"ascii", "\x01\x7F"},
	{"blank", "\t\t  "},   {"digit", "09"},		{"cntrl", "\x01\x1F\x7F\x7F"},
	{"graph", "!~"},	   {"lower", "az"},		{"print", " ~"},
	{"punct", "!/:@[`{~"}, {"upper", "AZ"},		{"space", "\t\r  "},
	{"word", "09AZ__az"},  {"xdigit", "09AFaf"}};

static void compile_alternatives(Compiler *compiler);
static Class read_bracket(Compiler *compiler);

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
require(const Compiler *compiler, bool condition, const char *problem)
{
	HTAB *places = compiler->work->pattern_places;
	const char *where = "";

	if (condition)
		return;

	if (places)
		where =
			psprintf(" at %s",
					 place_pointer(((Place *) *table_slot(places, compiler->pattern))->parent));
	ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("pattern \"%s\"%s has %s", compiler->pattern, where, problem)));
}

static void
report_unsupported(const Compiler *compiler, const char *feature)
{
	ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
					errmsg("pattern \"%s\" has %s, which is not supported", compiler->pattern,
						   feature)));
}

static int
check_limit(const Compiler *compiler, int amount, int limit)
{
	if (amount > limit)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("pattern \"%s\" is too large", compiler->pattern)));
	return amount;
}

static bool
is_one_of(pg_wchar c, const char *characters)
{
	return c > 0 && c < 0x80 && strchr(characters, (int) c) != NULL;
}

/* Moves past the text, if it comes next. */
static bool
accept_text(Compiler *compiler, const char *text)
{
	const pg_wchar *p = compiler->next;

	for (; *text; text++, p++)
	{
		if (*p != (unsigned char) *text)
			return false;
	}
	compiler->next = p;
	return true;
}

static pg_wchar
take(Compiler *compiler)
{
	work_spend(compiler->work, 1);
	require(compiler, *compiler->next != END_OF_PATTERN, "an unexpected end");
	return *compiler->next++;
}

/* The next character that counts, which in verbose mode is no blank or comment. */
static pg_wchar
peek(Compiler *compiler)
{
	while (compiler->flags.verbose && is_one_of(*compiler->next, " \t\n\v\f\r#"))
	{
		if (take(compiler) == '#')
		{
			while (*compiler->next != '\n' && *compiler->next != END_OF_PATTERN)
				take(compiler);
		}
	}
	return *compiler->next;
}

/* The text up to a closing character, which is passed too.  Only ASCII survives. */
static char *
take_until(Compiler *compiler, pg_wchar closer)
{
	StringInfoData text;

	work_spend(compiler->work, 32);
	initStringInfo(&text);
	for (pg_wchar c; (c = take(compiler)) != closer;)
		appendStringInfoChar(&text, (char) (c > 0 && c < 0x80 ? c : '?'));
	return text.data;
}

static Class
exactly(Charset set)
{
	return (Class){set, set};
}

static Class
negate(const Compiler *compiler, Class class)
{
	return (Class){charset_invert(compiler->work, class.generous),
				   charset_invert(compiler->work, class.strict)};
}

static Class
combine(const Compiler *compiler, Charset (*operation)(Work *, Charset, Charset), Class a,
		Class b)
{
	return (Class){operation(compiler->work, a.strict, b.strict),
				   operation(compiler->work, a.generous, b.generous)};
}

static Class
fold(const Compiler *compiler, Class class)
{
	Work *work = compiler->work;
	Class folded;

	if (!compiler->flags.ignore_case)
		return class;

	folded = (Class){unicode_fold(work, class.strict, false),
					 unicode_fold(work, class.generous, true)};
	if (compiler->flags.ascii)
		return combine(compiler, charset_intersect, folded,
					   exactly(charset_range(work, 0, 0x7F)));
	return folded;
}

static Class
property(const Compiler *compiler, const char *name)
{
	return (Class){unicode_property(compiler->work, name, false),
				   unicode_property(compiler->work, name, true)};
}

/* The class for \d, \s or \w. */
static Class
perl_class(const Compiler *compiler, pg_wchar letter)
{
	Class class =
		property(compiler, letter == 'd' ? "Nd" : (letter == 's' ? "White_Space" : "Word"));

	if (compiler->flags.ascii)
		return combine(compiler, charset_intersect, class, property(compiler, "ASCII"));
	return class;
}

/* Reads an escape that stands for a class, if one comes next. */
static bool
read_class_escape(Compiler *compiler, Class *class)
{
	pg_wchar letter;
	bool negated;

	if (compiler->next[0] != '\\' || !is_one_of(compiler->next[1], "dswpDSWP"))
		return false;

	take(compiler);
	letter = take(compiler);
	negated = is_one_of(letter, "DSWP");
	if (is_one_of(letter, "pP"))
	{
		char *name = accept_text(compiler, "{") ? take_until(compiler, '}')
												: psprintf("%c", take(compiler) & 0x7F);
		char *unequal = strstr(name, "!=");

		if (unequal)
		{
			*unequal = ' ';
			negated = !negated;
		}
		*class = fold(compiler, property(compiler, name));
	}
	else
		*class = perl_class(compiler, pg_ascii_tolower(letter));

	if (negated)
		*class = negate(compiler, *class);
	return true;
}

static pg_wchar
read_hexadecimal(Compiler *compiler, int digits)
{
	bool is_braced = accept_text(compiler, "{");
	pg_wchar code = 0;

	do
	{
		pg_wchar c = take(compiler);

		require(compiler, is_one_of(c, HEX_DIGITS), "a malformed character code");
		code = code * 16 + (pg_wchar) strtol((char[]){(char) c, '\0'}, NULL, 16);
		require(compiler, code <= MAX_CODE_POINT, "a character code out of range");
	} while (is_braced ? !accept_text(compiler, "}") : --digits > 0);
	return code;
}

/* Reads one character, escaped or not. */
static pg_wchar
read_character(Compiler *compiler)
{
	static const char letters[] = "aftnrv";
	pg_wchar c = take(compiler);

	if (c != '\\')
		return c;

	c = take(compiler);
	if (is_one_of(c, letters))
		return (pg_wchar) "\a\f\t\n\r\v"[strchr(letters, (int) c) - letters];
	if (is_one_of(c, "xuU"))
		return read_hexadecimal(compiler, c == 'x' ? 2 : (c == 'u' ? 4 : 8));
	if (c > 0x7F || (c >= '0' && c <= '9') || pg_ascii_tolower(c) != pg_ascii_toupper(c))
		report_unsupported(compiler, "a back reference or an unknown escape");
	return c;
}

/* Reads a class such as [:alpha:], if one comes next. */
static bool
read_ascii_class(Compiler *compiler, Class *class)
{
	const pg_wchar *start = compiler->next;
	bool negated = accept_text(compiler, "[:^");

	if (negated || accept_text(compiler, "[:"))
	{
		const pg_wchar *name = compiler->next;

		for (size_t i = 0; i < lengthof(ascii_classes); i++)
		{
			const char *bounds = ascii_classes[i][1];
			Charset set;

			compiler->next = name;
			if (!accept_text(compiler, ascii_classes[i][0]) || !accept_text(compiler, ":]"))
				continue;

			/* A C string cannot start its range at zero. */
			set = charset_of_ascii(compiler->work, bounds);
			if (bounds[0] == 1)
				set.ranges[0].first = 0;
			*class = fold(compiler, exactly(set));
			if (negated)
				*class = negate(compiler, *class);
			return true;
		}
	}
	compiler->next = start;
	return false;
}

static Class
read_bracket_item(Compiler *compiler)
{
	Class class;
	pg_wchar first;
	pg_wchar last;

	if (read_class_escape(compiler, &class) || read_ascii_class(compiler, &class))
		return class;
	if (accept_text(compiler, "["))
		return read_bracket(compiler);

	first = last = read_character(compiler);
	if (peek(compiler) == '-')
	{
		const pg_wchar *dash = compiler->next++;

		if (is_one_of(peek(compiler), "]-"))
			compiler->next = dash;
		else
			last = read_character(compiler);
	}
	require(compiler, first <= last, "a range that runs backwards");
	return exactly(charset_range(compiler->work, first, last));
}

/* Adds items to a class, up to the end of the bracket or a set operator. */
static Class
read_bracket_items(Compiler *compiler, Class class)
{
	for (pg_wchar c; (c = peek(compiler)) != ']';)
	{
		if (is_one_of(c, "&-~") && compiler->next[1] == c)
			break;
		class = combine(compiler, charset_union, class, read_bracket_item(compiler));
	}
	return fold(compiler, class);
}

static void
descend(Compiler *compiler)
{
	check_stack_depth();
	check_limit(compiler, ++compiler->depth, MAX_PATTERN_DEPTH);
}

/* Reads from just after an opening bracket. */
static Class
read_bracket(Compiler *compiler)
{
	bool negated = peek(compiler) == '^' && accept_text(compiler, "^");
	Class class = {0};

	descend(compiler);

	/* At the start, these stand for themselves. */
	if (peek(compiler) == ']' && accept_text(compiler, "]"))
		class = exactly(charset_range(compiler->work, ']', ']'));
	else
	{
		while (peek(compiler) == '-' && accept_text(compiler, "-"))
			class = exactly(charset_range(compiler->work, '-', '-'));
	}

	class = read_bracket_items(compiler, class);
	for (pg_wchar operation; (operation = take(compiler)) != ']';)
	{
		Class right;
		Class left_only;

		take(compiler);
		right = read_bracket_items(compiler, (Class){0});
		left_only = combine(compiler, charset_intersect, class, negate(compiler, right));
		if (operation == '&')
			class = combine(compiler, charset_intersect, class, right);
		else if (operation == '-')
			class = left_only;
		else
			class =
				combine(compiler, charset_union, left_only,
						combine(compiler, charset_intersect, right, negate(compiler, class)));
	}
	compiler->depth--;
	return negated ? negate(compiler, class) : class;
}

/* Appends an instruction, and returns its position. */
static int
emit(Compiler *compiler, Instruction instruction)
{
	check_limit(compiler, compiler->size + 1, MAX_PATTERN_SIZE);
	work_spend(compiler->work, 1);
	if (compiler->size == compiler->capacity)
	{
		compiler->capacity *= 2;
		compiler->code = repalloc(compiler->code, compiler->capacity * sizeof(Instruction));
	}
	compiler->code[compiler->size] = instruction;
	return compiler->size++;
}

static int
emit_branch(Compiler *compiler, Operation operation, int offset)
{
	return emit(compiler, (Instruction){.operation = operation, .offset = offset});
}

static void
emit_copy(Compiler *compiler, const Instruction *code, int size)
{
	for (int i = 0; i < size; i++)
		emit(compiler, code[i]);
}

static Class
any_character(const Compiler *compiler, bool even_newline)
{
	return negate(compiler,
				  exactly(charset_of_ascii(compiler->work, even_newline ? "" : "\n\n")));
}

/* Compiles an assertion, if one comes next.  Each is a boundary of a text, line or word. */
static bool
compile_assertion(Compiler *compiler)
{
	static const char *const assertions[][3] = {{"\\A", "text", "n."},
												{"\\z", "text", ".n"},
												{"^", "line", "n."},
												{"$", "line", ".n"},
												{"\\b{start}", "word", "ny"},
												{"\\<", "word", "ny"},
												{"\\b{start-half}", "word", "n."},
												{"\\b{end}", "word", "yn"},
												{"\\>", "word", "yn"},
												{"\\b{end-half}", "word", ".n"},
												{"\\b", "word", "nyyn"},
												{"\\B", "word", "yynn"}};

	for (size_t i = 0; i < lengthof(assertions); i++)
	{
		Instruction boundary = {.operation = PATTERN_BOUNDARY, .sides = assertions[i][2]};
		const char *unit = assertions[i][1];

		if (!accept_text(compiler, assertions[i][0]))
			continue;

		if (strcmp(unit, "word") == 0)
			boundary.class = perl_class(compiler, 'w');
		else
			boundary.class = any_character(compiler, strcmp(unit, "text") == 0 ||
														 !compiler->flags.multi_line);
		emit(compiler, boundary);
		return true;
	}
	return false;
}

/* Reads flags up to and including a colon or a closing parenthesis, and returns which. */
static pg_wchar
read_flags(Compiler *compiler)
{
	Flags *flags = &compiler->flags;
	bool on = true;
	pg_wchar c;

	while (!is_one_of(c = take(compiler), ":)"))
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
			report_unsupported(compiler, "an unknown flag or kind of group");
	}
	return c;
}

/* Compiles from just after an opening parenthesis. */
static void
compile_group(Compiler *compiler)
{
	Flags outer = compiler->flags;

	if (accept_text(compiler, "?=") || accept_text(compiler, "?!") ||
		accept_text(compiler, "?<=") || accept_text(compiler, "?<!"))
		report_unsupported(compiler, "a look-around assertion");

	if (accept_text(compiler, "?P<") || accept_text(compiler, "?<"))
		take_until(compiler, '>');
	else if (accept_text(compiler, "?") && read_flags(compiler) == ')')
		return;

	descend(compiler);
	compile_alternatives(compiler);
	require(compiler, accept_text(compiler, ")"), "an unclosed group");
	compiler->flags = outer;
	compiler->depth--;
}

/* Reads what stands for one character. */
static Class
read_class(Compiler *compiler)
{
	Class class;
	pg_wchar c;

	if (accept_text(compiler, "["))
		return read_bracket(compiler);
	if (accept_text(compiler, "."))
		return any_character(compiler, compiler->flags.dot_all);
	if (read_class_escape(compiler, &class))
		return class;

	c = read_character(compiler);
	return fold(compiler, exactly(charset_range(compiler->work, c, c)));
}

static int
read_count(Compiler *compiler)
{
	int count = 0;

	while (accept_text(compiler, " "))
		continue;
	require(compiler, is_one_of(*compiler->next, "0123456789"), "a malformed repetition");
	while (is_one_of(*compiler->next, "0123456789"))
		count =
			check_limit(compiler, count * 10 + (int) take(compiler) - '0', MAX_PATTERN_SIZE);
	while (accept_text(compiler, " "))
		continue;
	return count;
}

/* Applies the repetition that comes next to the instructions from "start" on. */
static void
compile_repetition(Compiler *compiler, int start)
{
	int size = compiler->size - start;
	Instruction *body = work_alloc(compiler->work, size * sizeof(Instruction));
	pg_wchar c = take(compiler);
	int min = c == '+';
	int max = c == '?' ? 1 : UNBOUNDED;

	if (c == '{')
	{
		min = max = read_count(compiler);
		if (accept_text(compiler, ","))
			max = peek(compiler) == '}' ? UNBOUNDED : read_count(compiler);
		require(compiler, accept_text(compiler, "}") && (max == UNBOUNDED || min <= max),
				"a malformed repetition");
	}
	accept_text(compiler, "?");

	memcpy(body, compiler->code + start, size * sizeof(Instruction));
	compiler->size = start;
	for (int i = 0; i < min && size > 0; i++)
		emit_copy(compiler, body, size);
	for (int optional = max - min; optional > 0; optional--)
	{
		emit_branch(compiler, PATTERN_FORK, optional * (size + 1));
		emit_copy(compiler, body, size);
	}
	if (max == UNBOUNDED)
	{
		emit_branch(compiler, PATTERN_FORK, size + 2);
		emit_copy(compiler, body, size);
		emit_branch(compiler, PATTERN_JUMP, -size - 1);
	}
	pfree(body);
}

static void
compile_sequence(Compiler *compiler)
{
	while (peek(compiler) != END_OF_PATTERN && !is_one_of(peek(compiler), "|)"))
	{
		int start = compiler->size;

		require(compiler, !is_one_of(peek(compiler), "*+?{"), "a repetition of nothing");
		if (accept_text(compiler, "("))
			compile_group(compiler);
		else if (!compile_assertion(compiler))
			emit(compiler,
				 (Instruction){.operation = PATTERN_CHARACTER, .class = read_class(compiler)});

		while (is_one_of(peek(compiler), "*+?{"))
			compile_repetition(compiler, start);
	}
}

/* Compiles up to a closing parenthesis or the end. */
static void
compile_alternatives(Compiler *compiler)
{
	int previous_exit = -1;

	for (;;)
	{
		/* This does nothing unless another alternative turns up. */
		int entry = emit_branch(compiler, PATTERN_JUMP, 1);

		compile_sequence(compiler);

		/* An alternative leaves by way of the exits of those after it. */
		if (previous_exit >= 0)
			compiler->code[previous_exit].offset = compiler->size - previous_exit;
		if (!accept_text(compiler, "|"))
			return;

		previous_exit = emit_branch(compiler, PATTERN_JUMP, 1);
		compiler->code[entry].operation = PATTERN_FORK;
		compiler->code[entry].offset = compiler->size - entry;
	}
}

/* Returns the instructions, of which the last is PATTERN_MATCH. */
Instruction *
pattern_compile(Work *work, const char *pattern, int *size)
{
	int length;
	Compiler compiler = {.work = work,
						 .pattern = pattern,
						 .next = pattern_decode(pattern, &length),
						 .code = palloc(sizeof(Instruction)),
						 .capacity = 1};

	compile_alternatives(&compiler);
	require(&compiler, *compiler.next == END_OF_PATTERN, "an unopened group");
	*size = emit_branch(&compiler, PATTERN_MATCH, 0) + 1;
	return compiler.code;
}
