/*
 * hand_written.c
 *		Telling the bindings that people wrote from those that a discover made.
 *
 *	Connector					A binding is hand-written
 *	--------------------------	------------------------------------------------------------
 *	in flowrules.connectors		unless it is the only one, and a discover returned its stream
 *	in flowrules.hand_written	if the image's filter matches its resource
 *
 * Each file source works out its root in its own way, so the discovers tell us.  A stream is a
 * root once the capture has had it together with a config for which a discover returned it.  It
 * stays one, through any edit of the config, for as long as the capture has it.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "discover/discover.h"

#define AUTO_DISCOVER_DETAIL "auto-discover changes ("
#define MAX_BINDINGS_TO_NAME 20

/* An auto-discover notes its time when it ends, and is not expected to take longer than this. */
#define LONGEST_DISCOVER (15 * USECS_PER_MINUTE)

/* The image is read from the model, since the host's column for it is cut at a registry's port. */
Connector
find_connector(const text *spec)
{
	STATEMENT(query, SEES_LATEST, "SELECT * FROM flowrules._images WHERE image_name = $1");
	const char *image = capture_image(spec);
	Arg name = arg_text(image);
	Row *row =
		state_has_record(OF_IMAGE_SHIPPED, name) || state_has_record(OF_IMAGE_CHANGED, name)
			? query_row(&query, ARGS(name))
			: NULL;

	return (Connector){.image = image,
					   .is_listed = row != NULL,
					   .is_file_source = row != NULL && row_bool(row, "is_filesource"),
					   .filter = row ? row_text(row, "resource_filter") : NULL};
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

/* It has no roots until they are looked for. */
Capture
read_capture(const char *name, Connector connector, const text *spec)
{
	return (Capture){name, connector, task_read(TASK_CAPTURE, spec), NIL};
}

static bool
has_text(const List *texts, const char *wanted)
{
	foreach_ptr(const char, each, texts)
	{
		if (strcmp(each, wanted) == 0)
			return true;
	}
	return false;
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

	if (connector.is_file_source)
		return list_copy(bindings);
	if (connector.filter == NULL)
		return NIL;

	foreach_ptr(const Binding, binding, bindings)
		resources = lappend(resources, span_to_cstring(binding->resource));
	foreach_ptr(const Row, row,
				query_rows(&query, ARGS(arg_text(connector.filter), arg_texts(resources))))
		matched = lappend(matched, list_nth(bindings, (int) row_int64(row, "n") - 1));
	return matched;
}

List *
hand_written_bindings(const Capture *capture)
{
	const List *bindings = capture->model->bindings;

	if (list_length(bindings) == 1 &&
		has_text(capture->roots, binding_stream(linitial(bindings))))
		return NIL;
	return filter_bindings(capture->connector, bindings);
}

/* A config holds secrets, so it is not stored. */
char *
config_digest(const Capture *capture)
{
	const char *config = canonical_text(task_config(capture->model), NULL);

	return digest_of(span_of_cstring(psprintf("%s%s", capture->connector.image, config)));
}

static List *
streams_of(const TaskModel *model, char *(*stream_of)(const Binding *) )
{
	List *streams = NIL;

	foreach_ptr(const Binding, binding, model->bindings)
		streams = lappend(streams, stream_of(binding));
	return streams;
}

/*
 * Sets the roots of a model that follows one with the inherited roots.  If it comes from a draft
 * that has had a discover, it follows the model which that left instead.
 */
void
find_roots(Capture *capture, FlowId draft_id, const List *inherited)
{
	STATEMENT(query, SEES_LATEST,
			  "(SELECT unnest(returned) AS root FROM flowrules._discovers "
			  " WHERE catalog_name = $1 AND config = $2 "
			  " UNION SELECT unnest(coalesce((SELECT roots FROM flowrules._discovers "
			  "   WHERE catalog_name = $1 AND draft_id = $3 ORDER BY at DESC LIMIT 1), $4))) "
			  "INTERSECT SELECT unnest($5) ORDER BY 1");

	if (capture->connector.is_file_source)
		capture->roots =
			query_texts(&query, ARGS(arg_text(capture->name), arg_text(config_digest(capture)),
									 arg_id(draft_id), arg_texts(inherited),
									 arg_texts(streams_of(capture->model, binding_stream))));
}

/* Does every history row after this moment have the stream, and if need be the one before? */
static bool
has_had_stream(const LiveSpec *live, const char *stream, TimestampTz moment, bool before_too)
{
	for (FlowId reached = live->last_pub_id + 1;;)
	{
		MemoryContext outer = scratch_begin();
		HistoryRow *row = host_history_before(live, reached);
		bool has_it =
			row != NULL &&
			has_text(streams_of(capture_read_past(stored_json(row->spec)), binding_stream),
					 stream);
		bool is_over = row == NULL || row->published_at < moment;

		reached = row ? row->pub_id : 0;
		scratch_end(outer);
		if (is_over || !has_it)
			return is_over && (has_it || !before_too);
	}
}

/*
 * The stream that the latest auto-discover returned, as far as the controller's status tells;
 * or NULL.  It is the one that was added, or else a lone one that was there and was not removed.
 */
static const char *
root_by_status(const Capture *capture, const LiveSpec *live)
{
	STATEMENT(query, ON_HOST,
			  "SELECT (success ->> 'ts')::timestamptz AS ts, "
			  "  success #>> '{added,0,resource_path,0}' AS added, "
			  "  success -> 'removed' @> jsonb_build_array(jsonb_build_object("
			  "    'resource_path', ARRAY[$2])) AS removed "
			  "FROM public.controller_jobs, "
			  "  CAST(status #> '{auto_discover,last_success}' AS jsonb) success "
			  "WHERE live_spec_id = $1 AND success ? 'ts'");
	const List *bindings = capture->model->bindings;
	const Binding *lone = list_length(bindings) == 1 ? linitial(bindings) : NULL;
	const char *stream = lone ? binding_stream(lone) : NULL;
	Row *row = query_row(&query, ARGS(arg_id(live->id), arg_text(stream)));
	const char *added = row ? row_text(row, "added") : NULL;

	if (added != NULL)
		return has_had_stream(live, added, row_time(row, "ts"), false) ? added : NULL;
	if (row == NULL || lone == NULL || row_bool(row, "removed") ||
		strcmp(stream, binding_found_as(lone)) != 0)
		return NULL;
	return has_had_stream(live, stream, row_time(row, "ts") - LONGEST_DISCOVER, true) ? stream
																					  : NULL;
}

/* Sets the roots of a live model.  Gate has stored them, unless it did not see the model come. */
void
find_live_roots(Capture *capture, const LiveSpec *live)
{
	STATEMENT(query, SEES_LATEST,
			  "SELECT roots, pub_id FROM flowrules._gates WHERE live_spec_id = $1");
	Row *row;
	List *roots;
	const char *root;

	if (!capture->connector.is_file_source)
		return;

	row = query_row(&query, ARGS(arg_id(live->id)));
	roots = row ? texts_from_datum(row_datum(row, "roots", TEXTARRAYOID)) : NIL;
	if ((row == NULL || row_id(row, "pub_id") != live->last_pub_id) &&
		(root = root_by_status(capture, live)) != NULL)
		roots = lappend(roots, (void *) root);
	find_roots(capture, 0, roots);
}

/* A discover's result has just the streams that the connector returned. */
void
add_returned_roots(Capture *capture, const TaskModel *merged)
{
	if (capture->connector.is_file_source)
		capture->roots = list_concat(capture->roots, streams_of(merged, binding_found_as));
}

/* Notes what a discover returned, and the roots of the model that it left in its draft, if any. */
void
remember_discover(const Capture *merged, FlowId draft_id, const List *roots)
{
	STATEMENT(
		query, ON_STATE,
		"INSERT INTO flowrules._discovers (catalog_name, draft_id, config, returned, roots) "
		"VALUES ($1, $2, $3, $4, $5) ON CONFLICT (catalog_name, draft_id, config) "
		"DO UPDATE SET returned = $4, roots = $5, at = DEFAULT");

	if (merged->connector.is_file_source)
		query_run(&query, ARGS(arg_text(merged->name),
							   arg_datum(MACADDR8OID, flow_id_to_datum(draft_id)),
							   arg_text(config_digest(merged)),
							   arg_texts(streams_of(merged->model, binding_found_as)),
							   arg_texts(roots)));
}

/* By its looks.  The system user's own draft may have any detail. */
bool
history_is_auto_discover(const HistoryRow *row)
{
	return row != NULL && row->by_system && has_prefix(row->detail, AUTO_DISCOVER_DETAIL);
}

/* Bindings as a list in a sentence. */
char *
describe_bindings(const List *bindings)
{
	int named = Min(list_length(bindings), MAX_BINDINGS_TO_NAME);
	StringInfoData list;

	initStringInfo(&list);
	for (int i = 0; i < named; i++)
		appendStringInfo(&list, "%s\"%s\"", i > 0 ? ", " : "",
						 binding_label(list_nth(bindings, i)));
	if (named < list_length(bindings))
		appendStringInfo(&list, " and %d more", list_length(bindings) - named);
	return list.data;
}

/* What Keep or Review has taken back, in sentences. */
char *
describe_rescue(const Rescue *rescue, Connector connector)
{
	StringInfoData text;

	initStringInfo(&text);
	appendStringInfoString(&text,
						   "Discovery does not know the bindings that were written by hand.");
	if (rescue->dropped != NIL)
		appendStringInfo(&text, " It would have deleted these, which are kept: %s.",
						 describe_bindings(rescue->dropped));
	if (rescue->withheld != NIL)
		appendStringInfo(&text,
						 " It found %s, which is not added, since its collection is in use.",
						 describe_bindings(rescue->withheld));
	else if (rescue->dropped != NIL && connector.is_file_source)
		appendStringInfoString(
			&text, " Any new root is added disabled, so that no file is captured twice.");
	foreach_ptr(const char, collection, rescue->collections)
		appendStringInfo(&text, " Collection %s keeps its key and schema.", collection);
	return text.data;
}

ENTRY_POINT(keep_bindings)
{
	TaskModel *before = task_read(TASK_CAPTURE, PG_GETARG_TEXT_PP(0));
	TaskModel *after = task_read(TASK_CAPTURE, PG_GETARG_TEXT_PP(1));

	task_check(before, "argument \"before\"");
	task_check(after, "argument \"after\"");
	PG_RETURN_TEXT_P(capture_keep_bindings(before, after));
}
