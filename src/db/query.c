/*
 * query.c
 *		Running a statement as the right role.
 *
 * Triggers fire as whoever wrote the row, often an end user under row-level security.  Neither
 * that role nor its search path may affect a query, and the host's own code must never run as
 * the superuser who installed flowrules.  So it runs as its owner, in a security-restricted
 * operation, as VACUUM runs index expressions: it can leave no held cursor, temporary object or
 * deferred trigger for the caller to run, and its settings are taken back.  On an error, the abort
 * restores role and path.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/namespace.h"
#include "miscadmin.h"
#include "utils/guc.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "db/query.h"

#define MAX_ARGS 20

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
arg_span(Span value)
{
	return arg_text(span_to_cstring(value));
}

Arg
arg_time(TimestampTz value)
{
	return (Arg){Int64GetDatum(value), TIMESTAMPTZOID, value == 0};
}

Arg
arg_texts(const List *values)
{
	return arg_datum(TEXTARRAYOID, texts_to_datum(values));
}

/*
 * A table's row of pg_class, or an error.  It is looked up each time, because a restore changes
 * its oid, and ALTER TABLE can change its owner.
 */
FormData_pg_class
find_table(const char *schema, const char *table)
{
	HeapTuple tuple = SearchSysCache2(RELNAMENSP, CStringGetDatum(table),
									  ObjectIdGetDatum(get_namespace_oid(schema, true)));
	FormData_pg_class found;

	if (!HeapTupleIsValid(tuple))
		ereport(ERROR,
				(errcode(ERRCODE_UNDEFINED_TABLE),
				 errmsg("flowrules needs table %s.%s, which does not exist", schema, table)));
	found = *(Form_pg_class) GETSTRUCT(tuple);
	ReleaseSysCache(tuple);
	return found;
}

/* Has a table in schema public this column?  Some are only on newer hosts. */
bool
host_has_column(const char *table, const char *column)
{
	return SearchSysCacheExistsAttName(find_table("public", table).oid, column);
}

/* Prepares a statement, and keeps it for the life of the connection. */
static void
prepare(Statement *query, Oid *types, int nargs)
{
	/* A custom plan copies its arguments, so none is made for a statement that takes a spec. */
	SPIPlanPtr plan = SPI_prepare_cursor(query->sql, nargs, types,
										 query->flags & REPLANNED ? CURSOR_OPT_CUSTOM_PLAN
																  : CURSOR_OPT_GENERIC_PLAN);

	if (plan == NULL || SPI_keepplan(plan) != 0)
		elog(ERROR, "could not prepare \"%s\": %s", query->sql,
			 SPI_result_code_string(SPI_result));
	query->plan = plan;
}

/* Copies the result out of SPI's memory.  Toasted values stay where they are. */
static List *
copy_rows(MemoryContext into)
{
	MemoryContext spi_context = MemoryContextSwitchTo(into);
	TupleDesc desc = SPI_processed > 0 ? CreateTupleDescCopy(SPI_tuptable->tupdesc) : NULL;
	List *rows = NIL;

	for (uint64 i = 0; i < SPI_processed; i++)
		rows = lappend(rows, palloc_copy(Row, heap_copytuple(SPI_tuptable->vals[i]), desc));
	MemoryContextSwitchTo(spi_context);
	return rows;
}

/* The flags for SetUserIdAndSecContext() under which a statement runs. */
static int
security_for(const Statement *query)
{
	int security = SECURITY_LOCAL_USERID_CHANGE | SECURITY_NOFORCE_RLS;

	if (query->flags & ON_HOST && !(query->flags & QUEUES_SETTLE))
		security |= SECURITY_RESTRICTED_OPERATION;
	return security;
}

/*
 * Runs a statement with the role, the search path and the snapshot that its flags ask for.
 * Returns how many rows it processed, and sets *rows to a copy of them unless that is NULL.
 */
static uint64
run(Statement *query, const Arg *args, int nargs, List **rows)
{
	bool runs_host_code = (query->flags & RUNS_HOST_CODE) == RUNS_HOST_CODE;
	Oid owner = query->flags & ON_HOST ? find_table("public", "live_specs").relowner
									   : find_table("flowrules", "_holds").relowner;
	MemoryContext caller_context = CurrentMemoryContext;
	Oid caller;
	int security;
	int nest_level;
	int result;
	uint64 processed;
	Oid types[MAX_ARGS];
	Datum values[MAX_ARGS];
	char nulls[MAX_ARGS];

	Assert(nargs <= MAX_ARGS);
	for (int i = 0; i < nargs; i++)
	{
		types[i] = args[i].type;
		values[i] = args[i].value;
		nulls[i] = args[i].isnull ? 'n' : ' ';
	}

	GetUserIdAndSecContext(&caller, &security);
	SetUserIdAndSecContext(owner, security | security_for(query));
	nest_level = NewGUCNestLevel();
	(void) set_config_option(
		"search_path", runs_host_code ? "pg_catalog, public, pg_temp" : "pg_catalog, pg_temp",
		PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);

	SPI_connect();
	if (query->plan == NULL)
		prepare(query, types, nargs);
	result =
		SPI_execute_snapshot(query->plan, values, nulls,
							 query->flags & SEES_LATEST ? GetLatestSnapshot() : InvalidSnapshot,
							 InvalidSnapshot, false, true, 0);
	if (result < 0)
		elog(ERROR, "could not run \"%s\": %s", query->sql, SPI_result_code_string(result));
	processed = SPI_processed;
	if (rows != NULL)
		*rows = copy_rows(caller_context);
	SPI_finish();

	AtEOXact_GUC(false, nest_level);
	SetUserIdAndSecContext(caller, security);
	return processed;
}

/* The whole result, as a list of Row in the current memory context. */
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
	return first_or_null(query_rows(query, args, nargs));
}

/* The first column of each row, in its text form. */
List *
query_texts(Statement *query, const Arg *args, int nargs)
{
	List *texts = NIL;

	foreach_ptr(const Row, row, query_rows(query, args, nargs))
		texts = lappend(texts, SPI_getvalue(row->tuple, row->desc, 1));
	return texts;
}

/* Returns how many rows the query found or changed. */
uint64
query_run(Statement *query, const Arg *args, int nargs)
{
	return run(query, args, nargs, NULL);
}
