/*
 * chance_facts.c
 *		Seeded facts that agree with each other, as those of gather.c and projections.c do.
 */
#include "postgres.h"

#include "../chance.h"
#include "decisions.h"

#define ONE_OF(...) \
	((const char *[]){__VA_ARGS__})[chance_below(lengthof(((const char *[]){__VA_ARGS__})))]

/* The words so far, and what later ones depend on. */
typedef struct Story
{
	StringInfoData words;
	bool is_collection;
	bool in_draft;
	bool in_commit;
	bool in_sweep;
	bool built;
	bool submitted;
	bool is_new;

	bool new_binding;
	bool has_hold; /* some entry of the binding has */
} Story;

static const char *
say(Story *story, const char *word)
{
	appendStringInfo(&story->words, "%s%s", story->words.len > 0 && *word ? " " : "", word);
	return word;
}

/* Says the word one time in so many, if it can be true. */
static bool
maybe(Story *story, const char *word, bool possible, int times)
{
	return possible && one_in(times) && say(story, word);
}

static bool
is(const char *word, const char *other)
{
	return strcmp(word, other) == 0;
}

static const char *
choose_hold(const char *kind)
{
	if (is(kind, "groupBy") || one_in(3))
		return "";
	if (is(kind, "require"))
		return ONE_OF("held", "held", "lapsed", "returning", "aborted", "disabling", "restored",
					  "disabled", "released");
	return ONE_OF("kept", "kept", is(kind, "exclude") ? "returning" : "kept", "restored",
				  "released");
}

static const char *
choose_author(const Story *story, bool in_model, bool was_there, bool has_hold)
{
	if (!story->submitted)
		return "";
	if (in_model || (story->built && one_in(3)))
		return "has_it";
	if (story->is_collection || (was_there && !has_hold) || one_in(4))
		return "removed_it";
	return was_there && one_in(3) ? "in_doubt" : "could_not_see";
}

static void
tell_entry(Story *story)
{
	const char *kind =
		say(story, story->is_collection ? "projection"
										: ONE_OF("require", "require", "require", "exclude",
												 "exclude", "groupBy"));
	const char *hold = say(story, choose_hold(kind));
	const char *field = say(story, one_in(12) ? "unknown" : ONE_OF("missing", "present"));
	bool is_open =
		*hold && !is(hold, "restored") && !is(hold, "disabled") && !is(hold, "released");
	bool is_require = is(kind, "require");
	bool is_exclude = is(kind, "exclude");
	bool present = is(field, "present");
	bool in_model = maybe(story, "in_model", true, is(kind, "groupBy") ? 1 : 2);
	bool was_there = story->built || story->submitted
						 ? maybe(story, "was_there", !story->new_binding, 2)
						 : maybe(story, "was_there", in_model, 1);
	const char *author = say(story, choose_author(story, in_model, was_there, *hold));
	bool is_lost = !in_model && !story->is_collection && !is(author, "removed_it") &&
				   !is(author, "in_doubt");
	bool deleted = maybe(story, "deleted", is_lost && is_exclude, 2);

	story->has_hold |= *hold != '\0';
	(void) maybe(story, "lifted", is_lost, 3);
	(void) maybe(story, "own_config", in_model && is_require && *hold, 5);
	(void) maybe(story, "contradicted", story->is_collection ? is(field, "missing") : !in_model,
				 8);
	(void) maybe(story, "built_since", *hold, story->built ? 1 : 2);
	(void) maybe(story, "is_due", story->in_sweep && is(hold, "held"), 2);
	(void) maybe(story, "rebuilds=3", is_open, 8);
	(void) maybe(story, "vouched",
				 story->in_draft && in_model && !was_there && (is_require || is_exclude), 2);
	if (is_require && in_model && is(field, "missing"))
	{
		(void) maybe(story, "no_projection", true, 2);
		(void) maybe(story, "removed_by_draft", was_there && !is_open, 4);
	}
	if (is_exclude && present && (is_open || deleted))
	{
		(void) maybe(story, "inside_parent", !story->new_binding, 3);
		(void) maybe(story, "exposed", !in_model && !was_there, 3);
	}
	(void) maybe(story, "admitted_early",
				 story->in_commit && present && (is(hold, "held") || is(hold, "lapsed")), 2);
}

static void
tell_binding(Story *story)
{
	bool is_edited = story->built || story->submitted;
	const char *policy = say(story, ONE_OF("", "", "abort", "disableBinding", "disableTask"));
	bool is_reset = maybe(story, "is_reset", story->in_draft || story->in_commit, 2);
	bool runs = !maybe(story, "-runs", !story->is_collection, 6);
	bool pathless;

	story->new_binding = maybe(story, "new_binding", is_edited, story->is_new ? 1 : 10);
	pathless = maybe(story, "pathless", story->in_draft && !story->new_binding, 8);
	(void) maybe(story, "never_built", pathless, 2);
	(void) maybe(story, "-agent_finds_it", story->in_draft && (story->submitted || pathless),
				 2);
	(void) maybe(story, "is_gone", true, 15);
	(void) maybe(story, "in_reset", runs, is_reset ? 1 : 4);
	(void) maybe(story, "gets_placeholder", is_reset && story->in_draft, 2);
	(void) maybe(story, "rekeyed", is_reset && *policy, 4);
	(void) maybe(story, "missed_backfill", story->in_sweep && !*policy, 2);
	if (maybe(story, "backfill=3", is_edited && !story->new_binding, 3))
		(void) maybe(story, "raised_for_reset", story->built && !story->submitted, 2);
	else
		(void) maybe(story, "backfill=1", is_edited && !story->new_binding, 5);

	story->has_hold = false;
	do
		tell_entry(story);
	while (maybe(story, "&", true, 4));
	(void) maybe(story, "least_backfill=3", story->has_hold && is_edited, 8);
}

char *
chance_facts(void)
{
	Story story = {.is_collection = one_in(8)};
	const char *step;

	initStringInfo(&story.words);
	step = say(&story, one_in(12) ? ONE_OF("release", "detach")
								  : ONE_OF("draft", "commit", "commit", "sweep"));
	story.in_draft = is(step, "draft");
	story.in_commit = is(step, "commit");
	story.in_sweep = is(step, "sweep");
	(void) say(&story, ONE_OF("", "", "observe", "off"));

	story.built = maybe(&story, "built", story.in_commit, 2);
	story.submitted = maybe(&story, "submitted", story.built || story.in_draft, 2);
	story.is_new = maybe(&story, "is_new", story.submitted, 8);
	(void) maybe(&story, "only_returns_since",
				 story.in_draft && story.submitted && !story.is_new, 4);
	(void) maybe(&story, "is_failing", story.in_sweep, 2);
	(void) maybe(&story, "consented", true, 3);
	(void) maybe(&story, "too_many", true, 50);

	do
		tell_binding(&story);
	while (maybe(&story, "|", !story.is_collection, 4));
	return story.words.data;
}
