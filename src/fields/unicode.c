/*
 * unicode.c
 *		What patterns need to know of Unicode: categories, scripts and case.
 *
 * PostgreSQL 15 has no such data that is independent of a locale.  This file knows the
 * characters that are common in names, and says of all the others that it does not know.
 */
#include "postgres.h"

#include "fields/charset.h"

#define MAX_ASCII 0x7F

/* Characters of one script, each of which is in one of the general categories listed. */
typedef struct KnownRun
{
	pg_wchar first;
	pg_wchar last;
	const char *categories;
	const char *script;
} KnownRun;

static const KnownRun known_runs[] = {
	{0x0000, 0x001F, "Cc", "common"},
	{0x0020, 0x0020, "Zs", "common"},
	{0x0030, 0x0039, "Nd", "common"},
	{0x0041, 0x005A, "Lu", "latin"},
	{0x0061, 0x007A, "Ll", "latin"},
	{0x007F, 0x009F, "Cc", "common"},
	{0x00A0, 0x00A0, "Zs", "common"},
	{0x00A1, 0x00A9, "PoScSkSo", "common"},
	{0x00AA, 0x00AA, "Lo", "latin"},
	{0x00AB, 0x00B4, "CfNoPiSkSmSo", "common"},
	{0x00B5, 0x00B5, "Ll", "common"},
	{0x00B6, 0x00B9, "NoPoSk", "common"},
	{0x00BA, 0x00BA, "Lo", "latin"},
	{0x00BB, 0x00BF, "NoPfPo", "common"},
	{0x00C0, 0x00D6, "Lu", "latin"},
	{0x00D7, 0x00D7, "Sm", "common"},
	{0x00D8, 0x00DE, "Lu", "latin"},
	{0x00DF, 0x00F6, "Ll", "latin"},
	{0x00F7, 0x00F7, "Sm", "common"},
	{0x00F8, 0x00FF, "Ll", "latin"},
	{0x0100, 0x017F, "LlLu", "latin"},
	{0x0180, 0x02AF, "LlLoLtLu", "latin"},
	{0x0300, 0x036F, "Mn", "inherited"},
	{0x0388, 0x038A, "Lu", "greek"},
	{0x0391, 0x03A1, "Lu", "greek"},
	{0x03A3, 0x03AB, "Lu", "greek"},
	{0x03AC, 0x03CE, "Ll", "greek"},
	{0x0400, 0x042F, "Lu", "cyrillic"},
	{0x0430, 0x045F, "Ll", "cyrillic"},
	{0x048A, 0x052F, "LlLu", "cyrillic"},
	{0x05D0, 0x05EA, "Lo", "hebrew"},
	{0x0620, 0x063F, "Lo", "arabic"},
	{0x0641, 0x064A, "Lo", "arabic"},
	{0x0660, 0x0669, "Nd", "arabic"},
	{0x06F0, 0x06F9, "Nd", "arabic"},
	{0x0904, 0x0939, "Lo", "devanagari"},
	{0x093A, 0x094F, "LoMcMn", "devanagari"},
	{0x0966, 0x096F, "Nd", "devanagari"},
	{0x0E01, 0x0E3A, "LoMn", "thai"},
	{0x0E40, 0x0E4E, "LmLoMn", "thai"},
	{0x0E50, 0x0E59, "Nd", "thai"},
	{0x1E00, 0x1EFF, "LlLu", "latin"},
	{0x2010, 0x2027, "PdPfPiPoPs", "common"},
	{0x20A0, 0x20BF, "Sc", "common"},
	{0x2190, 0x2426, "PePsSmSo", "common"},
	{0x2500, 0x2767, "SmSo", "common"},
	{0x3000, 0x3000, "Zs", "common"},
	{0x3001, 0x3003, "Po", "common"},
	{0x3041, 0x3096, "Lo", "hiragana"},
	{0x30A1, 0x30FA, "Lo", "katakana"},
	{0x30FC, 0x30FC, "Lm", "common"},
	{0x3400, 0x4DBF, "Lo", "han"},
	{0x4E00, 0x9FFF, "Lo", "han"},
	{0xAC00, 0xD7A3, "Lo", "hangul"},
	{0xFF10, 0xFF19, "Nd", "common"},
	{0x1F300, 0x1F64F, "SkSo", "common"},
};

/* ASCII's punctuation and symbols, by category. */
static const char *const ascii_marks[][2] = {{"Pc", "__"},	   {"Pd", "--"},
											 {"Ps", "(([[{{"}, {"Pe", "))]]}}"},
											 {"Sc", "$$"},	   {"Po", "!#%'**,,./:;?@\\\\"},
											 {"Sk", "^^``"},   {"Sm", "++<>||~~"}};

/* Properties that are sets of categories, at least among the characters known here. */
static const char *const category_sets[][3] = {{"l", "letter", "LuLlLtLmLo"},
											   {"lc", "casedletter", "LuLlLt"},
											   {"lu", "uppercaseletter", "Lu"},
											   {"ll", "lowercaseletter", "Ll"},
											   {"lt", "titlecaseletter", "Lt"},
											   {"lm", "modifierletter", "Lm"},
											   {"lo", "otherletter", "Lo"},
											   {"m", "mark", "MnMcMe"},
											   {"mn", "nonspacingmark", "Mn"},
											   {"mc", "spacingmark", "Mc"},
											   {"me", "enclosingmark", "Me"},
											   {"n", "number", "NdNlNo"},
											   {"nd", "decimalnumber", "Nd"},
											   {"nl", "letternumber", "Nl"},
											   {"no", "othernumber", "No"},
											   {"p", "punctuation", "PcPdPsPePiPfPo"},
											   {"pc", "connectorpunctuation", "Pc"},
											   {"pd", "dashpunctuation", "Pd"},
											   {"ps", "openpunctuation", "Ps"},
											   {"pe", "closepunctuation", "Pe"},
											   {"po", "otherpunctuation", "Po"},
											   {"s", "symbol", "SmScSkSo"},
											   {"sm", "mathsymbol", "Sm"},
											   {"sc", "currencysymbol", "Sc"},
											   {"sk", "modifiersymbol", "Sk"},
											   {"so", "othersymbol", "So"},
											   {"z", "separator", "ZsZlZp"},
											   {"zs", "spaceseparator", "Zs"},
											   {"c", "other", "CcCfCsCoCn"},
											   {"cc", "control", "Cc"},
											   {"word", "word", "LuLlLtLmLoMnMcMeNdNlPc"}};

static const CharRange white_space[] = {
	{0x09, 0x0D},	  {0x20, 0x20},		{0x85, 0x85},	  {0xA0, 0xA0},		{0x1680, 0x1680},
	{0x2000, 0x200A}, {0x2028, 0x2029}, {0x202F, 0x202F}, {0x205F, 0x205F}, {0x3000, 0x3000}};

/* Runs of characters, and where the run of their other case starts. */
static const pg_wchar case_pairs[][3] = {
	{'A', 'Z', 'a'},	   {'K', 'K', 0x212A},	  {'k', 'k', 0x212A},	{'S', 'S', 0x17F},
	{'s', 's', 0x17F},	   {0xC0, 0xD6, 0xE0},	  {0xD8, 0xDE, 0xF8},	{0x391, 0x3A1, 0x3B1},
	{0x3A3, 0x3AB, 0x3C3}, {0x400, 0x40F, 0x450}, {0x410, 0x42F, 0x430}};

/* How many of a run's categories are wanted? */
static size_t
count_wanted(const char *categories, const char *wanted)
{
	size_t count = 0;

	for (; *categories; categories += 2)
		count += strstr(wanted, (char[]){categories[0], categories[1], '\0'}) != NULL;
	return count;
}

static Charset
add_range(Work *work, Charset set, pg_wchar first, pg_wchar last)
{
	return charset_union(work, set, charset_range(work, first, last));
}

/* The characters that are in one of these categories, or else of this script. */
static Charset
select_known(Work *work, const char *categories, const char *script, bool generous)
{
	Charset set = {0};
	Charset excluded = charset_range(work, 0, MAX_ASCII);

	for (size_t i = 0; i < lengthof(known_runs); i++)
	{
		const KnownRun *run = &known_runs[i];
		size_t wanted = count_wanted(run->categories, categories);

		if (wanted == strlen(run->categories) / 2 || strcmp(run->script, script) == 0)
			set = add_range(work, set, run->first, run->last);
		else if (wanted == 0)
			excluded = add_range(work, excluded, run->first, run->last);
	}
	for (size_t i = 0; i < lengthof(ascii_marks); i++)
	{
		if (strstr(categories, ascii_marks[i][0]) || strcmp(script, "common") == 0)
			set = charset_union(work, set, charset_of_ascii(work, ascii_marks[i][1]));
	}
	return generous ? charset_union(work, set, charset_invert(work, excluded)) : set;
}

/* Case, spaces, hyphens and underscores do not matter in a property's name, nor its kind. */
static char *
simplify_name(const char *name)
{
	static const char *const kinds[] = {"gc=", "generalcategory=", "sc=", "script="};
	char *simple = palloc0(strlen(name) + 1);

	for (char *out = simple; *name; name++)
	{
		if (!strchr(" _-", *name))
			*out++ = (char) (*name == ':' ? '=' : pg_ascii_tolower((unsigned char) *name));
	}
	for (size_t i = 0; i < lengthof(kinds); i++)
	{
		if (strncmp(simple, kinds[i], strlen(kinds[i])) == 0)
			return simple + strlen(kinds[i]);
	}
	return simple;
}

/* The characters that have a property, named as in \p{...}. */
Charset
unicode_property(Work *work, const char *name, bool generous)
{
	Charset everything = charset_range(work, 0, MAX_CODE_POINT);

	name = simplify_name(name);
	if (strcmp(name, "any") == 0)
		return everything;
	if (strcmp(name, "ascii") == 0)
		return charset_range(work, 0, MAX_ASCII);
	if (strcmp(name, "whitespace") == 0 || strcmp(name, "space") == 0)
		return (Charset){lengthof(white_space), unconstify(CharRange *, &white_space[0])};
	if (strcmp(name, "alphabetic") == 0 || strcmp(name, "alpha") == 0)
		return select_known(work, generous ? "LuLlLtLmLoNlMnMc" : "LuLlLtLmLoNl", "", generous);

	for (size_t i = 0; i < lengthof(category_sets); i++)
	{
		if (strcmp(name, category_sets[i][0]) == 0 || strcmp(name, category_sets[i][1]) == 0)
			return select_known(work, category_sets[i][2], "", generous);
	}
	for (size_t i = 0; i < lengthof(known_runs); i++)
	{
		if (strcmp(name, known_runs[i].script) == 0)
			return select_known(work, "", name, generous);
	}
	return generous ? everything : (Charset){0};
}

/* Adds to "folded" the counterparts of the set's characters from one run in another. */
static Charset
add_other_case(Work *work, Charset folded, Charset set, CharRange from, pg_wchar to)
{
	for (int i = 0; i < set.count; i++)
	{
		pg_wchar first = Max(set.ranges[i].first, from.first);
		pg_wchar last = Min(set.ranges[i].last, from.last);

		if (first <= last)
			folded = add_range(work, folded, first - from.first + to, last - from.first + to);
	}
	return folded;
}

/* The set with every other case of its characters. */
Charset
unicode_fold(Work *work, Charset set, bool generous)
{
	Charset folded = set;
	Charset paired = {0};
	Charset cased;
	Charset unpaired;

	for (size_t i = 0; i < lengthof(case_pairs); i++)
	{
		CharRange one = {case_pairs[i][0], case_pairs[i][1]};
		CharRange other = {case_pairs[i][2], case_pairs[i][2] + one.last - one.first};

		folded = add_other_case(work, folded, set, one, other.first);
		folded = add_other_case(work, folded, set, other, one.first);
		paired = add_range(work, paired, one.first, one.last);
		paired = add_range(work, paired, other.first, other.last);
	}
	if (!generous || set.count == 0 || set.ranges[set.count - 1].last <= MAX_ASCII)
		return folded;

	/*
	 * Beyond ASCII, a letter without a known pair may be a case of any other.  So may a mark.
	 */
	cased = charset_subtract(work, select_known(work, "LuLlLtMn", "", true),
							 charset_range(work, 0, MAX_ASCII));
	unpaired = charset_subtract(work, cased, paired);
	if (charset_intersect(work, set, unpaired).count > 0)
		return charset_union(work, folded, cased);
	if (charset_intersect(work, set, cased).count > 0)
		return charset_union(work, folded, unpaired);
	return folded;
}
