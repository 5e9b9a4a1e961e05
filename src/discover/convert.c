/*
 * convert.c
 *		Giving findings to the captures that release 0.2.0 has gated or followed.
 *
 * That release remembered the roots of file sources, and took any batch binding with a template
 * and no table for a query.  Connectors discovered that shape too until 2025, which is before any
 * release of flowrules.  So such a binding is surely a query only if it was written under flowrules.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "db/earlier_releases.h"
#include "discover/past.h"
#include "model/binding.h"

/* Has the binding's resource a string of this name that is not empty? */
static bool
has_setting(const Binding *binding, const char *name)
{
	const char *value = span_string(span_member(binding->resource, name));

	return value != NULL && *value != '\0';
}

/* Marks as hand-written the queries that were added since flowrules first left a trace. */
static void
note_queries(Capture *capture, const LiveSpec *live, const Row *trace)
{
	TaskModel *older = capture_read_past(host_model_before_trace(live, trace));

	foreach_ptr(Binding, binding, capture->model->bindings)
	{
		bool is_query = has_setting(binding, "template") && !has_setting(binding, "table");

		CHECK_FOR_INTERRUPTS();
		if (is_query && task_find_binding(older, binding) == NULL)
			note_finding(capture, binding, LEFT_OUT);
	}
}

/* Stores the findings for one capture that has a gate of release 0.2.0. */
static void
convert_gate(const OldGate *gate, const Row *trace)
{
	const LiveSpec *live = host_live_spec(gate->capture, SPEC_CAPTURE);
	const text *spec = live ? stored_json(live->spec) : NULL;
	Capture capture = read_capture(gate->capture, find_connector(spec), spec);
	StoredFindings roots = {.returned = gate->roots};

	if (live == NULL || !capture.connector.is_listed)
	{
		state_save_findings(gate->capture, &roots);
		return;
	}

	adopt_findings(&capture, &roots);
	if (!capture.connector.is_file_source)
		note_queries(&capture, live, trace);
	recall_past_discovers(&capture, live);
	state_save_findings(gate->capture, list_findings(&capture, true));
}

/* Converts every gate that has no findings.  Returns whether there was any. */
ENTRY_POINT(convert_discovers)
{
	const List *gates = state_old_gates();
	const Row *trace;

	if (gates == NIL)
		PG_RETURN_BOOL(false);

	trace = state_first_trace();
	foreach_ptr(const OldGate, gate, gates)
	{
		MemoryContext outer = scratch_begin();

		CHECK_FOR_INTERRUPTS();
		convert_gate(gate, trace);
		scratch_end(outer);
	}
	PG_RETURN_BOOL(true);
}
