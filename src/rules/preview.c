/*
 * preview.c
 *		Showing what a reset would do to the entries of its readers.
 */
#include "postgres.h"

#include "rules/drafts/survey.h"
#include "rules/rules.h"

typedef struct Preview
{
	PreviewSink sink;
	void *arg;
	bool is_active;
} Preview;

static PreviewRow
describe_finding(const Finding *finding, bool enforced)
{
	bool is_exclusion = finding->entry != NULL && finding->entry->kind == ENTRY_EXCLUDE;

	if (finding->verdict == VERDICT_UNKNOWN)
		return (PreviewRow){.outcome = "unknown", .detail = finding->doubt};
	if (finding->verdict == VERDICT_BLOCK)
		return (PreviewRow){
			.outcome = "blocks",
			.detail = describe_blocker(finding->blocker, finding->binding, finding->entry)};

	if (enforced && is_exclusion)
		return (PreviewRow){.outcome = "kept", .detail = "The exclusion stays in the model."};
	if (enforced)
		return (PreviewRow){.outcome = "held",
							.detail = "The entry is lifted, and goes back with its field."};
	if (is_exclusion)
		return (PreviewRow){
			.outcome = "unknown",
			.detail =
				"flowrules is not enforced for this task, so the agent deletes the exclusion."};
	return (PreviewRow){
		.outcome = "blocks",
		.detail = "flowrules is not enforced for this task, so the agent refuses the reset."};
}

static void
preview_reader(Reader *reader, void *arg)
{
	const Preview *preview = arg;
	ListCell *cell;

	foreach(cell, reader->findings)
	{
		const Finding *finding = lfirst(cell);
		PreviewRow row;

		if (!finding->collection->is_reset)
			continue;
		row = describe_finding(finding,
							   preview->is_active && finding_is_enforced(reader, finding));
		row.materialization = reader->name;
		row.binding = finding->binding;
		row.entry = finding->entry;
		preview->sink(&row, preview->arg);
	}
}

void
preview_reset(const List *collections, PreviewSink sink, void *arg)
{
	Preview preview = {sink, arg, ledger_is_active()};

	survey_readers(survey_of_resets(collections), preview_reader, &preview);
}
