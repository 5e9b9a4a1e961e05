/*
 * work.h
 *		The allowance of work for one prediction, and the tables that save repeating it.
 */
#ifndef FLOWRULES_MODEL_SCHEMA_WORK_H
#define FLOWRULES_MODEL_SCHEMA_WORK_H

#include "utils/hsearch.h"

/* A step is about one small allocation, so this bounds memory as well as time. */
#define WORK_MAX_STEPS 4000000
#define WORK_BYTES_PER_STEP 48

typedef struct Work
{
	int64 steps;
	HTAB *patterns;		  /* compiled patterns, by their text */
	HTAB *pattern_places; /* where the model has each; NULL once the model is gone */
	const struct Shape **plain_shapes; /* those that are only types, by their types */
} Work;

extern void work_run(void (*job)(Work *work, void *arg), void *arg);
extern void work_spend(Work *work, int64 steps);
extern void work_spend_on_text(Work *work, const char *text);
extern void *work_alloc(Work *work, size_t size);

extern HTAB *table_by_text(void);
extern HTAB *table_by_address(void);
extern void **table_slot(HTAB *table, const void *key);

#endif
