/*
 * probe.c
 *		Whether flowrules has any record of a name or a draft, straight from an index.
 *
 * Every commit and every submission of the host asks, and nearly always the answer is no.  As
 * queries, these questions would add a tenth to a small commit.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/table.h"
#include "catalog/pg_collation.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "db/probe.h"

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
	[OF_IMAGE_SHIPPED] = {"_shipped_connectors", "_shipped_connectors_pkey", "image_name"},
	[OF_IMAGE_CHANGED] = {"_connector_changes", "_connector_changes_pkey", "image_name"}};

static RegProcedure
equality_for(Oid type)
{
	if (type == TEXTOID)
		return F_TEXTEQ;
	return type == BOOLOID ? F_BOOLEQ : F_MACADDR8_EQ;
}

/*
 * Sees what others have committed by now, even under REPEATABLE READ.  Without its partial index,
 * a probe may say yes too often, which only costs a closer look.
 */
bool
state_has_record(RecordKind kind, Arg value)
{
	const Probe *probe = &probes[kind];
	Relation table = table_open(find_table("flowrules", probe->table).oid, AccessShareLock);
	Oid index = get_relname_relid(probe->index, RelationGetNamespace(table));
	Snapshot snapshot = RegisterSnapshot(GetLatestSnapshot());
	ScanKeyData key;
	SysScanDesc scan;
	bool found;

	Assert(!value.isnull);
	ScanKeyEntryInitialize(&key, 0,
						   (AttrNumber) SPI_fnumber(RelationGetDescr(table), probe->key),
						   BTEqualStrategyNumber, InvalidOid, DEFAULT_COLLATION_OID,
						   equality_for(value.type), value.value);
	scan = systable_beginscan(table, index, OidIsValid(index), snapshot, 1, &key);
	found = systable_getnext(scan) != NULL;

	systable_endscan(scan);
	UnregisterSnapshot(snapshot);
	table_close(table, NoLock);
	return found;
}
