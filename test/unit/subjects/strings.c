/*
 * strings.c
 *		The small languages inside a schema.  The input is [pattern, name, URL, URL].
 */
#include "postgres.h"

#include "fields/pattern.h"
#include "fields/pointer.h"
#include "fields/url.h"
#include "json/json.h"

#include "../subject.h"

typedef struct Match
{
	const char *pattern;
	const char *name;
	int answer; /* -1 after a refusal */
} Match;

static void
run_match(void *arg)
{
	Match *match = arg;
	int64 shared_steps = 0;
	Budget budget = {.shared_steps = &shared_steps};

	match->answer = pattern_matches(&budget, match->pattern, match->name);
}

static int
matches(const char *pattern, const char *name)
{
	Match match = {pattern, name, -1};

	subject_attempt(run_match, &match);
	return match.answer;
}

static char *
exactly(const char *name)
{
	StringInfoData pattern;

	initStringInfo(&pattern);
	for (const char *c = name; *c != '\0'; c++)
		appendStringInfo(&pattern, strchr("\\.+*?()|[]{}^$", *c) ? "\\%c" : "%c", *c);
	return psprintf("^%s$", pattern.data);
}

static void
check_pattern(const char *pattern, const char *name)
{
	int answer = matches(pattern, name);

	if (one_in(4) && strlen(name) < 500 && !strstr(name, REPLACEMENT_CHARACTER))
		EXPECT("an escaped name matches itself, and nothing longer",
			   matches(exactly(name), name) == 1 &&
				   matches(exactly(name), psprintf("%s.", name)) == 0);
	else if (answer != -1 && one_in(2))
	{
		int other = matches(psprintf("^[^\\s\\S]|%s", pattern), name);

		EXPECT("an alternative that matches nothing changes nothing",
			   other == answer || other == -1);
	}
}

static void
check_urls(const char *id, const char *reference)
{
	const char *base = url_resolve("schema://bundle", id);
	const char *target = base ? url_resolve(url_without_fragment(base), reference) : NULL;
	const char *again;

	if (target == NULL)
		return;
	url_decoded_fragment(target);
	EXPECT("a URL without its fragment has none",
		   strchr(url_without_fragment(target), '#') == NULL);
	again = url_resolve(url_without_fragment(target), "#a");
	if (again != NULL)
		EXPECT("a fragment alone stays within its base",
			   strcmp(again, psprintf("%s#a", url_without_fragment(target))) == 0);
}

void
check_strings(const text *input, Json *parsed)
{
	const char *strings[4];

	for (int i = 0; i < (int) lengthof(strings); i++)
		strings[i] =
			json_is(json_item(parsed, i), SPAN_STRING) ? json_item(parsed, i)->string : NULL;
	if (strings[0] && strings[1])
		check_pattern(strings[0], strings[1]);
	if (strings[2] && strings[3])
		check_urls(strings[2], strings[3]);
}
