/*
 * amend.c
 *		Changing a live spec's model, with the history and the rebuild that must go with it.
 *
 * A spec gets one history row in a transaction, whose model is the one that is stored.  If the
 * agent or an earlier amendment has written that row, it is revised.
 */
#include "postgres.h"

#include "rules/common/amend.h"
#include "store/ledger.h"

static bool
has_own_history(const LiveSpec *live)
{
	const HistoryRow *row = host_history_at(live, live->last_pub_id);

	return row != NULL && row->is_new;
}

/* Stores the model and explains it.  Returns the id of the history row that does so, if any. */
static FlowId
store_model(const Amendment *amendment)
{
	const LiveSpec *live = amendment->live;
	const char *detail = psprintf(SIGNATURE "%s", amendment->reason);
	FlowId earlier = amendment->before ? amendment->before->last_pub_id : 0;
	bool own_history = has_own_history(live);
	FlowId pub_id = live->last_pub_id;

	if (amendment->spec == NULL)
	{
		StoredJson stored = live->spec;

		if (own_history)
			host_revise_history(live, stored_json(&stored), detail);
		return own_history ? pub_id : 0;
	}

	/*
	 * Nothing has changed after all, so the history need not grow.  updated_at and the hash
	 * stay as the agent wrote them, or its controller would touch the spec again and again.
	 */
	if (amendment->is_round_trip && amendment->before != NULL &&
		(own_history || !amendment->rebuild))
	{
		StoredJson original = amendment->before->spec;

		if (own_history)
			host_delete_history(live);
		host_set_model(live, stored_json(&original), earlier);
		return 0;
	}

	if (own_history)
		host_revise_history(live, amendment->spec, detail);

	/* A build that was under way when the spec was last amended has the lower id. */
	if (!own_history || pub_id < earlier)
		pub_id = host_add_history(live, Max(pub_id, earlier), amendment->spec, detail);
	host_set_model(live, amendment->spec, pub_id);
	return pub_id;
}

/* Returns the id of the history row that explains the change, or zero if none was needed. */
FlowId
amend(const Amendment *amendment)
{
	FlowId pub_id = store_model(amendment);

	if (amendment->rewind && amendment->before != NULL)
		host_rewind(amendment->before);
	if (amendment->rebuild)
		host_spoil_hash(amendment->live);
	return pub_id;
}

/*
 * A build that was under way during an amendment writes a lower last_pub_id over it.  If no
 * rule has amended the spec again, its history would end with a model that is no longer live.
 */
void
amend_if_overtaken(const Write *write, const Cause *cause)
{
	LiveSpec *live;

	if (write->before == NULL || write->after->last_pub_id >= write->before->last_pub_id)
		return;

	live = host_live_spec(write->after->name, write->after->type);
	if (live == NULL || live->last_pub_id >= write->before->last_pub_id)
		return;

	(void) amend(&(Amendment){.live = live,
							  .before = write->before,
							  .spec = stored_json(&live->spec),
							  .reason = SAY_OVERTAKEN});
	ledger_log(cause,
			   (Event){.name = live->name, .action = "overtaken", .detail = SAY_OVERTAKEN});
}
