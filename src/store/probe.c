/*
 * probe.c
 *		Asking whether one of flowrules' tables has a row, without running a query.
 *
 * Every commit of the host asks a few such questions, and nearly always the answer is no.  A
 * query for each would add a tenth to a small commit.  Probes see the latest rows.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/table.h"
#include "catalog/index.h"
#include "catalog/namespace.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "store/probe.h"

static Oid
find_relation(const char *name)
{
	Oid relation = get_relname_relid(name, get_namespace_oid("flowrules", false));

	if (!OidIsValid(relation))
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_TABLE),
						errmsg("relation \"flowrules.%s\" does not exist", name)));
	return relation;
}

/* Looks for a value in the index's first column or, without an index, for any row. */
static bool
probe(Oid table_id, Oid index_id, RegProcedure equals, Datum value)
{
	Relation table = table_open(table_id, AccessShareLock);
	Snapshot snapshot = RegisterSnapshot(GetLatestSnapshot());
	bool has_index = OidIsValid(index_id);
	ScanKeyData key;
	SysScanDesc scan;
	bool found;

	if (has_index)
	{
		Relation index = index_open(index_id, AccessShareLock);

		ScanKeyEntryInitialize(&key, 0, index->rd_index->indkey.values[0],
							   BTEqualStrategyNumber, InvalidOid, index->rd_indcollation[0],
							   equals, value);
		index_close(index, NoLock);
	}

	scan = systable_beginscan(table, index_id, has_index, snapshot, has_index ? 1 : 0, &key);
	found = HeapTupleIsValid(systable_getnext(scan));
	systable_endscan(scan);

	UnregisterSnapshot(snapshot);
	table_close(table, NoLock);
	return found;
}

static bool
probe_index(const char *index, RegProcedure equals, Datum value)
{
	Oid index_id = find_relation(index);

	return probe(IndexGetRelation(index_id, false), index_id, equals, value);
}

bool
probe_table(const char *table)
{
	return probe(find_relation(table), InvalidOid, InvalidOid, (Datum) 0);
}

bool
probe_name(const char *index, const char *name)
{
	return probe_index(index, F_TEXTEQ, CStringGetTextDatum(name));
}

bool
probe_id(const char *index, FlowId id)
{
	return probe_index(index, F_MACADDR8_EQ, flow_id_to_datum(id));
}
