/*
 * holds.c
 *		Queries of holds.
 *
 * Whoever writes a hold has its owner's row locked.  Reads see the latest holds, since a
 * commit's snapshot is older than its locks; writing one that the snapshot lacks is then a
 * serialization failure.
 */
#include "postgres.h"

#include "db/holds.h"

/* The holds that a step has to know of, in the words of the index _holds_by_task. */
#define IN_USE "CASE WHEN closed_at IS NULL THEN true ELSE policy_stands END"

static const char *const state_names[] = {
	[HOLD_NONE] = "none",			[HOLD_KEPT] = "kept",
	[HOLD_HELD] = "held",			[HOLD_LAPSED] = "lapsed",
	[HOLD_RETURNING] = "returning", [HOLD_ABORTED] = "aborted",
	[HOLD_DISABLING] = "disabling", [HOLD_RESTORED] = "restored",
	[HOLD_DISABLED] = "disabled",	[HOLD_SUPERSEDED] = "superseded",
	[HOLD_RELEASED] = "released"};

static const char *
hold_state_name(HoldState state)
{
	return state_names[state];
}

/* Reads a row of _holds.  Raises an error for one that an earlier release wrote. */
static Hold *
read_hold(const Row *row)
{
	/* An old hold's entry is in no spec yet, and would look as if its user had removed it. */
	if (!row_has_value(row, "policy_stands", BOOLOID))
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						errmsg("flowrules has holds from a dump of an earlier release"),
						errhint("Call flowrules.attach() to convert them.")));

	return palloc_copy(
		Hold, .id = row_int64(row, "id"), .owner = row_text(row, "materialization"),
		.binding = binding_recall(row_text(row, "collection"), row_text(row, "resource")),
		.entry = entry_recall(row_text(row, "kind"), row_text(row, "spelling"),
							  row_text(row, "config")),
		.state = index_of_name(row_text(row, "state"), state_names, lengthof(state_names)),
		.changed_at = row_time(row, "changed_at"),
		.policy_stands = row_bool(row, "policy_stands"), .is_dormant = row_bool(row, "dormant"),
		.is_due = row_has_value(row, "is_due", ANYOID),
		.rebuilds = (int) row_int64(row, "rebuilds"));
}

static List *
read_holds(const List *rows)
{
	List *holds = NIL;

	foreach_ptr(const Row, row, rows)
		holds = lappend(holds, read_hold(row));
	return holds;
}

/* A spec's holds on these collections, or on all if the list is NIL.  The open ones come first. */
List *
state_holds(const char *owner, const List *collections)
{
	STATEMENT(all, SEES_LATEST | REPLANNED,
			  "SELECT * FROM flowrules._holds WHERE materialization = $1 AND " IN_USE
			  " ORDER BY policy_stands, id");
	STATEMENT(some, SEES_LATEST | REPLANNED,
			  "SELECT h.* FROM unnest($2) name, LATERAL (SELECT * FROM flowrules._holds "
			  "  WHERE materialization = $1 AND hashtext(collection) = hashtext(name) "
			  "  AND collection = name AND " IN_USE " ORDER BY policy_stands, id) h");

	if (collections == NIL)
		return read_holds(query_rows(&all, ARGS(arg_text(owner))));
	return read_holds(query_rows(&some, ARGS(arg_text(owner), arg_texts(collections))));
}

/* Like state_holds() for all collections, but also sets is_due, which only a sweep needs. */
List *
state_holds_for_sweep(const char *owner)
{
	STATEMENT(query, SEES_LATEST | REPLANNED,
			  "SELECT *, (SELECT true FROM flowrules.holds WHERE id = h.id "
			  "  AND due_at <= clock_timestamp()) AS is_due FROM flowrules._holds h "
			  "WHERE materialization = $1 AND " IN_USE " ORDER BY policy_stands, id");

	return read_holds(query_rows(&query, ARGS(arg_text(owner))));
}

/* The specs with open holds on these collections.  A collection holds its own projections. */
List *
state_holders(const List *collections)
{
	STATEMENT(query, SEES_LATEST | REPLANNED,
			  "SELECT DISTINCT materialization FROM flowrules._holds "
			  "WHERE collection = ANY ($1) AND closed_at IS NULL ORDER BY 1");

	return query_texts(&query, ARGS(arg_texts(collections)));
}

/* The tasks with an open hold of such an entry. */
List *
state_holders_of_entry(const char *collection, const Entry *entry)
{
	STATEMENT(query, SEES_LATEST | REPLANNED,
			  "SELECT materialization FROM flowrules._holds "
			  "WHERE collection = $1 AND closed_at IS NULL AND hashtext(field) = hashtext($3) "
			  "AND kind = $2 AND field = $3");

	return query_texts(&query,
					   ARGS(arg_text(collection), arg_text(entry_kind_name(entry->kind)),
							arg_text(entry->field)));
}

/* Stores a hold that has just been opened, and gives it its id. */
void
state_add_hold(Hold *hold, FlowId pub_id)
{
	STATEMENT(
		query, ON_STATE,
		"INSERT INTO flowrules._holds (materialization, collection, resource, resource_path, "
		"  kind, field, spelling, config, state, dormant, pub_id, policy_stands) "
		"VALUES ($1, $2, $3::json, $4, $5, $6, $7::json, $8::json, $9, $10, $11, false) "
		"RETURNING id");
	const Entry *entry = &hold->entry;
	const Row *row = query_row(
		&query,
		ARGS(arg_text(hold->owner), arg_text(binding_collection(hold->binding)),
			 arg_text(binding_address(hold->binding)), arg_texts(binding_path(hold->binding)),
			 arg_text(entry_kind_name(entry->kind)), arg_text(entry->field),
			 arg_span(entry->name), arg_span(entry->config),
			 arg_text(hold_state_name(hold->state)), arg_bool(hold->is_dormant),
			 arg_id(pub_id)));

	hold->id = row_int64(row, "id");
}

/* Saves a stored hold.  Raises a serialization failure if our snapshot does not have it. */
void
state_change_hold(const Hold *hold)
{
	STATEMENT(
		query, ON_STATE | REPLANNED,
		"UPDATE flowrules._holds SET resource = $2::json, resource_path = $3, "
		"  config = $4::json, dormant = $5, rebuilds = $6, policy_stands = $7, state = $8, "
		"  changed_at = CASE WHEN state = $8 THEN changed_at ELSE clock_timestamp() END, "
		"  closed_at = CASE WHEN $9 THEN coalesce(closed_at, clock_timestamp()) END "
		"WHERE id = $1");
	uint64 changed = query_run(
		&query, ARGS(arg_int64(hold->id), arg_text(binding_address(hold->binding)),
					 arg_texts(binding_path(hold->binding)), arg_span(hold->entry.config),
					 arg_bool(hold->is_dormant), arg_int64(hold->rebuilds),
					 arg_bool(hold->policy_stands), arg_text(hold_state_name(hold->state)),
					 arg_bool(hold_state_is_closed(hold->state))));

	if (changed == 0)
		report_concurrent_change(hold->owner);
}
