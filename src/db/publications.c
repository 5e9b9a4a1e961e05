/*
 * publications.c
 *		Reading the host's publications.
 */
#include "postgres.h"

#include "utils/jsonb.h"

#include "db/publications.h"

/* An id starts with 41 bits of milliseconds.  Two clocks may differ by five minutes. */
#define CLOCK_SKEW ((FlowId) (5 * 60 * 1000) << 23)

/*
 * The type of a publication's job_status, such as "queued", or else "unknown".  Never raises,
 * even if the host has lost the column.
 */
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

/* Is the publication still waiting for the agent, or being worked on?  Never raises. */
bool
publication_is_queued(const Row *row)
{
	return strcmp(job_status(row), "queued") == 0;
}

/* Has the publication succeeded, and not as a dry run, which is a success too?  Never raises. */
bool
publication_is_committed(const Row *row)
{
	if (strcmp(job_status(row), "success") != 0)
		return false;
	return row_has_value(row, "dry_run", BOOLOID) && !row_bool(row, "dry_run");
}

/*
 * Reads a row of publications.  Its pub_id is left zero unless it has committed, because the
 * column has a default that would look like a real id.
 */
FlowPublication *
host_read_publication(const Row *row)
{
	return palloc_copy(
		FlowPublication, .id = row_id(row, "id"), .draft_id = row_id(row, "draft_id"),
		.pub_id = publication_is_committed(row) ? row_id(row, "pub_id") : 0,
		.created_at = row_time(row, "created_at"), .user_id = row_text(row, "user_id"),
		.status = job_status(row), .sealed = row_has_value(row, "draft_content_hash", ANYOID));
}

/* The ids by which events refer to a publication.  All are zero if it is NULL. */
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
