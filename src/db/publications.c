/*
 * publications.c
 *		Reading the host's publications.
 */
#include "postgres.h"

#include "utils/jsonb.h"

#include "db/publications.h"

/* An id starts with 41 bits of milliseconds.  Two clocks may differ by five minutes. */
#define CLOCK_SKEW ((FlowId) (5 * 60 * 1000) << 23)

/* This and the next two never raise, even if the host has lost a column. */
static const char *
job_status(const Row *row)
{
	JsonbValue type;
	Jsonb *status;

	if (!row_has_value(row, "job_status", JSONBOID))
		return "unknown";

	status = DatumGetJsonbP(row_datum(row, "job_status", JSONBOID));
	if (!JB_ROOT_IS_OBJECT(status))
		return "unknown";
	if (!getKeyJsonValueFromContainer(&status->root, "type", strlen("type"), &type) ||
		type.type != jbvString)
		return "unknown";
	return pnstrdup(type.val.string.val, type.val.string.len);
}

bool
publication_is_queued(const Row *row)
{
	return strcmp(job_status(row), "queued") == 0;
}

/* A dry run that passes is a success too. */
bool
publication_is_committed(const Row *row)
{
	if (strcmp(job_status(row), "success") != 0)
		return false;
	return row_has_value(row, "dry_run", BOOLOID) && !row_bool(row, "dry_run");
}

/* One that has not been committed has a pub_id all the same, from the column's default. */
FlowPublication *
host_read_publication(const Row *row)
{
	return palloc_copy(
		FlowPublication, .id = row_id(row, "id"), .draft_id = row_id(row, "draft_id"),
		.pub_id = publication_is_committed(row) ? row_id(row, "pub_id") : 0,
		.created_at = row_time(row, "created_at"), .user_id = row_text(row, "user_id"),
		.status = job_status(row), .sealed = row_has_value(row, "draft_content_hash", ANYOID));
}

/* The publication may be NULL. */
Cause
publication_cause(const FlowPublication *publication)
{
	if (publication == NULL)
		return (Cause){0};
	return (Cause){publication->pub_id, publication->id, publication->draft_id};
}

/*
 * Sums up a draft's publications, but for one.  The host has no index on draft_id, but a
 * publication is younger than its draft, and ids rise with time.  Every column is selected,
 * because only newer hosts have draft_content_hash.
 */
DraftUse
host_draft_use(FlowId draft_id, FlowId except)
{
	STATEMENT(query, ON_HOST | SEES_LATEST | REPLANNED,
			  "SELECT * FROM public.publications WHERE draft_id = $1 AND id >= $2 "
			  "ORDER BY created_at, id");
	FlowId earliest = draft_id > CLOCK_SKEW ? draft_id - CLOCK_SKEW : 1;
	DraftUse use = {0};

	foreach_ptr(const Row, row, query_rows(&query, ARGS(arg_id(draft_id), arg_id(earliest))))
	{
		const FlowPublication *publication = host_read_publication(row);

		if (publication->id == except)
			continue;
		if (publication_is_queued(row))
			use.queued = true;
		if (publication_is_queued(row) && publication->sealed)
			use.queued_sealed = true;
		if (publication_is_committed(row))
			use.committed = true;
		use.last_sealed = publication->sealed;
	}
	return use;
}
