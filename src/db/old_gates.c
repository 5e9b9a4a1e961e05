/*
 * old_gates.c
 *		Queries for the conversion of what release 0.2.0 stored of captures.
 */
#include "postgres.h"

#include "db/old_gates.h"

List *
state_old_gates(void)
{
	STATEMENT(query, ON_STATE,
			  "SELECT catalog_name, roots FROM flowrules._gates g WHERE NOT EXISTS ("
			  "  SELECT FROM flowrules._findings f WHERE f.catalog_name = g.catalog_name) "
			  "ORDER BY catalog_name");
	List *gates = NIL;

	foreach_ptr(const Row, row, query_rows(&query, NO_ARGS))
		gates = lappend(gates,
						palloc_copy(OldGate, row_text(row, "catalog_name"),
									texts_from_datum(row_datum(row, "roots", TEXTARRAYOID))));
	return gates;
}

/* The earliest time, and the earliest publication, at which flowrules is known to have been there. */
Row *
state_first_trace(void)
{
	STATEMENT(query, ON_STATE,
			  "SELECT least((SELECT min(at) FROM flowrules.events), "
			  "  (SELECT min(changed_at) FROM flowrules._gates)) AS at, "
			  "(SELECT pub_id FROM flowrules.events ORDER BY pub_id LIMIT 1) AS pub_id");

	return query_row(&query, NO_ARGS);
}

/* The capture's last model from before both, or NULL. */
const text *
host_model_before_trace(const LiveSpec *capture, const Row *trace)
{
	STATEMENT(query, ON_HOST,
			  "SELECT spec FROM public.publication_specs "
			  "WHERE live_spec_id = $1 AND published_at < $2 AND (pub_id < $3) IS NOT FALSE "
			  "ORDER BY pub_id DESC LIMIT 1");
	const Row *row =
		query_row(&query, ARGS(arg_id(capture->id), arg_time(row_time(trace, "at")),
							   arg_id(row_id(trace, "pub_id"))));

	return row ? stored_json(row_json(row, "spec")) : NULL;
}
