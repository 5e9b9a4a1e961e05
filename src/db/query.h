/*
 * query.h
 *		Running a statement as the right role.
 *
 * In this folder, a function named host_... works on Flow's tables, and one named state_... on
 * those of flowrules.
 */
#ifndef FLOWRULES_QUERY_H
#define FLOWRULES_QUERY_H

#include "catalog/pg_class.h"

#include "db/row.h"
#include "db/subxact.h"

typedef enum StatementFlags
{
	/* Runs as the owner of flowrules' own tables. */
	ON_STATE = 0,

	/* Runs as the owner of live_specs. */
	ON_HOST = 1 << 0,

	/*
	 * Calls the host's functions or fires its triggers, which expect public on the search path.
	 * Such a query casts domains to their base type, so that pg_catalog's operators match
	 * exactly.
	 */
	RUNS_HOST_CODE = ON_HOST | 1 << 1,

	/* Sees what others have committed by now, even under REPEATABLE READ. */
	SEES_LATEST = 1 << 2,

	/*
	 * Is planned for each call.  Our tables are nearly empty until one commit fills them, so a
	 * plan that was kept would scan them whole for each task.  The same goes for the host's edges
	 * if most of them lead to one task, and for its specs if there were few at first.
	 */
	REPLANNED = 1 << 3,

	/*
	 * Queues our deferred trigger, which a restricted operation must not.  Only for the agent's own
	 * commit, in which the same triggers of the host have just run with the agent's rights.
	 */
	QUEUES_SETTLE = 1 << 4
} StatementFlags;

typedef struct Statement
{
	int flags;
	const char *sql;
	SPIPlanPtr plan;
} Statement;

/* Declares a statement that is prepared on first use. */
#define STATEMENT(name, flags, sql) static Statement name = {flags, sql, NULL}

typedef struct Arg
{
	Datum value;
	Oid type;
	bool isnull;
} Arg;

/* A NULL pointer, or a zero id, time or datum, makes a null argument. */
extern Arg arg_text(const char *value);
extern Arg arg_json(const text *value);
extern Arg arg_id(FlowId value);
extern Arg arg_time(TimestampTz value);
extern Arg arg_datum(Oid type, Datum value);
extern Arg arg_span(Span value); /* as text */
extern Arg arg_bool(bool value);
extern Arg arg_int64(int64 value);
extern Arg arg_texts(const List *values);

/* The last two parameters of the functions below. */
#define ARGS(...) ((const Arg[]){__VA_ARGS__}), lengthof(((const Arg[]){__VA_ARGS__}))
#define NO_ARGS NULL, 0

extern FormData_pg_class find_table(const char *schema, const char *table);
extern bool host_has_column(const char *table, const char *column);
extern List *query_rows(Statement *query, const Arg *args, int nargs);
extern Row *query_row(Statement *query, const Arg *args, int nargs);
extern List *query_texts(Statement *query, const Arg *args, int nargs);
extern uint64 query_run(Statement *query, const Arg *args, int nargs);

#endif
