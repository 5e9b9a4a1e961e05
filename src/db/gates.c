/*
 * gates.c
 *		Queries of flowrules._gates.
 */
#include "postgres.h"

#include "db/gates.h"

static const char *const state_names[] = {[GATE_OPEN] = "open",
										  [GATE_REOPENED] = "reopened",
										  [GATE_LEFT_CLOSED] = "left_closed",
										  [GATE_UP_TO_DATE] = "up_to_date",
										  [GATE_CLOSED] = "closed"};

static GateState
gate_state_named(const char *name)
{
	return index_of_name(name, state_names, lengthof(state_names));
}

/* A capture's stored gate.  If there is none, returns an open one whose name is NULL. */
Gate
state_gate(FlowId live_spec_id)
{
	STATEMENT(query, SEES_LATEST, "SELECT * FROM flowrules._gates WHERE live_spec_id = $1");
	const Row *row = query_row(&query, ARGS(arg_id(live_spec_id)));

	if (row == NULL)
		return (Gate){.state = GATE_OPEN};
	return (Gate){.name = row_text(row, "catalog_name"),
				  .state = gate_state_named(row_text(row, "state")),
				  .image = row_text(row, "image_name"),
				  .config = row_text(row, "config"),
				  .pub_id = row_id(row, "pub_id"),
				  .host_interval = row_text(row, "host_interval")};
}

/* Adds or replaces a gate.  The caller has locked the controller's status. */
void
state_save_gate(FlowId live_spec_id, const Gate *gate)
{
	STATEMENT(query, ON_STATE,
			  "INSERT INTO flowrules._gates (live_spec_id, catalog_name, state, image_name, "
			  "  config, pub_id, host_interval) VALUES ($1, $2, $3, $4, $5, $6, $7) "
			  "ON CONFLICT (catalog_name) DO UPDATE SET live_spec_id = $1, state = $3, "
			  "  image_name = $4, config = $5, pub_id = $6, host_interval = $7, "
			  "  changed_at = DEFAULT");

	query_run(&query, ARGS(arg_id(live_spec_id), arg_text(gate->name),
						   arg_text(state_names[gate->state]), arg_text(gate->image),
						   arg_text(gate->config), arg_id(gate->pub_id),
						   arg_text(gate->host_interval)));
}

/* Was the gate last saved before this moment, which is given as a status writes it? */
bool
state_gate_is_older(FlowId live_spec_id, const char *moment)
{
	STATEMENT(query, SEES_LATEST,
			  "SELECT FROM flowrules._gates "
			  "WHERE live_spec_id = $1 AND changed_at < $2::timestamptz");

	return query_run(&query, ARGS(arg_id(live_spec_id), arg_text(moment))) > 0;
}
