/*
 * findings.c
 *		Telling the bindings that people wrote from those that a discover made.
 *
 * Nothing in a binding says who made it, so the discovers tell.  The first row that fits decides:
 *
 *	The binding									Is
 *	------------------------------------------	------------------------------------------------
 *	is one of several in a file source			hand-written
 *	was returned by a discover					discovered: a later one may change or drop it
 *	does not match the image's filter			left to Flow
 *	was left out by a discover					hand-written
 *	any other									undecided: it closes no gate, but is protected
 *
 * The first discover to see a binding decides, and that stands while the capture has the binding.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "discover/findings.h"
#include "model/binding.h"

/* What the map of findings points to. */
static const Finding finding_values[] = {
	[NOT_SEEN] = NOT_SEEN, [RETURNED] = RETURNED, [LEFT_OUT] = LEFT_OUT};

/* Reads a capture's model, with no findings yet.  record.c has the readers that add them. */
Capture
read_capture(const char *name, Connector connector, const text *spec)
{
	return (Capture){.name = name,
					 .connector = connector,
					 .model = task_read(TASK_CAPTURE, spec),
					 .findings = name_map_create()};
}

/*
 * A digest of the image and the endpoint config.  The config holds secrets, so only this is
 * stored.
 */
char *
config_digest(const Capture *capture)
{
	const char *config = canonical_text(task_config(capture->model), NULL);

	return digest_of(span_of_cstring(psprintf("%s%s", capture->connector.image, config)));
}

/* For each binding, a digest of what it reads and where it writes. */
List *
binding_digests(const List *bindings)
{
	List *digests = NIL;
	StringInfoData text;

	initStringInfo(&text);
	foreach_ptr(Binding, binding, bindings)
	{
		CHECK_FOR_INTERRUPTS();
		resetStringInfo(&text);
		canonical_append(&text, binding->resource, "_meta");
		appendStringInfoString(&text, binding_collection(binding));
		digests = lappend(digests, digest_of((Span){text.data, text.data + text.len}));
	}
	return digests;
}

/* The string that is a resource's whole path, for the connectors where that is known; or NULL. */
static char *
resource_name(const Capture *capture, const Binding *binding)
{
	const char *last_word = strrchr(capture->connector.image, '-');

	if (capture->connector.is_file_source)
		return span_string(span_member(binding->resource, "stream"));
	if (last_word != NULL && strcmp(last_word, "-batch") == 0)
		return span_string(span_member(binding->resource, "name"));
	return NULL;
}

/*
 * The keys under which a binding's finding is stored, the surest first.  The best key is its
 * resource path, but the agent writes that only when it builds the binding.  So unless the path
 * can be read from the resource, a digest of the resource is a key too.
 */
List *
binding_keys(const Capture *capture, const Binding *binding)
{
	char *name = resource_name(capture, binding);
	char *digest;

	if (name != NULL)
		return list_make1(name);

	digest = digest_of(span_of_cstring(canonical_text(binding->resource, "_meta")));
	if (!binding_has_path(binding))
		return list_make1(digest);
	return list_make2(canonical_text(binding->path, NULL), digest);
}

/*
 * Has the resource been edited to name something other than its _meta.path?  The old path stays
 * until the next build, and a discover matches the binding by it.
 */
static bool
has_stale_path(const Capture *capture, const Binding *binding)
{
	const char *name = resource_name(capture, binding);
	const List *path = binding_path(binding);

	if (name == NULL || list_length(path) != 1)
		return false;
	return strcmp(name, linitial(path)) != 0;
}

static Finding
finding_of_key(const Capture *capture, const char *key)
{
	const Finding *finding = name_map_get(capture->findings, key);

	return finding ? *finding : NOT_SEEN;
}

/* What discovers have done with a binding, by the first of its keys that has a finding. */
Finding
finding_of(const Capture *capture, const Binding *binding)
{
	foreach_ptr(const char, key, binding_keys(capture, binding))
	{
		Finding finding = finding_of_key(capture, key);

		if (finding != NOT_SEEN)
			return finding;
	}
	return NOT_SEEN;
}

/* The bindings of the capture's model that have this finding. */
List *
bindings_with(const Capture *capture, Finding finding)
{
	List *bindings = NIL;

	foreach_ptr(Binding, binding, capture->model->bindings)
	{
		CHECK_FOR_INTERRUPTS();
		if (finding_of(capture, binding) == finding)
			bindings = lappend(bindings, binding);
	}
	return bindings;
}

/* Records a finding under the binding's surest key.  It need not be in the capture's model. */
void
note_finding(Capture *capture, const Binding *binding, Finding finding)
{
	name_map_put(capture->findings, linitial(binding_keys(capture, binding)),
				 (void *) &finding_values[finding]);
}

/*
 * Records what a discover did, which turned the model of "before" into "merged".  A binding
 * that has a finding keeps it.  A new binding counts as returned.
 */
void
note_discover(Capture *before, const TaskModel *merged)
{
	Binding **matches = task_match_bindings(before->model, merged);
	bool *is_old = palloc0(sizeof(bool) * list_length(merged->bindings));

	foreach_ptr(const Binding, binding, before->model->bindings)
	{
		const Binding *match = matches[binding->index];
		Finding finding = finding_of(before, binding);

		CHECK_FOR_INTERRUPTS();
		if (finding == NOT_SEEN)
		{
			bool was_returned = match != NULL && !has_stale_path(before, binding);

			finding = was_returned ? RETURNED : LEFT_OUT;
		}
		note_finding(before, binding, finding);
		if (match != NULL)
			is_old[match->index] = true;
	}

	foreach_ptr(const Binding, binding, merged->bindings)
	{
		CHECK_FOR_INTERRUPTS();
		if (!is_old[binding->index])
			note_finding(before, binding, RETURNED);
	}
}

/* Records that a discover has returned each binding of the model that has no finding yet. */
void
note_all_returned(Capture *capture)
{
	foreach_ptr(const Binding, binding, bindings_with(capture, NOT_SEEN))
	{
		if (!has_stale_path(capture, binding))
			note_finding(capture, binding, RETURNED);
	}
}

/* Gives each of the keys this finding. */
static void
put_keys(NameMap *findings, const List *keys, Finding finding)
{
	foreach_ptr(const char, key, keys)
		name_map_put(findings, key, (void *) &finding_values[finding]);
}

/* Takes over these findings, which may be NULL, for the bindings that have none. */
void
adopt_findings(Capture *capture, const StoredFindings *findings)
{
	Capture other = *capture;

	if (findings == NULL)
		return;

	other.findings = name_map_create();
	put_keys(other.findings, findings->returned, RETURNED);
	put_keys(other.findings, findings->left_out, LEFT_OUT);
	foreach_ptr(const Binding, binding, bindings_with(capture, NOT_SEEN))
	{
		Finding finding = finding_of(&other, binding);

		CHECK_FOR_INTERRUPTS();
		if (finding != NOT_SEEN)
			note_finding(capture, binding, finding);
	}
}

/*
 * The findings of the model's bindings, in their order.  Only in a live model do a binding's keys
 * all name one resource: a draft may have an edited resource with its old path.
 */
StoredFindings *
list_findings(const Capture *capture, bool is_live)
{
	StoredFindings *findings = palloc0(sizeof(StoredFindings));

	foreach_ptr(const Binding, binding, capture->model->bindings)
	{
		Finding finding = finding_of(capture, binding);
		List *keys = binding_keys(capture, binding);

		CHECK_FOR_INTERRUPTS();
		if (!is_live)
			keys = list_truncate(keys, 1);
		if (finding == RETURNED)
			findings->returned = list_concat(findings->returned, keys);
		else if (finding == LEFT_OUT)
			findings->left_out = list_concat(findings->left_out, keys);
	}
	return findings;
}

/*
 * Is this a file source with several bindings?  It discovers only one, so a person has edited
 * them.
 */
static bool
is_all_hand_written(const Capture *capture)
{
	return capture->connector.is_file_source && list_length(capture->model->bindings) > 1;
}

/* The bindings that are known to be hand-written, by the table at the top of this file. */
List *
hand_written_bindings(const Capture *capture)
{
	if (is_all_hand_written(capture))
		return capture->model->bindings;
	return filter_bindings(capture->connector, bindings_with(capture, LEFT_OUT));
}

/* The hand-written bindings and the undecided ones. */
List *
protected_bindings(const Capture *capture)
{
	List *not_returned = NIL;

	if (is_all_hand_written(capture))
		return capture->model->bindings;

	foreach_ptr(Binding, binding, capture->model->bindings)
	{
		CHECK_FOR_INTERRUPTS();
		if (finding_of(capture, binding) != RETURNED)
			not_returned = lappend(not_returned, binding);
	}
	return filter_bindings(capture->connector, not_returned);
}

/* The bindings that are known to come from a discover, so that a later one may drop them. */
List *
discovered_bindings(const Capture *capture)
{
	if (is_all_hand_written(capture))
		return NIL;
	return bindings_with(capture, RETURNED);
}
