/*
 * messages.c
 *		What each rule of decide.c says: in its event, in the spec's history, or as an error.
 *
 * A spec's owner reads its history, and has never heard of holds or lifts.  The dashboard shows
 * an error's message without its detail or hint, so each has to stand alone.
 */
#include "postgres.h"

#include "reset/reset.h"

typedef struct Message
{
	const char *event; /* BY_STATE, another action of flowrules.events, or NULL for none */
	int flags;
	const char *text; /* with {names} for expand() */
} Message;

/* The event is named after the state that the hold enters. */
#define BY_STATE "state"

#define IN_HISTORY (1 << 0)
#define ONCE (1 << 1) /* the event would otherwise fill the log */

#define DUE \
	"{subject} has not come back since collection {collection} was reset. " \
	"As onIncompatibleSchemaChange is {policy}, "
#define NOT_REQUIRED \
	"{subject} is not required for now, because collection {collection} was reset and does " \
	"not have that field at the moment. The requirement and its settings are saved, and come " \
	"back by themselves when the field does.{deadline}{release}"
#define NEW_SETTINGS \
	"{subject} has new settings, which replace the saved ones. The entry was {entry}."
#define ENDED(why) "{subject} is no longer {participle}: " why ". The entry was {entry}."

static const Message messages[RULES] = {
	[RULE_HAND_BACK] =
		{BY_STATE, IN_HISTORY,
		 "{subject} is {participle} again as it was before collection {collection} "
		 "was reset, because this service no longer sets fields aside during "
		 "resets. While the collection lacks a required field, the task fails to "
		 "build."},
	[RULE_RELEASE] = {BY_STATE, IN_HISTORY,
					  "{subject} is no longer looked after: {actor} released it. If the model "
					  "lacks it, or loses it, it does not come back by itself. The entry was "
					  "{entry}."},
	[RULE_GONE] = {"superseded", IN_HISTORY,
				   ENDED("its binding, its task or its collection was removed")},
	[RULE_CONTRADICTED] = {"superseded", IN_HISTORY,
						   ENDED("the model now has the opposite entry for the field")},
	[RULE_REMOVED] = {"superseded", IN_HISTORY, ENDED("a publication removed the entry")},
	[RULE_IN_DOUBT] =
		{"refused", 0,
		 "binding \"{binding}\" of materialization {task} lacks {entry} under "
		 "\"{kind}\", which the published spec has. That entry was set aside while "
		 "collection {collection} lacked the field, and your copy may date from "
		 "then. To keep it, put it back. To remove it, publish with expectPubId: "
		 "{pub_id}."},
	[RULE_UNKNOWN] = {"declined", 0,
					  "The entry is left for the agent to answer. The fields of collection "
					  "{collection} cannot be predicted: {doubt}"},
	[RULE_NEW_CONFIG] = {NULL, IN_HISTORY, NEW_SETTINGS},

	[RULE_COMPLETE_DRAFT] =
		{"put_back", 0,
		 "The \"{kind}\" entry for field \"{field}\" of binding \"{binding}\" "
		 "is put into the draft, because collection {collection} will have "
		 "that field and the draft's user could not see the entry."},
	[RULE_KEEP] =
		{BY_STATE, 0,
		 "{subject} stays excluded, although collection {collection} does not have it "
		 "for now. The exclusion applies again when the field returns."},
	[RULE_HOLD] = {BY_STATE, IN_HISTORY, NOT_REQUIRED},
	[RULE_STILL_HELD] = {NULL, IN_HISTORY, NOT_REQUIRED},
	[RULE_REFUSE_BUILD] =
		{"refused", 0,
		 "field {field} is back in collection {collection}, and materialization "
		 "{task} was built without regard to its saved \"{kind}\" entry, "
		 "{entry}. Publish again, and the entry will be taken into account."},
	[RULE_REWIND] =
		{"rewound", 0,
		 "{subject} was built without its entry, so the previous build keeps running "
		 "until the task is built again."},
	[RULE_EXPOSED] =
		{"exposed", IN_HISTORY,
		 "{subject} is excluded, but the task has been running with it, because the "
		 "exclusion was dropped while this service was paused. Its values may be in "
		 "the destination: a backfill removes them."},
	[RULE_KEEP_AGAIN] = {NULL, IN_HISTORY,
						 "{subject} stays excluded, whether or not collection {collection} has "
						 "that field at the moment."},
	[RULE_RETURN] = {BY_STATE, IN_HISTORY,
					 "{subject} is required again, with its saved settings, because collection "
					 "{collection} has that field again."},
	[RULE_OVERWRITTEN] = {BY_STATE, IN_HISTORY,
						  "{subject} is required once more, as onIncompatibleSchemaChange is "
						  "{policy}: a build that was under way had undone that."},
	[RULE_LEFT_AGAIN] =
		{BY_STATE, IN_HISTORY,
		 "{subject} is not in collection {collection} now. Its entry is saved again, "
		 "and applies when the field returns.{deadline}"},
	[RULE_LAPSE] = {BY_STATE, IN_HISTORY,
					DUE
					"the binding carries on without it. The requirement, {entry}, comes back "
					"only if the field ever does.{release}"},
	[RULE_LAPSE_AND_BACKFILL] = {BY_STATE, IN_HISTORY,
								 DUE
								 "the binding is backfilled without it. The requirement, "
								 "{entry}, comes back only if the field ever does.{release}"},
	[RULE_ABORT] = {BY_STATE, IN_HISTORY,
					DUE
					"the requirement is back, and the task fails to build until you remove it "
					"or the field returns."},
	[RULE_DISABLE] = {BY_STATE, IN_HISTORY,
					  DUE "the requirement is back and the {target} is disabled. Remove the "
						  "requirement or bring the field back, then enable it."},

	[RULE_DISABLED] =
		{BY_STATE, 0,
		 "{subject} is required again, and its {target} is disabled until a person "
		 "enables it."},
	[RULE_OWN_ENTRY] = {BY_STATE, IN_HISTORY, NEW_SETTINGS},
	[RULE_RESTORED] = {BY_STATE, 0,
					   "{subject} is back in the collection, and is {participle} as before."},
	[RULE_NEW_IN_DRAFT] =
		{"refused", 0,
		 "required projection {field} does not exist in collection "
		 "{collection}: this draft resets {collection}, which forgets its "
		 "inferred fields, and binding \"{binding}\" of materialization {task} "
		 "did not require that field before. Check its name, or require it once "
		 "the reset is published and the field is back."},
	[RULE_NEW_REQUIREMENT] =
		{"refused", 0,
		 "required projection {field} does not exist in collection "
		 "{collection}, and binding \"{binding}\" of materialization {task} "
		 "did not require it before"},
	[RULE_GROUP_BY] =
		{"blocked", 0,
		 "Binding \"{binding}\" groups by field \"{field}\", which the reset "
		 "removes. Declare the field in the collection's schema, or change groupBy."},
	[RULE_NOT_INFERRED] =
		{"blocked", 0,
		 "Binding \"{binding}\" requires field \"{field}\", which the "
		 "collection's new schema removes, reset or not. Keep the field in the "
		 "schema, or stop requiring it."},
	[RULE_WILL_KEEP] = {NULL, 0, "The exclusion stays in the model."},
	[RULE_LIFT_FROM_DRAFT] = {"lifted", 0,
							  "The \"{kind}\" entry for field \"{field}\" of binding "
							  "\"{binding}\" is lifted from the draft, because collection "
							  "{collection} will lack that field. It is held if the draft is "
							  "published, and goes back into the draft if not."},
	[RULE_LIFT] = {BY_STATE, IN_HISTORY, NOT_REQUIRED},

	[RULE_PURGE_PARENT] =
		{"backfilled", IN_HISTORY,
		 "{subject} is excluded, but has come back inside an object that became "
		 "a column of its own after the reset. The binding is backfilled, which "
		 "removes that column."},
	[RULE_FILL_COLUMN] =
		{"backfilled", IN_HISTORY,
		 "Rows that were written since the reset may lack field \"{field}\", so "
		 "binding \"{binding}\" is backfilled."},
	[RULE_COLUMN_GAP] =
		{NULL, IN_HISTORY,
		 "Rows that were written since the reset may lack field \"{field}\". As "
		 "onIncompatibleSchemaChange is {policy}, binding \"{binding}\" is not "
		 "backfilled; raise its backfill counter to fill the column in."},

	[RULE_KEEP_COUNTER] = {"overtaken", IN_HISTORY,
						   "Binding \"{binding}\" is still due its backfill, so its counter is "
						   "raised to {counter} again."},
	[RULE_GIVE_PATH] = {"adjusted", 0,
						"Binding \"{binding}\" gets its published _meta.path in the draft, by "
						"which the agent knows it."},
	[RULE_GIVE_COUNTER] =
		{"adjusted", 0,
		 "Binding \"{binding}\" gets its published backfill counter, {counter}, "
		 "in the draft."},
	[RULE_ABORT_ACCEPTED] =
		{"adjusted", 0,
		 "Binding \"{binding}\" has onIncompatibleSchemaChange: abort, but a "
		 "reset has been accepted, so its backfill counter is raised to "
		 "{counter} in the draft."},
	[RULE_ABORT_BLOCKS] = {"blocked", 0,
						   "Binding \"{binding}\" has onIncompatibleSchemaChange: abort, and a "
						   "reset would backfill it. {accept}"},
	[RULE_ABORT_REKEYED] =
		{"blocked", 0,
		 "Binding \"{binding}\" has onIncompatibleSchemaChange: abort, and the "
		 "collection's key changes, which that policy never allows. Publish "
		 "the materialization with another policy."},
	[RULE_CONSENT_USED] = {"accepted", IN_HISTORY,
						   "Binding \"{binding}\" is backfilled although "
						   "onIncompatibleSchemaChange is abort, because the reset of "
						   "{collection} was accepted. A later reset must be accepted again."},
	[RULE_MAY_DISABLE] =
		{NULL, 0,
		 "Binding \"{binding}\" has onIncompatibleSchemaChange: {policy}, so the "
		 "agent may disable the {target} at the reset."},

	[RULE_TOO_MANY] = {"declined", 0, "The task is left to the agent. {doubt}"},
	[RULE_ADVANCE] =
		{"adjusted", 0,
		 "Only saved entries have returned to the task since this draft was made, so "
		 "its expect_pub_id is advanced."},
	[RULE_BUILD_AGAIN] =
		{"woken", 0,
		 "Entries that are back in the model have not been built, and the task's "
		 "controller is backing off. It is asked to build them now."},
	[RULE_KEPT_AGAIN] = {"kept_again", ONCE,
						 "Kept exclusions that a build had deleted are back in the model: "
						 "{counter}."},

	[RULE_PROJECTION_COLLIDES] =
		{"superseded", IN_HISTORY,
		 ENDED("the collection's documents now have a field of that name")},
	[RULE_KEEP_PROJECTION] =
		{BY_STATE, 0,
		 "{subject} stays in the model, although the collection does not have "
		 "its location for now. It applies again when the location returns."},
	[RULE_PROJECTION_AGAIN] =
		{NULL, IN_HISTORY,
		 "{subject} stays in the model, and applies whenever the collection "
		 "has its location."},
	[RULE_PROJECTION_RESTORED] = {BY_STATE, 0, "{subject} has its location again."}};

static const char *
deadline_of(const TaskFacts *task, const Action *action)
{
	static const char *const outcomes[POLICIES] = {
		[POLICY_BACKFILL] = "the binding carries on without it",
		[POLICY_ABORT] = "the task fails to build until you remove the requirement",
		[POLICY_DISABLE_BINDING] = "the binding is disabled",
		[POLICY_DISABLE_TASK] = "the task is disabled"};
	const Hold *hold = action->entry->hold;

	if ((action->state == HOLD_NONE && hold ? hold->state : action->state) != HOLD_HELD)
		return "";
	return psprintf(
		" If the field is not back within %s of the collection's first new data, %s.",
		task->state.grace, outcomes[action->binding->policy]);
}

static const char *
how_to_release(const TaskFacts *task, const Entry *entry)
{
	const char *command = state_api_command("release", task->name, entry->field);

	return command ? psprintf(" To give it up instead, run: %s", command) : "";
}

/* The dashboard never drafts a materialization with a reset, so the counter is no way out there. */
static const char *
how_to_accept(const TaskFacts *task)
{
	const char *command = state_api_command("accept_reset", task->name, NULL);

	if (task->step != STEP_DRAFT)
		return "Raise its backfill counter, or choose another policy.";
	if (command != NULL)
		return psprintf("To accept that, run this and then publish again: %s", command);
	return psprintf("To accept that, have an operator run SELECT flowrules.accept_reset('%s') "
					"and publish again, or raise its backfill counter in this draft.",
					task->name);
}

/* A config that has been replaced is quoted as it was saved. */
static const Entry *
quoted_entry(const Action *action)
{
	if (action->rule == RULE_OWN_ENTRY || action->rule == RULE_NEW_CONFIG)
		return &action->entry->hold->entry;
	return &action->entry->entry;
}

static const char *
expand_for_entry(const TaskFacts *task, const Action *action, const char *name)
{
	static const char *const participles[] = {[ENTRY_REQUIRE] = "required",
											  [ENTRY_EXCLUDE] = "excluded",
											  [ENTRY_PROJECTION] = "kept"};
	const Entry *entry = quoted_entry(action);

	if (strcmp(name, "field") == 0)
		return entry->field;
	if (strcmp(name, "kind") == 0)
		return entry_kind_name(entry->kind);
	if (strcmp(name, "entry") == 0)
		return entry_text(entry);
	if (strcmp(name, "participle") == 0)
		return participles[entry->kind];
	if (strcmp(name, "deadline") == 0)
		return deadline_of(task, action);
	if (strcmp(name, "release") == 0)
		return how_to_release(task, entry);

	Assert(strcmp(name, "subject") == 0);
	if (entry->kind == ENTRY_PROJECTION)
		return psprintf("Projection \"%s\"", entry->field);
	return psprintf("Field \"%s\" of binding \"%s\"", entry->field,
					binding_label(action->binding->binding));
}

static const char *
expand(const TaskFacts *task, const Action *action, const char *name)
{
	if (strcmp(name, "task") == 0)
		return task->name;
	if (strcmp(name, "pub_id") == 0)
		return psprintf(
			"\"%016llx\"",
			(unsigned long long) (task->before ? task->before : task->live)->last_pub_id);
	if (strcmp(name, "counter") == 0)
		return psprintf("%u", action->counter);
	if (strcmp(name, "doubt") == 0)
		return action->entry ? action->entry->doubt : task->too_many;
	if (strcmp(name, "actor") == 0)
		return state_actor();
	if (strcmp(name, "accept") == 0)
		return how_to_accept(task);
	if (strcmp(name, "binding") == 0)
		return binding_label(action->binding->binding);
	if (strcmp(name, "collection") == 0)
		return binding_collection(action->binding->binding);
	if (strcmp(name, "policy") == 0)
		return policy_name(action->binding->policy);
	if (strcmp(name, "target") == 0)
		return action->binding->policy == POLICY_DISABLE_TASK ? "task" : "binding";
	return expand_for_entry(task, action, name);
}

char *
action_sentence(const TaskFacts *task, const Action *action)
{
	const char *rest = messages[action->rule].text;
	StringInfoData sentence;
	const char *open;

	initStringInfo(&sentence);
	while ((open = strchr(rest, '{')) != NULL)
	{
		size_t length = strcspn(open + 1, "}");

		appendBinaryStringInfo(&sentence, rest, (int) (open - rest));
		appendStringInfoString(&sentence, expand(task, action, pnstrdup(open + 1, length)));
		rest = open + length + 2;
	}
	appendStringInfoString(&sentence, rest);
	return sentence.data;
}

/* What the spec's history is to say, a line for each action; or NULL. */
char *
actions_history(const TaskFacts *task, const List *actions)
{
	StringInfoData lines;

	initStringInfo(&lines);
	foreach_ptr(const Action, action, actions)
	{
		if (messages[action->rule].flags & IN_HISTORY && !action->observed)
			appendStringInfo(&lines, "%s%s", lines.len > 0 ? "\n" : "",
							 action_sentence(task, action));
	}
	return lines.len > 0 ? lines.data : NULL;
}

/* Call it once the new holds have their ids. */
List *
actions_events(const TaskFacts *task, const List *actions)
{
	List *events = NIL;

	foreach_ptr(const Action, action, actions)
	{
		const Message *message = &messages[action->rule];
		const EntryFacts *e = action->entry;

		if (message->event == NULL)
			continue;
		events = lappend(
			events,
			palloc_copy(
				Event, .name = task->name,
				.action = strcmp(message->event, BY_STATE) == 0 ? hold_state_name(action->state)
																: message->event,
				.detail = action_sentence(task, action),
				.collection =
					action->binding ? binding_collection(action->binding->binding) : NULL,
				.field = e ? e->entry.field : NULL,
				.value = e ? span_to_cstring(quoted_entry(action)->config) : NULL,
				.hold_id = e && e->hold ? e->hold->id : 0, .observed = action->observed,
				.once = message->flags & ONCE));
	}
	return events;
}

/* The error to raise, if an action refuses the draft or the commit; or NULL. */
ErrorData *
actions_refusal(const TaskFacts *task, const List *actions)
{
	foreach_ptr(const Action, action, actions)
	{
		bool is_new = action->rule == RULE_NEW_IN_DRAFT || action->rule == RULE_NEW_REQUIREMENT;

		if (action->effects & DO_REFUSE)
			return palloc_copy(ErrorData, .elevel = ERROR,
							   .sqlerrcode = is_new ? ERRCODE_CHECK_VIOLATION
													: ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
							   .message = action_sentence(task, action));
	}
	return NULL;
}
