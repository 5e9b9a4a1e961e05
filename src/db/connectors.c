/*
 * connectors.c
 *		Queries of the operator's lists of images, and of the captures that they cover.
 */
#include "postgres.h"

#include "db/connectors.h"
#include "db/probe.h"
#include "model/capture.h"

/*
 * What the lists say of a capture's connector.  The image is read from the model, which may be
 * NULL, since the host's column for it is cut at a registry's port.
 */
Connector
find_connector(const text *spec)
{
	STATEMENT(query, SEES_LATEST, "SELECT * FROM flowrules._images WHERE image_name = $1");
	Connector connector = {.image = capture_image(spec)};
	Arg name = arg_text(connector.image);
	const Row *row;

	if (!state_has_record(OF_IMAGE_SHIPPED, name) && !state_has_record(OF_IMAGE_CHANGED, name))
		return connector;

	row = query_row(&query, ARGS(name));
	if (row != NULL)
	{
		connector.is_listed = true;
		connector.is_file_source = row_bool(row, "is_filesource");
		connector.filter = row_text(row, "resource_filter");
	}
	return connector;
}

/* The live captures under a prefix whose image may be listed, without reading their models. */
List *
listed_captures(const char *prefix)
{
	STATEMENT(images, SEES_LATEST,
			  "SELECT DISTINCT split_part(image_name, ':', 1) AS head FROM flowrules._images");
	STATEMENT(
		captures, ON_HOST,
		"SELECT catalog_name FROM public.live_specs "
		"WHERE spec_type = 'capture' AND spec IS NOT NULL AND starts_with(catalog_name, $1) "
		"AND (split_part(connector_image_name, ':', 1) = ANY ($2)) IS NOT FALSE "
		"ORDER BY catalog_name COLLATE \"C\"");
	List *heads = query_texts(&images, NO_ARGS);

	return query_texts(&captures, ARGS(arg_text(prefix), arg_texts(heads)));
}

/* Those of the bindings that the connector's filter matches.  A file source's matches all. */
List *
filter_bindings(Connector connector, const List *bindings)
{
	STATEMENT(query, ON_STATE,
			  "SELECT n FROM unnest($2) WITH ORDINALITY r (resource, n) "
			  "WHERE flowrules._is_hand_written($1::jsonpath, resource) ORDER BY n");
	List *resources = NIL;
	List *matched = NIL;

	if (!connector.is_listed || bindings == NIL)
		return NIL;
	if (connector.is_file_source || strcmp(connector.filter, "$") == 0)
		return list_copy(bindings);

	foreach_ptr(const Binding, binding, bindings)
		resources = lappend(resources, span_to_cstring(binding->resource));
	foreach_ptr(const Row, row,
				query_rows(&query, ARGS(arg_text(connector.filter), arg_texts(resources))))
		matched = lappend(matched, list_nth(bindings, (int) row_int64(row, "n") - 1));
	return matched;
}
