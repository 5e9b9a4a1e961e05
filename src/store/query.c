/*
 * query.c
 *		Running a query with a kept plan, as the right role and with a fixed search path.
 *
 * Triggers fire as whoever wrote the row, often an end user under row-level security.  Neither
 * that role nor its search path may affect a query, and the host's own code must never run as
 * the superuser who installed flowrules.  On an error, the abort restores role and path.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "store/query.h"

#define MAX_ARGS 16

Arg
arg_datum(Oid type, Datum value)
{
	return (Arg){value, type, value == (Datum) 0};
}

Arg
arg_text(const char *value)
{
	return arg_datum(TEXTOID, value ? CStringGetTextDatum(value) : (Datum) 0);
}

Arg
arg_json(const text *value)
{
	return arg_datum(JSONOID, PointerGetDatum(value));
}

/* For text that is known to be JSON, because it was copied from a json value. */
Arg
arg_json_text(const char *value)
{
	return arg_json(value ? cstring_to_text(value) : NULL);
}

Arg
arg_id(FlowId value)
{
	return arg_datum(MACADDR8OID, value ? flow_id_to_datum(value) : (Datum) 0);
}

Arg
arg_bool(bool value)
{
	return (Arg){BoolGetDatum(value), BOOLOID, false};
}

Arg
arg_int64(int64 value)
{
	return (Arg){Int64GetDatum(value), INT8OID, false};
}

Arg
arg_texts(const List *values)
{
	return arg_datum(TEXTARRAYOID, texts_to_datum(values));
}

/* Looked up each time, because an oid does not survive a restore, nor an owner ALTER TABLE. */
static Oid
table_owner(const char *schema, const char *table)
{
	HeapTuple tuple = SearchSysCache2(RELNAMENSP, CStringGetDatum(table),
									  ObjectIdGetDatum(get_namespace_oid(schema, true)));
	Oid owner;

	if (!HeapTupleIsValid(tuple))
		ereport(ERROR,
				(errcode(ERRCODE_UNDEFINED_TABLE),
				 errmsg("flowrules needs table %s.%s, which does not exist", schema, table)));
	owner = ((Form_pg_class) GETSTRUCT(tuple))->relowner;
	ReleaseSysCache(tuple);
	return owner;
}

static void
keep_plan(Statement *query, const Arg *args, int nargs)
{
	Oid types[MAX_ARGS];
	SPIPlanPtr plan;

	for (int i = 0; i < nargs; i++)
		types[i] = args[i].type;

	/* A custom plan would copy each spec that is passed as an argument. */
	plan = SPI_prepare_cursor(query->sql, nargs, types, CURSOR_OPT_GENERIC_PLAN);
	if (plan == NULL || SPI_keepplan(plan) != 0)
		elog(ERROR, "could not prepare \"%s\": %s", query->sql,
			 SPI_result_code_string(SPI_result));
	query->plan = plan;
}

static void
execute_plan(const Statement *query, const Arg *args, int nargs)
{
	Datum values[MAX_ARGS];
	char nulls[MAX_ARGS];
	int result;

	for (int i = 0; i < nargs; i++)
	{
		values[i] = args[i].value;
		nulls[i] = args[i].isnull ? 'n' : ' ';
	}

	result =
		SPI_execute_snapshot(query->plan, values, nulls,
							 query->flags & SEES_LATEST ? GetLatestSnapshot() : InvalidSnapshot,
							 InvalidSnapshot, false, true, 0);
	if (result < 0)
		elog(ERROR, "could not run \"%s\": %s", query->sql, SPI_result_code_string(result));
}

/* Copies the result out of SPI's memory.  Toasted values stay where they are. */
static List *
copy_rows(MemoryContext into)
{
	MemoryContext spi_context = MemoryContextSwitchTo(into);
	TupleDesc desc = SPI_processed > 0 ? CreateTupleDescCopy(SPI_tuptable->tupdesc) : NULL;
	List *rows = NIL;

	for (uint64 i = 0; i < SPI_processed; i++)
	{
		Row *row = palloc(sizeof(Row));

		*row = (Row){heap_copytuple(SPI_tuptable->vals[i]), desc};
		rows = lappend(rows, row);
	}
	MemoryContextSwitchTo(spi_context);
	return rows;
}

/* Lasts until the caller leaves its nest level. */
static void
set_for_query(const char *name, const char *value)
{
	(void) set_config_option(name, value, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0,
							 false);
}

/*
 * The ledger is nearly empty until one commit fills it, so a plan that suited its statistics
 * would scan it once for each entry.  A scan that cannot be avoided then seems so costly that
 * it would be compiled.
 */
static void
insist_on_indexes(void)
{
	set_for_query("enable_seqscan", "off");
	set_for_query("jit", "off");
}

static uint64
run(Statement *query, const Arg *args, int nargs, List **rows)
{
	bool runs_host_code = (query->flags & RUNS_HOST_CODE) == RUNS_HOST_CODE;
	Oid owner = query->flags & ON_HOST ? table_owner("public", "live_specs")
									   : table_owner("flowrules", "_holds");
	MemoryContext caller_context = CurrentMemoryContext;
	Oid caller;
	int security;
	int nest_level;
	uint64 processed;

	Assert(nargs <= MAX_ARGS);
	GetUserIdAndSecContext(&caller, &security);
	SetUserIdAndSecContext(owner,
						   security | SECURITY_LOCAL_USERID_CHANGE | SECURITY_NOFORCE_RLS);
	nest_level = NewGUCNestLevel();
	set_for_query("search_path",
				  runs_host_code ? "pg_catalog, public, pg_temp" : "pg_catalog, pg_temp");
	if (!(query->flags & ON_HOST))
		insist_on_indexes();

	if (SPI_connect() != SPI_OK_CONNECT)
		elog(ERROR, "SPI_connect failed");
	if (query->plan == NULL)
		keep_plan(query, args, nargs);
	execute_plan(query, args, nargs);
	processed = SPI_processed;
	if (rows != NULL)
		*rows = copy_rows(caller_context);
	SPI_finish();

	AtEOXact_GUC(true, nest_level);
	SetUserIdAndSecContext(caller, security);
	return processed;
}

List *
query_rows(Statement *query, const Arg *args, int nargs)
{
	List *rows;

	run(query, args, nargs, &rows);
	return rows;
}

/* The first row, or NULL. */
Row *
query_row(Statement *query, const Arg *args, int nargs)
{
	List *rows = query_rows(query, args, nargs);

	return rows ? linitial(rows) : NULL;
}

/* Returns how many rows the query found or changed. */
uint64
query_run(Statement *query, const Arg *args, int nargs)
{
	return run(query, args, nargs, NULL);
}
