/*
 * work.c
 *		The allowance of work for one prediction, and the tables that save repeating it.
 *
 * A short schema can describe an exponentially large shape.  Everything that may be repeated is
 * therefore paid for here, which is also where a cancel is noticed.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "fields/work.h"

#define INITIAL_TABLE_SIZE 16

typedef struct TableEntry
{
	const void *key;
	void *value;
} TableEntry;

/*
 * Runs a job with a fresh allowance, in a memory context of its own.  That goes at once even
 * on an error, since the caller may catch it and carry on with the next collection.
 */
void
work_run(void (*job)(Work *work, void *arg), void *arg)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "flowrules schema", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);

	PG_TRY();
	{
		Work work = {0};

		job(&work, arg);
	}
	PG_FINALLY();
	{
		MemoryContextSwitchTo(caller);
		MemoryContextDelete(scratch);
	}
	PG_END_TRY();
}

void
work_spend(Work *work, int64 steps)
{
	CHECK_FOR_INTERRUPTS();
	work->steps += steps;
	if (work->steps > WORK_MAX_STEPS)
		ereport(ERROR,
				(errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				 errmsg("schema takes more than %d steps to expand", WORK_MAX_STEPS),
				 errhint("Look for definitions that each refer to the next more than once.")));
}

/* Pays for comparing, hashing or copying a string. */
void
work_spend_on_text(Work *work, const char *text)
{
	work_spend(work, 1 + (int64) (strlen(text) / WORK_BYTES_PER_STEP));
}

/* Zeroed memory, paid for. */
void *
work_alloc(Work *work, size_t size)
{
	work_spend(work, 1 + (int64) (size / WORK_BYTES_PER_STEP));
	return palloc0(size);
}

static uint32
hash_text(const void *key, Size size)
{
	const char *text = *(const char *const *) key;

	return hash_bytes((const unsigned char *) text, (int) strlen(text));
}

static int
compare_texts(const void *a, const void *b, Size size)
{
	return strcmp(*(const char *const *) a, *(const char *const *) b);
}

static HTAB *
create_table(int flags)
{
	HASHCTL control = {.keysize = sizeof(void *),
					   .entrysize = sizeof(TableEntry),
					   .hash = hash_text,
					   .match = compare_texts,
					   .hcxt = CurrentMemoryContext};

	return hash_create("flowrules schema table", INITIAL_TABLE_SIZE, &control,
					   HASH_ELEM | HASH_CONTEXT | flags);
}

/* A table whose keys are C strings, which it does not copy. */
HTAB *
table_by_text(void)
{
	return create_table(HASH_FUNCTION | HASH_COMPARE);
}

HTAB *
table_by_address(void)
{
	return create_table(HASH_BLOBS);
}

/* Where the table keeps its value for a key: NULL at first, and never moved. */
void **
table_slot(HTAB *table, const void *key)
{
	bool found;
	TableEntry *entry = hash_search(table, &key, HASH_ENTER, &found);

	if (!found)
		entry->value = NULL;
	return &entry->value;
}
