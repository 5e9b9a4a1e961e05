/*
 * grammar.c
 *		Producing inputs at random from grammar.txt.
 */
#include "postgres.h"

#include "lib/stringinfo.h"

#include "chance.h"

#define GRAMMAR_FILE "test/unit/grammar.txt"
#define MAX_LINES 256
#define MAX_FREE_DEPTH 8
#define MAX_REPEATS 4

typedef struct Line
{
	char name[200]; /* and after it, the text */
	const char *text;
} Line;

static Line lines[MAX_LINES];
static int line_count;

static void
load_grammar(void)
{
	FILE *file = fopen(GRAMMAR_FILE, "r");
	Line *line = lines;

	if (file == NULL)
		elog(ERROR, "could not open %s", GRAMMAR_FILE);
	while (line < lines + MAX_LINES && fgets(line->name, sizeof(line->name), file) != NULL)
	{
		char *gap = line->name + strcspn(line->name, " \n");

		if (gap == line->name || line->name[0] == '#')
			continue;
		gap[strcspn(gap, "\n")] = '\0';
		line->text = gap + strspn(gap, " ");
		*gap = '\0';
		line++;
	}
	(void) fclose(file);
	line_count = (int) (line - lines);
}

static const char *
choose_text(const char *name, bool is_free)
{
	const char *text = NULL;
	int seen = 0;

	for (int i = 0; i < line_count; i++)
	{
		if (lines[i].name[0] == name[0] && strcmp(lines[i].name, name) == 0 &&
			(++seen == 1 || (is_free && one_in(seen))))
			text = lines[i].text;
	}
	if (text == NULL)
		elog(ERROR, "%s has no \"%s\"", GRAMMAR_FILE, name);
	return text;
}

static void
produce(StringInfo out, const char *name, int depth)
{
	const char *at = choose_text(name, depth < MAX_FREE_DEPTH);
	const char *open;

	for (; (open = strchr(at, '<')) != NULL; at = strchr(open, '>') + 1)
	{
		size_t length = strcspn(open + 1, ",>");
		const char *suffix = open + 1 + length;
		int count = *suffix == ',' ? chance_below(MAX_REPEATS + 1) : 1;

		if (count == 0 && suffix[1] == '1')
			count = 1;
		appendBinaryStringInfo(out, at, (int) (open - at));
		for (int i = 0; i < count; i++)
		{
			appendStringInfoString(out, i > 0 ? "," : "");
			produce(out, pnstrdup(open + 1, length), depth + 1);
		}
	}
	appendStringInfoString(out, at);
}

char *
grammar_produce(const char *name)
{
	StringInfoData out;

	if (line_count == 0)
		load_grammar();
	initStringInfo(&out);
	produce(&out, name, 0);
	return out.data;
}
