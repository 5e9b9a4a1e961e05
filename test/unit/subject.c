/*
 * subject.c
 *		Running one input through its subject's checks, and reporting what fails.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "utils/memutils.h"

#include "shim/shim.h"
#include "subject.h"

typedef struct Trial
{
	const Subject *subject;
	const text *input;
	Json *parsed;
} Trial;

static const Subject subjects[] = {{"json", check_json},
								   {"materialization", check_materialization},
								   {"captures", check_captures},
								   {"collection", check_collection},
								   {"strings", check_strings}};

static Trial trial;
static Tally *tallies;
static int64 canceled;

const Subject *
subject_named(const char *name)
{
	for (size_t i = 0; i < lengthof(subjects); i++)
	{
		if (name != NULL && strcmp(subjects[i].name, name) == 0)
			return &subjects[i];
	}
	(void) fprintf(stderr, "there is no such subject\n");
	exit(EXIT_FAILURE);
}

/* A valid input, as the grammar spells it or otherwise. */
text *
subject_example(const Subject *subject)
{
	text *example = text_of_string(grammar_produce(subject->name));

	return one_in(2) ? example : respell(json_read(example));
}

static void
run_trial(void *arg)
{
	trial.subject->check(trial.input, trial.parsed);
}

/* Cancels the checks after "patience" chances to.  Their choices depend on the input alone. */
void
subject_check(const Subject *subject, Span input, int64 patience)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "trial", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	int sqlstate;

	chance_seed(hash_bytes((const unsigned char *) input.start, (int) span_length(input)));
	trial = (Trial){subject, text_of(input), NULL};
	trial.parsed = json_read(trial.input);
	shim_cancel_after(patience);
	sqlstate = shim_attempt(run_trial, NULL);

	if (sqlstate == ERRCODE_QUERY_CANCELED)
		canceled++;
	else if (trial.parsed != NULL)
		EXPECT("valid JSON raises no unforeseen error", sqlstate == 0);

	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}

void
subject_fail(const char *property)
{
	(void) fprintf(stderr, "not ok: %s\nlast error: %s\ninput: %s\n", property,
				   shim_error_message(), string_of(bytes_of(trial.input)));
	abort();
}

void
subject_count(Tally *tally)
{
	if (tally->count++ == 0)
	{
		tally->next = tallies;
		tallies = tally;
	}
}

/* Parses what the code under test has written. */
Json *
subject_result(const text *result)
{
	Json *parsed = json_read(result);

	EXPECT("an edited document is valid JSON", parsed != NULL);
	return parsed;
}

void
subject_report(void)
{
	for (const Tally *tally = tallies; tally != NULL; tally = tally->next)
		(void) printf("%12lld  %s\n", (long long) tally->count, tally->name);
	(void) printf("%12lld  inputs were canceled\n", (long long) canceled);
	(void) fflush(stdout);
}

/* Runs a job that may refuse its input. */
void
subject_attempt(void (*job)(void *arg), void *arg)
{
	int sqlstate = shim_attempt(job, arg);
	const char *message = shim_error_message();

	if (sqlstate == ERRCODE_QUERY_CANCELED)
		PG_RE_THROW();
	if (sqlstate != 0)
		EXPECT("a refusal has a message and one of the documented SQLSTATEs",
			   message[0] != '\0' && (sqlstate == ERRCODE_INVALID_PARAMETER_VALUE ||
									  sqlstate == ERRCODE_FEATURE_NOT_SUPPORTED ||
									  sqlstate == ERRCODE_PROGRAM_LIMIT_EXCEEDED));
}
