/*
 * row.c
 *		Reading a row's columns by name, whether a query or a trigger gave it.
 *
 * Hosts differ in the order of their columns, and a migration may retype one, so a position is
 * never used and a type never assumed.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "port/pg_bswap.h"
#include "utils/array.h"
#include "utils/inet.h"
#include "utils/lsyscache.h"

#include "db/row.h"

/* The number of a column of this type, or of a domain over it; or zero.  ANYOID fits any type. */
static int
find_column(TupleDesc desc, const char *column, Oid type)
{
	for (int i = 0; i < desc->natts; i++)
	{
		const FormData_pg_attribute *attribute = TupleDescAttr(desc, i);
		const char *name = NameStr(attribute->attname);

		/* A commit asks dozens of times, and most names differ at once. */
		if (*name != *column || strcmp(name, column) != 0)
			continue;
		if (type == ANYOID)
			return i + 1;
		if (type == attribute->atttypid || type == getBaseType(attribute->atttypid))
			return i + 1;
	}
	return 0;
}

/* Like find_column(), but raises an error if there is no such column. */
int
column_number(TupleDesc desc, const char *column, Oid type)
{
	int number = find_column(desc, column, type);

	if (number == 0)
		ereport(ERROR,
				(errcode(ERRCODE_UNDEFINED_COLUMN),
				 find_column(desc, column, ANYOID) == 0
					 ? errmsg("flowrules needs column \"%s\", which does not exist", column)
					 : errmsg("flowrules needs column \"%s\" to be of type %s", column,
							  format_type_be(type)),
				 errhint("flowrules.status() lists what the host lacks.")));
	return number;
}

/* Is there such a column, with a value other than NULL?  Never raises. */
bool
row_has_value(const Row *row, const char *column, Oid type)
{
	int number = find_column(row->desc, column, type);

	return number > 0 && !heap_attisnull(row->tuple, number, row->desc);
}

/* A column's value, or zero if it is NULL.  Raises an error unless it has this type. */
Datum
row_datum(const Row *row, const char *column, Oid type)
{
	bool isnull;
	Datum datum =
		heap_getattr(row->tuple, column_number(row->desc, column, type), row->desc, &isnull);

	return isnull ? (Datum) 0 : datum;
}

/* A column of any type in its text form, or NULL. */
char *
row_text(const Row *row, const char *column)
{
	return SPI_getvalue(row->tuple, row->desc, column_number(row->desc, column, ANYOID));
}

/* A boolean column.  False if it is NULL. */
bool
row_bool(const Row *row, const char *column)
{
	return DatumGetBool(row_datum(row, column, BOOLOID));
}

/* A bigint column.  Zero if it is NULL. */
int64
row_int64(const Row *row, const char *column)
{
	Datum datum = row_datum(row, column, INT8OID);

	return datum ? DatumGetInt64(datum) : 0;
}

/* A timestamptz column.  Zero if it is NULL. */
TimestampTz
row_time(const Row *row, const char *column)
{
	Datum datum = row_datum(row, column, TIMESTAMPTZOID);

	return datum ? DatumGetInt64(datum) : 0;
}

/* A flowid column.  Zero if it is NULL. */
FlowId
row_id(const Row *row, const char *column)
{
	Datum datum = row_datum(row, column, MACADDR8OID);

	return datum ? flow_id_from_datum(datum) : 0;
}

/* A json column, still toasted.  stored_json() fetches it. */
StoredJson
row_json(const Row *row, const char *column)
{
	return (StoredJson){row_datum(row, column, JSONOID)};
}

/* The value, or NULL.  Each call fetches it again, into the current memory context. */
const text *
stored_json(StoredJson json)
{
	return json.datum ? DatumGetTextPP(json.datum) : NULL;
}

/* The host's flowid is a domain over macaddr8, whose eight bytes are a big-endian number. */
FlowId
flow_id_from_datum(Datum datum)
{
	uint64 big_endian;

	memcpy(&big_endian, DatumGetMacaddr8P(datum), sizeof(big_endian));
	return pg_ntoh64(big_endian);
}

Datum
flow_id_to_datum(FlowId id)
{
	macaddr8 *address = palloc(sizeof(macaddr8));
	uint64 big_endian = pg_hton64(id);

	memcpy(address, &big_endian, sizeof(big_endian));
	return Macaddr8PGetDatum(address);
}

/* An id as the host prints it, with colons.  NULL for zero. */
char *
flow_id_to_text(FlowId id)
{
	return id ? DatumGetCString(DirectFunctionCall1(macaddr8_out, flow_id_to_datum(id))) : NULL;
}

FlowId
flow_id_from_text(const char *text)
{
	return flow_id_from_datum(DirectFunctionCall1(macaddr8_in, CStringGetDatum(text)));
}

/* The elements of a text[] as C strings, with NULL for a null one. */
List *
texts_from_datum(Datum array)
{
	List *texts = NIL;
	Datum *elements;
	bool *nulls;
	int count;

	deconstruct_array(DatumGetArrayTypeP(array), TEXTOID, -1, false, TYPALIGN_INT, &elements,
					  &nulls, &count);
	for (int i = 0; i < count; i++)
		texts = lappend(texts, nulls[i] ? NULL : TextDatumGetCString(elements[i]));
	return texts;
}

/* A text[] of a list of C strings, in which NULL makes a null element. */
Datum
texts_to_datum(const List *texts)
{
	int count = list_length(texts);
	Datum *elements = palloc(sizeof(Datum) * count);
	bool *nulls = palloc(sizeof(bool) * count);

	for (int i = 0; i < count; i++)
	{
		nulls[i] = list_nth(texts, i) == NULL;
		elements[i] = nulls[i] ? (Datum) 0 : CStringGetTextDatum(list_nth(texts, i));
	}
	return PointerGetDatum(construct_md_array(elements, nulls, 1, &count, &(int){1}, TEXTOID,
											  -1, false, TYPALIGN_INT));
}

/* SHA-256, in hex. */
char *
digest_of(Span span)
{
	text *bytes =
		cstring_to_text_with_len(span.start ? span.start : "", (int) span_length(span));
	Datum hash = DirectFunctionCall1(sha256_bytea, PointerGetDatum(bytes));

	pfree(bytes);
	return TextDatumGetCString(
		DirectFunctionCall2(binary_encode, hash, CStringGetTextDatum("hex")));
}
