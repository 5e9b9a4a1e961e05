/*
 * pattern.c
 *		Matching property names against the patterns of a schema, with PCRE2.
 *
 * Flow matches them with Rust's regex crate.  Where the two could differ, there is no answer.
 * A pattern is read only when a name has to be matched against it, and the locale has no effect.
 *
 * Supported: literals, ".", escaped punctuation, \a \f \n \r \t, \xe9, \u00e9 and \u{e9}; plain
 * classes, \d \s \w and general categories such as \p{Lu}, with their negations; ^ $ \A \z \b \B;
 * greedy and lazy repetition; groups and alternatives; the flags i, m, s and U.
 *
 * Refused: \v, \x{e9} and \U; nested classes, [[:alpha:]], operators on classes, and scripts; \<,
 * \b{start} and look-around; a++ and {,5}; back references; the flags x, u and R.  Some uses of the
 * flag i are refused too, and some names: see unshared_folding and disputes.
 *
 * All of PCRE2's memory is palloc'd, so an error may be raised from inside it.
 */
#include "postgres.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "common/string.h"

#include "fields/pattern.h"
#include "json/name_map.h"
#include "json/span.h"

#define MATCH_LIMIT 100000
#define HEAP_LIMIT_KB 8192

/* An escape that means the same to both, in a class or outside one. */
#define ESCAPE \
	"\\\\(?:[dDsSwWafnrt]|[^\\w<>]|[pP](?:[CLMNPSZ]|\\{[CLMNPSZ][a-z]?\\})" \
	"|x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|u\\{[[:xdigit:]]+\\})"

/* Only Rust nests classes and has operators on them, and its [:alpha:] is for ASCII alone. */
#define CLASS "\\[\\^?+(?!\\]-)\\]?+(?:" ESCAPE "|(?!&&|--|~~)[^][\\\\\\ufffd])*+\\]"

#define ATOM "(?:" ESCAPE "|" CLASS "|[^[\\\\(|*+?{\\ufffd])"

/* Only one may follow an atom: to Rust a second repeats the first, but a++ is possessive here. */
#define REPETITION "(?:[*+?]|\\{[0-9]+,?[0-9]*\\})[?]?"

/* An alternative, an assertion, flags, or the start of a group that is no look-around. */
#define STRUCTURE "\\||\\\\[AbBz]|\\((?:\\?(?:P?<\\w+>|[imsU-]*[:)])|(?![?*]))"

#define IGNORE_CASE "\\(\\?[msU]*i"

/* Finds where a pattern leaves the syntax that both read alike. */
static const char *const unshared_syntax =
	"(?s)^(?:" ATOM "(?:" REPETITION ")?|" STRUCTURE ")*+\\K.";

/*
 * Finds what the flag i must not meet.  Only Rust folds the case of a category, and PCRE2 folds
 * a range one character at a time, without a chance to cancel.
 */
static const char *const unshared_folding =
	"(?s)^(?=.*" IGNORE_CASE ").*?\\K(?:\\\\[pP]|-\\\\u|-[^\\x00-\\u07ff])";

/* A pattern with one of these constructs gets no answer for a name with such a character. */
static const struct
{
	const char *construct;
	const char *character;
} disputes[] = {
	/* The two disagree on whether some of these belong to words, or are spaces. */
	{"\\\\[bBsSwW]", "[\\pM\\p{No}\\p{Cf}\\u24b6-\\u24e9\\u{1f130}-\\u{1f189}]|(?!_)\\p{Pc}"},
	/* Flow may know a later version of Unicode. */
	{"\\\\[bBdDpPwW]|" IGNORE_CASE, "\\p{Cn}"},
	/* Where span_string() has replaced a character, the name is not the one that Flow sees. */
	{"", REPLACEMENT_CHARACTER}};

typedef struct Matcher
{
	pcre2_compile_context *compiling;
	pcre2_match_context *matching;
	pcre2_match_data *result;
	NameMap *compiled;	 /* pcre2_code, by its text */
	const char *pattern; /* the schema's, which is being checked or matched */
} Matcher;

/* PCRE2's malloc(), which charges the budget. */
static void *
allocate(PCRE2_SIZE size, void *budget)
{
	return budget_alloc(budget, size);
}

/* PCRE2's free(). */
static void
release(void *memory, void *budget)
{
	if (memory != NULL)
		pfree(memory);
}

/* PCRE2 calls this before it tries each item of a pattern, which may read all of the subject. */
static int
pay_for_item(pcre2_callout_block *item, void *budget)
{
	budget_spend_bytes(budget, item->next_item_length * item->subject_length / 8);
	return 0;
}

/* Sets up PCRE2 for one prediction, with limits on the work and the memory of each match. */
static Matcher *
create_matcher(Budget *budget)
{
	pcre2_general_context *memory = pcre2_general_context_create(allocate, release, budget);
	Matcher *matcher = palloc_copy(Matcher, pcre2_compile_context_create(memory),
								   pcre2_match_context_create(memory),
								   pcre2_match_data_create(1, memory), name_map_create(), NULL);

	pcre2_set_newline(matcher->compiling, PCRE2_NEWLINE_LF);
	pcre2_set_compile_extra_options(matcher->compiling, PCRE2_EXTRA_ALT_BSUX);
	pcre2_set_match_limit(matcher->matching, MATCH_LIMIT);
	pcre2_set_heap_limit(matcher->matching, HEAP_LIMIT_KB);
	pcre2_set_callout(matcher->matching, pay_for_item, budget);
	return matcher;
}

/* Raises the error for a pattern that PCRE2 could not compile, or gave up on. */
static void
report_failure(const char *pattern, int error)
{
	bool is_limit = error == PCRE2_ERROR_MATCHLIMIT || error == PCRE2_ERROR_HEAPLIMIT ||
					error == PCRE2_ERROR_PATTERN_TOO_LARGE;
	PCRE2_UCHAR reason[256];

	pcre2_get_error_message(error, reason, sizeof(reason));
	ereport(ERROR, (errcode(is_limit ? ERRCODE_PROGRAM_LIMIT_EXCEEDED
									 : ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("could not match pattern \"%s\": %s", pattern, (char *) reason)));
}

/* Where a regular expression first matches in the subject, or NULL. */
static const char *
search(Matcher *matcher, const char *regex, const char *subject)
{
	pcre2_code *code = name_map_get(matcher->compiled, regex);
	int status;

	if (code == NULL)
	{
		uint32 options = PCRE2_UTF | PCRE2_UCP | PCRE2_DOLLAR_ENDONLY | PCRE2_ALT_CIRCUMFLEX;
		PCRE2_SIZE offset;

		/* Those of this file take linear time, and need not pay as they go. */
		if (regex == matcher->pattern)
			options |= PCRE2_AUTO_CALLOUT;
		code = pcre2_compile((PCRE2_SPTR) regex, PCRE2_ZERO_TERMINATED, options, &status,
							 &offset, matcher->compiling);
		if (code == NULL)
			report_failure(matcher->pattern, status);
		name_map_put(matcher->compiled, regex, code);
	}

	status = pcre2_match(code, (PCRE2_SPTR) subject, PCRE2_ZERO_TERMINATED, 0, 0,
						 matcher->result, matcher->matching);
	if (status == PCRE2_ERROR_NOMATCH)
		return NULL;
	if (status < 0)
		report_failure(matcher->pattern, status);
	return subject + pcre2_get_ovector_pointer(matcher->result)[0];
}

/* Raises an error unless Flow and PCRE2 read the pattern alike. */
static void
check_syntax(Matcher *matcher, const char *pattern)
{
	const char *rest = search(matcher, unshared_syntax, pattern);

	if (rest == NULL)
		rest = search(matcher, unshared_folding, pattern);
	if (rest != NULL)
		ereport(ERROR,
				(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				 errmsg("pattern \"%s\" has unsupported syntax at \"%s\"", pattern, rest),
				 errdetail("Only syntax that Flow and PCRE2 read alike is supported.")));
}

/* Might Flow and PCRE2 disagree on this name, because of one of its characters? */
static bool
is_disputed(Matcher *matcher, const char *pattern, const char *name)
{
	for (size_t i = 0; i < lengthof(disputes); i++)
	{
		if (search(matcher, disputes[i].construct, pattern) &&
			search(matcher, disputes[i].character, name))
			return true;
	}
	return false;
}

/* Does the pattern match anywhere in the name?  Both must last as long as the budget. */
bool
pattern_matches(Budget *budget, const char *pattern, const char *name)
{
	Matcher *matcher;

	if (budget->matcher == NULL)
		budget->matcher = create_matcher(budget);
	matcher = budget->matcher;
	matcher->pattern = pattern;

	budget_spend_bytes(budget, strlen(pattern) + strlen(name));
	if (name_map_get(matcher->compiled, pattern) == NULL)
		check_syntax(matcher, pattern);

	if (!pg_is_ascii(name) && is_disputed(matcher, pattern, name))
		ereport(ERROR,
				(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				 errmsg("cannot tell whether pattern \"%s\" matches \"%s\"", pattern, name),
				 errdetail("Flow and PCRE2 read one of the characters differently.")));

	return search(matcher, pattern, name) != NULL;
}
