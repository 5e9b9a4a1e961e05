/*
 * opening.c
 *		Settle: opens holds, for entries that Prepare lifted and for those that it could not.
 */
#include "postgres.h"

#include "rules/drafts/draft.h"
#include "rules/holds/holds.h"

static char *
describe_hold(Binding *binding, const Entry *entry)
{
	return psprintf(entry->kind == ENTRY_EXCLUDE ? SAY_KEPT : SAY_HELD,
					describe_entry(binding, entry), binding_collection(binding));
}

/* Lifts a requirement out of the stored model. */
void
lift_by_amending(Settling *settling, Holding *holding)
{
	const char *sentence = describe_hold(holding->binding, &holding->hold->entry);

	revision_lift(settling->revision, holding->binding, &holding->hold->entry);
	settling->rebuild = true;
	settling_explain(settling, sentence);
	settling_move(settling, holding, HOLD_HELD, sentence);
}

/*
 * Has the user gone back to the live exclusion of this field, in a draft that was queued?  The
 * agent deletes that while the field is missing, so its commit cannot show which version of the
 * draft it read.
 */
static bool
is_excluded_again(Settling *settling, Binding *binding, const Entry *entry)
{
	Entry exclusion = entry_opposite(entry);

	return entry->kind == ENTRY_REQUIRE &&
		   binding_contradicts(task_follow_binding(settling_submitted(settling), binding),
							   entry) &&
		   binding_contradicts(settling_binding_before(settling, binding), entry) &&
		   outlook_lacks(outlook_of(settling->scene->outlooks, binding_collection(binding)),
						 &exclusion);
}

/* Turns an entry that Prepare lifted from the committed draft into a hold. */
void
hold_lifted_entry(Settling *settling, const Lift *lift)
{
	const Entry *entry = &lift->entry;
	Binding *binding = task_follow_binding(settling->model, lift->binding);
	HoldState state = entry->kind == ENTRY_REQUIRE ? HOLD_HELD : HOLD_KEPT;
	Holding *holding;
	bool is_new;

	if (binding == NULL || binding_entry(binding, entry->kind, entry->field) != NULL ||
		binding_contradicts(binding, entry) || is_excluded_again(settling, binding, entry))
		return;

	holding = settling_find(settling, binding, entry);
	is_new = holding == NULL;

	/* An outdated copy gets past the agent only if its user has overwritten it. */
	if (is_new && lift->added && settling_submitted(settling) != NULL &&
		lift_is_outdated(lift, settling_model_before(settling)))
		return;
	if (is_new)
		holding = settling_open(settling, binding, entry);

	/* The policy is applied once for each reset. */
	if (!is_new && holding->hold->state == HOLD_LAPSED && !holding->collection->is_reset)
		state = HOLD_LAPSED;

	holding->changed |= !span_same_bytes(holding->hold->entry.config, entry->config);
	holding->hold->entry = *entry;
	if (is_new || holding->hold->state != state)
		settling_move(settling, holding, state, describe_hold(binding, entry));
	if (!holding->just_lifted && entry->kind == ENTRY_REQUIRE && settling->write != NULL)
		settling_explain(settling, describe_hold(binding, entry));
	holding->just_lifted = true;
}

/* Logs what mode enforce would do, and says whether to do it. */
bool
enforce_or_observe(Settling *settling, Binding *binding, const Entry *entry, const char *action,
				   const char *sentence)
{
	if (settling_mode(settling) == MODE_OBSERVE)
		settling_log(settling, (Event){.action = action,
									   .detail = sentence,
									   .collection = binding_collection(binding),
									   .field = entry->field,
									   .observed = true});
	return settling_mode(settling) == MODE_ENFORCE;
}

void
open_hold(Settling *settling, Binding *binding, const Entry *entry)
{
	HoldState state = entry->kind == ENTRY_REQUIRE ? HOLD_HELD : HOLD_KEPT;
	const char *sentence = describe_hold(binding, entry);

	if (!enforce_or_observe(settling, binding, entry, hold_state_name(state), sentence))
		return;
	if (state == HOLD_HELD)
		lift_by_amending(settling, settling_open(settling, binding, entry));
	else
		settling_move(settling, settling_open(settling, binding, entry), state, sentence);
}
