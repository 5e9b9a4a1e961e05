/*
 * keep.c
 *		Keep: takes back what an auto-discover did to hand-written bindings, at its commit.
 *
 * Gate cannot stop a discover that is already under way, or the first one of a capture that it
 * has not seen.  Editing the model alone would change nothing that runs, so the build is rewound
 * and the edges are put back too.  An error fails the commit.
 */
#include "postgres.h"

#include "discover/discover.h"

#define SELECT_TARGETS "SELECT FROM public.live_specs WHERE catalog_name = ANY ($1)"

#define MSG_NOT_AUTO_DISCOVER "This was not an automatic discovery, so its removals stand."

static bool
looks_like_auto_discover(const Write *write)
{
	const HistoryRow *row;

	if (write->before == NULL || !write->after->spec.datum || write_is_touch(write))
		return false;
	row = host_history_at(write->after, write->after->last_pub_id);
	return history_is_auto_discover(row) && row->is_new;
}

/* The history cannot tell such a row from one that lost bindings, so recovery is told. */
static void
note_intended_removal(const Write *write, const char *reason, const Cause *cause, RuleMode mode)
{
	STATEMENT(
		query, ON_STATE,
		"INSERT INTO flowrules._intended_removals VALUES ($1, $2) ON CONFLICT DO NOTHING");

	query_run(&query, ARGS(arg_text(write->after->name), arg_id(write->after->last_pub_id)));
	if (mode == MODE_ENFORCE)
		log_event(cause,
				  (Event){.name = write->after->name, .action = "declined", .detail = reason});
}

/* Puts back the writes_to and the edges that a capture had before this transaction. */
static void
restore_targets(const LiveSpec *before)
{
	STATEMENT(find_targets, ON_HOST, SELECT_TARGETS);
	STATEMENT(lock_targets, ON_HOST, SELECT_TARGETS " FOR KEY SHARE SKIP LOCKED");
	STATEMENT(set_array, RUNS_HOST_CODE,
			  "UPDATE public.live_specs SET writes_to = $2 WHERE id::macaddr8 = $1");
	STATEMENT(delete_edges, RUNS_HOST_CODE,
			  "DELETE FROM public.live_spec_flows "
			  "WHERE source_id::macaddr8 = $1 AND flow_type::text = 'capture'");
	STATEMENT(add_edges, RUNS_HOST_CODE,
			  "INSERT INTO public.live_spec_flows (source_id, target_id, flow_type) "
			  "SELECT $1, id, 'capture' FROM public.live_specs "
			  "WHERE catalog_name::text = ANY ($2)");
	Arg id = arg_id(before->id);
	Arg targets = arg_datum(TEXTARRAYOID, before->writes_to);

	/* An edge's foreign key would wait for a reader's commit, which may be waiting for ours. */
	if (query_run(&lock_targets, ARGS(targets)) < query_run(&find_targets, ARGS(targets)))
		report_concurrent_change(psprintf("a collection of %s", before->name));

	query_run(&set_array, ARGS(id, targets));
	query_run(&delete_edges, ARGS(id));
	query_run(&add_edges, ARGS(id, targets));
}

/* Not even a reset leaves a trace, since nothing acts on one before it has committed. */
static void
restore_collection(Write *write)
{
	host_delete_history(write->after);
	host_set_model(write->after, stored_json(write->before->spec), write->before->last_pub_id);
	host_rewind(write->before);
	write->undone = true;
}

/* The writes that changed one of the rescued collections, which are narrowed to those. */
static List *
find_overwritten(Rescue *rescue, const List *writes)
{
	NameMap *by_name = name_map_create();
	const List *collections = rescue->collections;
	List *overwritten = NIL;

	foreach_ptr(Write, write, writes)
		name_map_put(by_name, write->after->name, write);

	rescue->collections = NIL;
	foreach_ptr(char, name, collections)
	{
		Write *write = name_map_get(by_name, name);

		if (write == NULL || write->before == NULL || write_is_touch(write))
			continue;
		overwritten = lappend(overwritten, write);
		rescue->collections = lappend(rescue->collections, name);
	}
	return overwritten;
}

static Capture
read_stored(const LiveSpec *live, Connector connector)
{
	Capture capture = read_capture(live->name, connector, stored_json(live->spec));

	task_check(capture.model, psprintf("the stored spec of %s", live->name));
	return capture;
}

static void
keep_hand_written(const Write *write, const List *writes, Connector connector, RuleMode mode)
{
	Capture before = read_stored(write->before, connector);
	Capture after = read_stored(write->after, connector);
	Cause cause = {.pub_id = write->after->last_pub_id};
	Event event = {.name = write->after->name,
				   .action = "bindings_kept",
				   .observed = mode == MODE_OBSERVE};
	List *hand_written;
	List *overwritten;
	List *replaced;
	Rescue rescue;
	bool is_as_before;

	find_live_roots(&before, write->before);
	add_returned_roots(&before, after.model);
	remember_discover(&after, 0, NIL);
	hand_written = hand_written_bindings(&before);
	if (hand_written == NIL && connector.is_file_source &&
		(replaced = capture_dropped_bindings(before.model, after.model)) != NIL)
		note_intended_removal(write, psprintf(MSG_ROOT_MOVED, describe_bindings(replaced)),
							  &cause, mode);

	rescue = capture_rescue(before.model, after.model, hand_written, connector.is_file_source);
	overwritten = find_overwritten(&rescue, writes);
	if (rescue.dropped == NIL && rescue.withheld == NIL && overwritten == NIL)
		return;

	event.detail = describe_rescue(&rescue, connector);
	log_event(&cause, event);
	if (mode != MODE_ENFORCE)
		return;

	foreach_ptr(Write, collection, overwritten)
		restore_collection(collection);
	is_as_before = canonical_equal(span_of_text(rescue.spec), before.model->root);
	(void) amend(&(Amendment){.live = write->after,
							  .before = write->before,
							  .spec = is_as_before ? before.model->spec : rescue.spec,
							  .reason = is_as_before ? NULL : event.detail,
							  .keeps_pub_id = is_as_before,
							  .rebuild = true,
							  .rewind = true});
	restore_targets(write->before);
}

/* Auto-discover has no publications row, so not even the system user can pass a draft off as one. */
static void
keep_capture(const Write *write, const List *writes, const FlowPublication *publication)
{
	Connector connector = find_connector(stored_json(write->after->spec));
	Cause cause = publication_cause(publication);
	bool is_auto_discover = connector.is_listed && looks_like_auto_discover(write);
	RuleMode mode =
		is_auto_discover ? state_mode(RULE_FILE_SOURCES, write->after->name) : MODE_OFF;

	if (is_auto_discover && publication != NULL)
		note_intended_removal(write, MSG_NOT_AUTO_DISCOVER, &cause, mode);
	else if (is_auto_discover && mode != MODE_OFF)
		keep_hand_written(write, writes, connector, mode);

	/* A capture that is deleted, or changes its connector, may leave a gate behind. */
	if (connector.is_listed ||
		(write->before != NULL && !write_is_touch(write) &&
		 (*connector.image == '\0' ||
		  strcmp(connector.image, capture_image(stored_json(write->before->spec))) != 0)))
		gate_commit(write, connector, &cause, is_auto_discover && publication == NULL);
}

/* For the agent's writes in one commit.  A controller has no publication. */
void
keep_commit(const List *writes, const FlowPublication *publication)
{
	foreach_ptr(const Write, write, writes)
	{
		MemoryContext outer;

		if (write->after->type != SPEC_CAPTURE)
			continue;
		outer = scratch_begin();
		keep_capture(write, writes, publication);
		scratch_end(outer);
	}
}
