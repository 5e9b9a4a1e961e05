/*
 * probe.c
 *		What every commit asks, answered straight from an index.
 *
 * Every commit and every submission of the host asks whether flowrules has a record of a name or
 * a draft, and nearly always the answer is no.  As queries, these questions would add a tenth to
 * a small commit.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/index.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "db/probe.h"

#define DRAFT_SPECS_INDEX "draft_specs_draft_id_catalog_name_key"

typedef struct Probe
{
	const char *table;
	const char *index;
	const char *key; /* its first column */
} Probe;

static const Probe probes[] = {
	[OF_PAUSE] = {"_pause", "_pause_pkey", "paused"},
	[OF_SPEC_HOLDS] = {"_holds", "_holds_by_task", "materialization"},
	[OF_SPEC_BEHIND] = {"_behind", "_behind_pkey", "materialization"},
	[OF_COLLECTION_OPEN_HOLDS] = {"_holds", "_holds_by_collection", "collection"},
	[OF_COLLECTION_RESET] = {"_resets", "_resets_pkey", "collection"},
	[OF_DRAFT_LIFTS] = {"_lifts", "_lifts_by_draft", "draft_id"},
	[OF_DRAFT_EDITS] = {"_draft_edits", "_draft_edits_pkey", "draft_id"},
	[OF_DRAFT_SUBMISSIONS] = {"_submissions", "_submissions_pkey", "draft_id"},
	[OF_IMAGE_SHIPPED] = {"_shipped_connectors", "_shipped_connectors_pkey", "image_name"},
	[OF_IMAGE_CHANGED] = {"_connector_changes", "_connector_changes_pkey", "image_name"}};

/* The equality function for a key, which is text, a boolean or a flowid. */
static RegProcedure
equality_for(Oid type)
{
	if (type == TEXTOID)
		return F_TEXTEQ;
	return type == BOOLOID ? F_BOOLEQ : F_MACADDR8_EQ;
}

/* A scan key for "column = value". */
static ScanKeyData
key_for(Relation table, const char *column, Arg value)
{
	TupleDesc desc = RelationGetDescr(table);
	int number = column_number(desc, column, value.type);
	ScanKeyData key;

	Assert(!value.isnull);
	ScanKeyEntryInitialize(&key, 0, (AttrNumber) number, BTEqualStrategyNumber, InvalidOid,
						   TupleDescAttr(desc, number - 1)->attcollation,
						   equality_for(value.type), value.value);
	return key;
}

/*
 * A copy of the first row that has the keys, or NULL.  This sees what others have committed by
 * now, even under REPEATABLE READ.
 */
static HeapTuple
first_match(Relation table, Oid index, ScanKeyData *keys, int nkeys)
{
	Snapshot snapshot = RegisterSnapshot(GetLatestSnapshot());
	SysScanDesc scan =
		systable_beginscan(table, index, OidIsValid(index), snapshot, nkeys, keys);
	HeapTuple tuple = heap_copytuple(systable_getnext(scan));

	systable_endscan(scan);
	UnregisterSnapshot(snapshot);
	return tuple;
}

/*
 * Has flowrules a record of this kind for a name or an id?  If a partial index is missing, this
 * may say yes too often, which only costs the caller a closer look.
 */
bool
state_has_record(RecordKind kind, Arg value)
{
	const Probe *probe = &probes[kind];
	Relation table = table_open(find_table("flowrules", probe->table).oid, AccessShareLock);
	Oid index = get_relname_relid(probe->index, RelationGetNamespace(table));
	ScanKeyData key = key_for(table, probe->key, value);
	HeapTuple tuple = first_match(table, index, &key, 1);

	table_close(table, NoLock);
	if (tuple == NULL)
		return false;
	heap_freetuple(tuple);
	return true;
}

/*
 * Sets *spec to the column "spec" of a row of the host's draft_specs, or to NULL if there is none.
 * Returns false, having looked nothing up, if the host no longer has the index that we know.
 */
bool
host_probe_draft_spec(FlowId draft_id, const char *name, const text **spec)
{
	Relation table = table_open(find_table("public", "draft_specs").oid, AccessShareLock);
	Oid index = get_relname_relid(DRAFT_SPECS_INDEX, RelationGetNamespace(table));
	bool has_index = get_rel_relkind(index) == RELKIND_INDEX &&
					 IndexGetRelation(index, false) == RelationGetRelid(table);

	*spec = NULL;
	if (has_index)
	{
		ScanKeyData keys[] = {key_for(table, "draft_id", arg_id(draft_id)),
							  key_for(table, "catalog_name", arg_text(name))};
		Row row = {first_match(table, index, keys, lengthof(keys)), RelationGetDescr(table)};

		if (row.tuple != NULL)
			*spec = stored_json(row_json(&row, "spec"));
	}
	table_close(table, NoLock);
	return has_index;
}
