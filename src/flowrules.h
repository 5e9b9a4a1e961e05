/*
 * flowrules.h
 *		How SQL calls into the library, the server settings, and what every file uses.
 */
#ifndef FLOWRULES_H
#define FLOWRULES_H

#include "fmgr.h"
#include "nodes/pg_list.h"
#include "utils/memutils.h"

/*
 * Opens the definition of a function that SQL calls.  Its symbol ends in the release, because a
 * connection keeps its library for life: one whose library does not match the extension's
 * tables then finds no function to call.
 */
#define ENTRY_POINT(name) \
	extern PGDLLEXPORT Datum flowrules_##name##_0_3(PG_FUNCTION_ARGS); \
	PG_FUNCTION_INFO_V1(flowrules_##name##_0_3); \
	Datum flowrules_##name##_0_3(PG_FUNCTION_ARGS)

/* PostgreSQL 17's loop over a list of pointers, for the versions before it. */
#if PG_VERSION_NUM < 170000
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and a name */
#define foreach_ptr(type, item, list) \
	for (type *item = NULL, *item##__once = (type *) 1; item##__once; item##__once = NULL) \
		for (ForEachState item##__state = {(list), 0}; \
			 item##__state.i < list_length(item##__state.l) && \
			 (item = (type *) list_nth(item##__state.l, item##__state.i), true); \
			 item##__state.i++)
/* NOLINTEND(bugprone-macro-parentheses) */
#endif

static inline void *
first_or_null(const List *list)
{
	return list ? linitial(list) : NULL;
}

/* A new struct with these initializers. */
#define palloc_copy(type, ...) \
	((type *) memcpy(palloc(sizeof(type)), &(type){__VA_ARGS__}, sizeof(type)))

static inline bool
has_prefix(const char *string, const char *prefix)
{
	return strncmp(string, prefix, strlen(prefix)) == 0;
}

/* The place of a stored name among the names of an enum's values. */
static inline int
index_of_name(const char *name, const char *const *names, int count)
{
	for (int i = 0; i < count; i++)
	{
		if (strcmp(name, names[i]) == 0)
			return i;
	}
	elog(ERROR, "unrecognized value \"%s\" in a table of flowrules", name);
}

/*
 * Memory for one turn of a loop over specs, any of which may be large.  Switches to a new
 * context, and returns the one before for scratch_end().
 */
static inline MemoryContext
scratch_begin(void)
{
	return MemoryContextSwitchTo(AllocSetContextCreate(
		CurrentMemoryContext, "flowrules scratch", ALLOCSET_DEFAULT_SIZES));
}

static inline void
scratch_end(MemoryContext outer)
{
	MemoryContextDelete(MemoryContextSwitchTo(outer));
}

/* A strict function would answer a null with silence, which reads as "nothing to do". */
static inline Datum
required_argument(FunctionCallInfo fcinfo, int number, const char *name)
{
	if (PG_ARGISNULL(number))
		ereport(ERROR,
				(errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED), errmsg("%s must not be null", name)));
	return PG_GETARG_DATUM(number);
}

#define required_text(fcinfo, number, name) \
	TextDatumGetCString(required_argument(fcinfo, number, name))

extern char *flowrules_system_user;
extern char *flowrules_event_retention;

#endif
