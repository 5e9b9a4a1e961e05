/*
 * fuzz.c
 *		Checks the properties of the subject that FUZZ_SUBJECT names on inputs from libFuzzer.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "subject.h"

/* About a millisecond of work.  Inputs that ask for more test the cleanup after a cancel. */
#define PATIENCE 3000

extern int LLVMFuzzerInitialize(int *argc, char ***argv);
extern int LLVMFuzzerTestOneInput(const char *data, size_t size);
extern size_t LLVMFuzzerCustomMutator(char *data, size_t size, size_t room, unsigned int seed);
extern size_t LLVMFuzzerMutate(char *data, size_t size, size_t room);

static const Subject *subject;

int
LLVMFuzzerInitialize(int *argc, char ***argv) /* NOLINT(readability-non-const-parameter) */
{
	subject = subject_named(getenv("FUZZ_SUBJECT"));
	return atexit(subject_report);
}

int
LLVMFuzzerTestOneInput(const char *data, size_t size)
{
	subject_check(subject, (Span){data, data + size}, PATIENCE);
	return 0;
}

/* Puts another of the document's values, or a new one, in the place of one. */
static char *
graft(const text *document)
{
	Json *parsed = json_read(document);
	List *values;
	Span place;

	if (parsed == NULL)
		return NULL;

	values = json_descendants(NIL, parsed);
	place = ((Json *) chance_member(values))->bytes;
	return psprintf("%s%s%s", string_of((Span){bytes_of(document).start, place.start}),
					one_in(2) ? string_of(((Json *) chance_member(values))->bytes)
							  : grammar_produce(one_in(2) ? "scalar" : "schema"),
					string_of((Span){place.end, bytes_of(document).end}));
}

/* Most changes of bytes break the syntax, so some changes are made to values instead. */
size_t
LLVMFuzzerCustomMutator(char *data, size_t size, size_t room, unsigned int seed)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "mutation", ALLOCSET_DEFAULT_SIZES);
	MemoryContext top = MemoryContextSwitchTo(scratch);
	const char *grafted;

	chance_seed(seed);
	grafted = one_in(8) ? graft(text_of((Span){data, data + size})) : NULL;
	if (grafted != NULL && strlen(grafted) < room)
		size = strlcpy(data, grafted, room);
	else
		size = LLVMFuzzerMutate(data, size, room);

	MemoryContextSwitchTo(top);
	MemoryContextDelete(scratch);
	return size;
}
