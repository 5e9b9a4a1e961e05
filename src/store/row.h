/*
 * row.h
 *		Reading a row's columns by name, whether a query or a trigger gave it.
 */
#ifndef FLOWRULES_STORE_ROW_H
#define FLOWRULES_STORE_ROW_H

#include "access/htup.h"
#include "access/tupdesc.h"
#include "nodes/pg_list.h"

/* A value of the host's flowid.  Ids rise with time; zero stands for NULL. */
typedef uint64 FlowId;

/* What set a rule off.  Any of the ids may be zero. */
typedef struct Cause
{
	FlowId pub_id;
	FlowId publication_id;
	FlowId draft_id;
} Cause;

typedef struct Row
{
	HeapTuple tuple;
	TupleDesc desc;
} Row;

/* A json column that is not fetched or decompressed until it is needed. */
typedef struct StoredJson
{
	Datum datum; /* zero if NULL */
	const text *detoasted;
} StoredJson;

extern bool row_has_value(const Row *row, const char *column);
extern Oid row_base_type(const Row *row, const char *column);
extern Datum row_datum(const Row *row, const char *column);
extern char *row_text(const Row *row, const char *column);
extern bool row_bool(const Row *row, const char *column);
extern int64 row_int64(const Row *row, const char *column);
extern FlowId row_id(const Row *row, const char *column);
extern StoredJson row_json(const Row *row, const char *column);
extern List *rows_texts(const List *rows, const char *column);

extern const text *stored_json(StoredJson *json);
extern FlowId flow_id_from_datum(Datum datum);
extern Datum flow_id_to_datum(FlowId id);
extern char *flow_id_to_text(FlowId id);
extern List *texts_from_datum(Datum array);
extern Datum texts_to_datum(const List *texts);

#endif
