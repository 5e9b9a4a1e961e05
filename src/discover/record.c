/*
 * record.c
 *		Carrying a capture's findings from one model to the next, and storing them.
 *
 * A user may try any config in a draft, and discard it.  So what a discover in a draft finds counts
 * only for that draft, for a model with the same config, and for the capture's first publication.
 * flowctl needs the last two, since it publishes from another draft than it discovers in.
 */
#include "postgres.h"

#include "discover/past.h"
#include "discover/record.h"
#include "model/binding.h"

/*
 * Takes findings for the undecided bindings from the latest discover in a draft that had the
 * same config.  For a new capture, any config will do.
 */
static void
adopt_recent_discover(Capture *capture, bool is_new)
{
	if (bindings_with(capture, NOT_SEEN) != NIL)
		adopt_findings(capture,
					   state_recent_findings(capture->name, config_digest(capture), is_new));
}

/* Reads a live capture with its findings.  If none are stored yet, looks for them in its past. */
Capture
read_live_capture(const LiveSpec *live, Connector connector)
{
	Capture capture = read_capture(live->name, connector, stored_json(live->spec));

	if (!connector.is_listed)
		return capture;

	capture.stored = state_findings(live->name);
	adopt_findings(&capture, capture.stored);
	adopt_recent_discover(&capture, false);
	if (capture.stored == NULL)
		recall_past_discovers(&capture, live);
	return capture;
}

/*
 * Reads a model that is to follow the live one, or has just done so, with the findings that it
 * inherits.  "earlier" is the live one, and has no spec if the capture is new.  draft_id is the
 * draft that the model comes from, or zero.
 */
Capture
read_next_capture(const Capture *earlier, const text *spec, FlowId draft_id)
{
	Capture capture = read_capture(earlier->name, earlier->connector, spec);
	StoredFindings *inherited = list_findings(earlier, true);
	const StoredFindings *of_draft;

	if (!capture.connector.is_listed)
		return capture;

	/* A binding that the draft's discover dropped, and its user wrote again, is a new one. */
	of_draft = state_draft_findings(capture.name, draft_id);
	if (of_draft != NULL)
		inherited->returned = NIL;

	capture.stored = earlier->stored;
	adopt_findings(&capture, of_draft);
	adopt_findings(&capture, inherited);
	if (of_draft == NULL)
		adopt_recent_discover(&capture, earlier->model->spec == NULL);
	return capture;
}

/* Have two lists the same strings, in the same order? */
static bool
same_keys(const List *keys, const List *others)
{
	if (list_length(keys) != list_length(others))
		return false;
	for (int i = 0; i < list_length(keys); i++)
	{
		if (strcmp(list_nth(keys, i), list_nth(others, i)) != 0)
			return false;
	}
	return true;
}

/* Do the capture's findings differ from the stored ones?  False if its model cannot be read. */
bool
findings_have_changed(const Capture *capture)
{
	const StoredFindings *findings;

	if (!capture->connector.is_listed || capture->model->problem != NULL)
		return false;
	if (capture->stored == NULL)
		return true;

	findings = list_findings(capture, true);
	return !same_keys(findings->returned, capture->stored->returned) ||
		   !same_keys(findings->left_out, capture->stored->left_out);
}

/* The discovered bindings of an earlier model that the capture no longer has. */
static List *
former_bindings(const Capture *capture, const Capture *earlier)
{
	Binding **matches = task_match_bindings(earlier->model, capture->model);
	List *former = NIL;

	foreach_ptr(Binding, binding, discovered_bindings(earlier))
	{
		if (matches[binding->index] == NULL)
			former = lappend(former, binding);
	}
	return former;
}

/*
 * Stores a live capture's findings, and remembers the discovered bindings that it has lost
 * since "earlier", which may be NULL.  The caller has locked the controller's status.
 */
void
save_live_findings(const Capture *capture, const Capture *earlier)
{
	state_save_findings(capture->name, list_findings(capture, true));
	if (earlier != NULL)
		state_add_former_bindings(capture->name,
								  binding_digests(former_bindings(capture, earlier)));
}

/*
 * Stores the findings for the model that a discover leaves in its draft, if they say anything
 * new.
 */
void
save_draft_findings(const Capture *capture, FlowId draft_id)
{
	if (findings_have_changed(capture) || state_draft_findings(capture->name, draft_id) != NULL)
		state_save_draft_findings(capture->name, draft_id, config_digest(capture),
								  list_findings(capture, false));
}
