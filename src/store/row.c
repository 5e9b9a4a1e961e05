/*
 * row.c
 *		Reading a row's columns by name, whether a query or a trigger gave it.
 *
 * Hosts differ in the order of their columns, and have dropped ones, so a position is never
 * used.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "port/pg_bswap.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/inet.h"
#include "utils/lsyscache.h"

#include "store/row.h"

/* Zero if there is none.  A commit asks dozens of times, and most names differ at once. */
static int
find_column(const Row *row, const char *column)
{
	for (int i = 0; i < row->desc->natts; i++)
	{
		const char *name = NameStr(TupleDescAttr(row->desc, i)->attname);

		if (*name == *column && strcmp(name, column) == 0)
			return i + 1;
	}
	return 0;
}

static int
column_number(const Row *row, const char *column)
{
	int number = find_column(row, column);

	if (number <= 0)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_COLUMN),
						errmsg("flowrules needs column \"%s\", which does not exist", column),
						errhint("flowrules.status() lists what the host lacks.")));
	return number;
}

/* Is there such a column, with a value other than NULL? */
bool
row_has_value(const Row *row, const char *column)
{
	int number = find_column(row, column);
	bool isnull = true;

	if (number > 0)
		(void) SPI_getbinval(row->tuple, row->desc, number, &isnull);
	return !isnull;
}

Oid
row_base_type(const Row *row, const char *column)
{
	return getBaseType(SPI_gettypeid(row->desc, column_number(row, column)));
}

/* Zero if NULL. */
Datum
row_datum(const Row *row, const char *column)
{
	bool isnull;
	Datum datum = SPI_getbinval(row->tuple, row->desc, column_number(row, column), &isnull);

	return isnull ? (Datum) 0 : datum;
}

/* A column of any type in its text form, or NULL. */
char *
row_text(const Row *row, const char *column)
{
	return SPI_getvalue(row->tuple, row->desc, column_number(row, column));
}

bool
row_bool(const Row *row, const char *column)
{
	return DatumGetBool(row_datum(row, column));
}

/* For bigint and timestamptz.  Zero if NULL. */
int64
row_int64(const Row *row, const char *column)
{
	return row_has_value(row, column) ? DatumGetInt64(row_datum(row, column)) : 0;
}

FlowId
row_id(const Row *row, const char *column)
{
	Datum datum = row_datum(row, column);

	return datum ? flow_id_from_datum(datum) : 0;
}

StoredJson
row_json(const Row *row, const char *column)
{
	return (StoredJson){row_datum(row, column), NULL};
}

/* One column of each row. */
List *
rows_texts(const List *rows, const char *column)
{
	List *texts = NIL;
	const ListCell *cell;

	foreach(cell, rows)
		texts = lappend(texts, row_text(lfirst(cell), column));
	return texts;
}

/* The value, or NULL.  It lives in the memory context that is current at the first call. */
const text *
stored_json(StoredJson *json)
{
	if (json->detoasted == NULL && json->datum)
		json->detoasted = DatumGetTextPP(json->datum);
	return json->detoasted;
}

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

char *
flow_id_to_text(FlowId id)
{
	return DatumGetCString(DirectFunctionCall1(macaddr8_out, flow_id_to_datum(id)));
}

/* The elements of a text[] as C strings, with NULL for a null one. */
List *
texts_from_datum(Datum array)
{
	List *texts = NIL;
	Datum *elements;
	bool *nulls;
	int count;

	if (!array)
		return NIL;

	deconstruct_array(DatumGetArrayTypeP(array), TEXTOID, -1, false, TYPALIGN_INT, &elements,
					  &nulls, &count);
	for (int i = 0; i < count; i++)
		texts = lappend(texts, nulls[i] ? NULL : TextDatumGetCString(elements[i]));
	return texts;
}

Datum
texts_to_datum(const List *texts)
{
	Datum *elements = palloc(sizeof(Datum) * list_length(texts));
	const ListCell *cell;

	foreach(cell, texts)
		elements[foreach_current_index(cell)] = CStringGetTextDatum(lfirst(cell));
	return PointerGetDatum(
		construct_array(elements, list_length(texts), TEXTOID, -1, false, TYPALIGN_INT));
}
