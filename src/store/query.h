/*
 * query.h
 *		Running a query with a kept plan, as the right role and with a fixed search path.
 */
#ifndef FLOWRULES_STORE_QUERY_H
#define FLOWRULES_STORE_QUERY_H

#include "executor/spi.h"

#include "store/row.h"

typedef enum StatementFlags
{
	/* Runs as the owner of flowrules' own tables. */
	ON_LEDGER = 0,

	/* Runs as the owner of live_specs. */
	ON_HOST = 1 << 0,

	/*
	 * Calls the host's functions or fires its triggers, which expect public on the search path.
	 * Such a query casts domains to their base type, so that pg_catalog's operators match
	 * exactly.
	 */
	RUNS_HOST_CODE = ON_HOST | 1 << 1,

	/* Sees what others have committed by now, even under REPEATABLE READ. */
	SEES_LATEST = 1 << 2
} StatementFlags;

typedef struct Statement
{
	int flags;
	const char *sql;
	SPIPlanPtr plan;
} Statement;

/* Declares a statement whose plan is made on first use, and kept. */
#define STATEMENT(name, flags, sql) static Statement name = {flags, sql, NULL}

typedef struct Arg
{
	Datum value;
	Oid type;
	bool isnull;
} Arg;

/* A NULL pointer, a zero id or a zero datum makes a null argument. */
extern Arg arg_text(const char *value);
extern Arg arg_json(const text *value);
extern Arg arg_json_text(const char *value);
extern Arg arg_id(FlowId value);
extern Arg arg_datum(Oid type, Datum value);
extern Arg arg_bool(bool value);
extern Arg arg_int64(int64 value);
extern Arg arg_texts(const List *values);

/* The last two parameters of the functions below. */
#define ARGS(...) ((const Arg[]){__VA_ARGS__}), lengthof(((const Arg[]){__VA_ARGS__}))
#define NO_ARGS NULL, 0

extern List *query_rows(Statement *query, const Arg *args, int nargs);
extern Row *query_row(Statement *query, const Arg *args, int nargs);
extern uint64 query_run(Statement *query, const Arg *args, int nargs);

#endif
