/*
 * row.h
 *		Reading a row's columns by name, whether a query or a trigger gave it.
 */
#ifndef FLOWRULES_ROW_H
#define FLOWRULES_ROW_H

#include "catalog/pg_type.h"
#include "datatype/timestamp.h"
#include "executor/spi.h"
#include "utils/builtins.h"

#include "model/task.h"

/* A value of the host's type flowid.  Ids rise with time; zero stands for NULL. */
typedef uint64 FlowId;

typedef struct Row
{
	HeapTuple tuple;
	TupleDesc desc;
} Row;

/* A json column that is not fetched or decompressed until it is needed. */
typedef struct StoredJson
{
	Datum datum; /* zero if NULL */
} StoredJson;

extern int column_number(TupleDesc desc, const char *column, Oid type);
extern bool row_has_value(const Row *row, const char *column, Oid type);
extern Datum row_datum(const Row *row, const char *column, Oid type);
extern char *row_text(const Row *row, const char *column);
extern bool row_bool(const Row *row, const char *column);
extern int64 row_int64(const Row *row, const char *column);
extern TimestampTz row_time(const Row *row, const char *column);
extern FlowId row_id(const Row *row, const char *column);
extern StoredJson row_json(const Row *row, const char *column);

extern const text *stored_json(StoredJson json);
extern FlowId flow_id_from_datum(Datum datum);
extern Datum flow_id_to_datum(FlowId id);
extern char *flow_id_to_text(FlowId id);
extern FlowId flow_id_from_text(const char *text);
extern List *texts_from_datum(Datum array);
extern Datum texts_to_datum(const List *texts);
extern char *digest_of(Span span);

static inline TaskModel *
stored_materialization(StoredJson spec)
{
	return task_read(TASK_MATERIALIZATION, stored_json(spec));
}

#endif
