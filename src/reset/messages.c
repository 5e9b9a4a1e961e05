/*
 * messages.c
 *		What each action says: in its event, in the spec's history, or as an error.
 *
 * A spec's owner reads its history, and has never heard of holds or lifts.  The dashboard shows
 * an error's message without its detail or hint, so each has to stand alone.
 */
#include "postgres.h"

#include "db/callers.h"
#include "reset/messages.h"
#include "reset/step.h"

typedef enum MessageFlags
{
	IN_HISTORY = 1 << 0,
	IN_LIVE_HISTORY = 1 << 1, /* but not for a draft, whose commit tells the outcome */
	ONCE = 1 << 2			  /* the event would otherwise fill the log */
} MessageFlags;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order in which it reads best */
typedef struct Message
{
	const char *event; /* the action in flowrules.events, or NULL for none */
	int flags;
	const char *text; /* with {names} for expand() */
	int sqlstate;	  /* of a refusal */
} Message;

#define DUE \
	"{subject} has not come back since collection {collection} was reset. " \
	"As onIncompatibleSchemaChange is {policy}, "
#define HOW_TO_REMOVE \
	" To remove a requirement from resource._meta.held, delete it there and leave \"held\", " \
	"even if that is empty."

static const Message messages[REASONS] = {
	/* An entry moves. */
	[REASON_LIFTED] =
		{"lifted", IN_LIVE_HISTORY,
		 "The \"{kind}\" entry for field \"{field}\" of binding \"{binding}\" moves "
		 "to resource._meta.held, because collection {collection} lacks that field."},
	[REASON_PUT_IN_FIELDS] =
		{"put_back", IN_LIVE_HISTORY,
		 "The \"{kind}\" entry for field \"{field}\" of binding \"{binding}\" "
		 "moves from resource._meta.held to \"fields\", because {why_back}."},
	[REASON_CLIENT_DROPPED] = {"put_back", IN_HISTORY,
							   "{subject} stays {participle}: the submitted binding had no "
							   "resource._meta.held at all, where the published one has "
							   "{entry}." HOW_TO_REMOVE},
	[REASON_DASHBOARD_DROPPED] =
		{"put_back", IN_HISTORY,
		 "{subject} stays {participle}: its entry, {entry}, had been moved "
		 "in this draft, and was then lost from it. To remove it, start "
		 "a new draft."},
	[REASON_OWED] = {"put_back", IN_HISTORY,
					 "{subject} is back in the model, which had lacked its entry, "
					 "{entry}, through no wish of yours."},
	[REASON_CALLER_EXCLUDED] = {"excluded", IN_HISTORY,
								"{subject} is excluded in advance: {actor} asked for that."},
	[REASON_STALE_ENTRY] = {"overtaken", 0,
							"{subject} is taken out again: a build had brought it back."},
	[REASON_PARENT_EXCLUDED] =
		{"parent_excluded", IN_HISTORY,
		 "{subject} is excluded for now. It would otherwise be one column, "
		 "with an excluded field in it."},
	[REASON_PARENT_FREED] = {"parent_freed", IN_HISTORY,
							 "{subject} no longer has to be excluded for the sake of a field "
							 "inside it."},
	[REASON_MALFORMED_DROPPED] = {"adjusted", IN_HISTORY,
								  "The resource._meta.held of binding \"{binding}\" is written "
								  "afresh, because {problem}. It was {held}."},

	/* A hold moves. */
	[REASON_KEPT] =
		{"kept", IN_HISTORY,
		 "{subject} stays {participle}, although collection {collection} does not have "
		 "it for now. That applies as soon as it does."},
	[REASON_HELD] =
		{"held", IN_HISTORY,
		 "{subject} is not required for now, because collection {collection} does not "
		 "have that field at the moment. The requirement waits under {place}, and "
		 "applies again when the field is back.{deadline}{release}"},
	[REASON_RETURNING] =
		{"returning", IN_HISTORY,
		 "{subject} is back in collection {collection}, and is {participle} as "
		 "before."},
	[REASON_RESTORED] = {"restored", 0,
						 "{subject} is back in the collection, and the task is built with its "
						 "entry."},
	[REASON_RESTORED_AT_ONCE] = {"restored", IN_HISTORY,
								 "{subject} is back in collection {collection}, and is "
								 "{participle} as before."},
	[REASON_LAPSED] = {"lapsed", IN_HISTORY,
					   DUE "the binding carries on without it. The requirement, {entry}, stays "
						   "under resource._meta.held in case the field ever does.{release}"},
	[REASON_ABORTED] = {"aborted", IN_HISTORY,
						DUE
						"the requirement is back, and the task fails to build until you remove "
						"it or the field returns."},
	[REASON_DISABLING] = {"disabling", IN_HISTORY,
						  DUE
						  "the requirement is back and the {target} is disabled. Remove the "
						  "requirement or bring the field back, then enable it."},
	[REASON_DISABLED] =
		{"disabled", 0,
		 "{subject} is required again, and its {target} is disabled until a person "
		 "enables it."},
	[REASON_REMOVED] =
		{"superseded", IN_HISTORY,
		 "{subject} is no longer {participle}: a publication removed the entry. The "
		 "entry was {entry}."},
	[REASON_GONE] =
		{"superseded", IN_HISTORY,
		 "{subject} no longer waits for collection {collection}: the binding reads "
		 "another, or it, its task or the collection is gone. The entry was {entry}."},
	[REASON_NEW_SETTINGS] = {NULL, IN_HISTORY,
							 "{subject} has new settings. The entry was {saved_entry}."},
	[REASON_RELEASED] =
		{"released", IN_HISTORY,
		 "{subject} is no longer {participle}: {actor} released it. The entry was "
		 "{entry}."},
	[REASON_HOLD_RELEASED] =
		{"released", IN_HISTORY,
		 "{subject} is no longer looked after: {actor} released it. Its entry, "
		 "{entry}, is left where it is."},
	[REASON_DETACHED] =
		{"released", IN_HISTORY,
		 "{subject} is {participle} as it was, by the entry {entry}, and this "
		 "service no longer looks after that. While collection {collection} lacks "
		 "the field, a requirement fails the task's builds, and Flow deletes any "
		 "other entry."},

	/* A build is wrong. */
	[REASON_BUILD_REFUSED] =
		{"refused", 0,
		 "field {field} is in collection {collection} now, and materialization "
		 "{task} was built without regard to its \"{kind}\" entry, {entry}. "
		 "Publish again, and the entry will be taken into account.",
		 ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE},
	[REASON_REWOUND] =
		{"rewound", 0,
		 "{subject} was built without its entry, so the previous build keeps running "
		 "until the task is built again."},
	[REASON_POLICY_TAKEN_BACK] =
		{NULL, IN_HISTORY,
		 "What onIncompatibleSchemaChange did to {whole} in this build is "
		 "taken back, because the build lacked an entry."},
	[REASON_OVERTAKEN] =
		{"overtaken", 0,
		 "A build that was under way had undone an automatic change to {whole}, "
		 "which is made again."},
	[REASON_EXPOSED] =
		{"exposed", IN_HISTORY,
		 "{subject} must not be a column, but the task has been built with it while "
		 "this service was paused. Its values may be in the destination: a backfill "
		 "empties the column."},

	/* A model is refused. */
	[REASON_MALFORMED] = {"refused", 0, "in materialization {task}, {problem}",
						  ERRCODE_INVALID_PARAMETER_VALUE},
	[REASON_NUL] =
		{"refused", 0,
		 "the \"{kind}\" entry for field {field} in binding \"{binding}\" of "
		 "materialization {task} contains \\u0000, which Flow does not allow in a spec",
		 ERRCODE_INVALID_PARAMETER_VALUE},
	[REASON_NEW_IN_DRAFT] =
		{"refused", 0,
		 "required projection {field} does not exist in collection "
		 "{collection}: this draft resets {collection}, which forgets its "
		 "inferred fields, and binding \"{binding}\" of materialization {task} "
		 "did not require that field before. Check its name, or require it once "
		 "the reset is published and the field is back.",
		 ERRCODE_CHECK_VIOLATION},
	[REASON_NO_SUCH_FIELD] =
		{"refused", 0,
		 "{participle} projection {field} does not exist in collection "
		 "{collection}, and no reset excuses that for binding \"{binding}\" of "
		 "materialization {task}",
		 ERRCODE_CHECK_VIOLATION},
	[REASON_UNACCOUNTED] =
		{"refused", 0,
		 "the draft of materialization {task} changed while it was being "
		 "published, and binding \"{binding}\" may have lost entries. Publish "
		 "again.",
		 ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE},
	[REASON_OUTDATED] =
		{"refused", 0,
		 "{task} was amended while it was being published, and has the \"{kind}\" "
		 "entry {entry}, which this draft lacks. Make your change again, starting "
		 "from the live spec.",
		 ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE},
	[REASON_NO_ROOM] =
		{"refused", 0,
		 "the entries of materialization {task} for missing fields would take more "
		 "than 32 MB to hold. Remove some, or shorten the resources of their bindings.",
		 ERRCODE_PROGRAM_LIMIT_EXCEEDED},

	/* A reset needs something, or is in for something. */
	[REASON_GIVEN_PATH] =
		{"adjusted", 0,
		 "Binding \"{binding}\" gets its published _meta.path in the draft, by "
		 "which the agent knows it."},
	[REASON_GIVEN_COUNTER] = {"adjusted", 0,
							  "Binding \"{binding}\" gets its published backfill counter, "
							  "{counter}, in the draft."},
	[REASON_ABORT_ACCEPTED] =
		{"adjusted", 0,
		 "Binding \"{binding}\" has onIncompatibleSchemaChange: abort, but a "
		 "reset has been accepted, so its backfill counter is raised to "
		 "{counter} in the draft."},
	[REASON_CONSENT_USED] =
		{"accepted", IN_HISTORY,
		 "Binding \"{binding}\" is backfilled although "
		 "onIncompatibleSchemaChange is abort, because the reset of "
		 "{collection} was accepted. A later reset must be accepted again."},
	[REASON_ABORT_BLOCKS] =
		{"blocked", 0,
		 "Binding \"{binding}\" has onIncompatibleSchemaChange: abort, and a "
		 "reset would backfill it. {accept}"},
	[REASON_NEW_KEY_BLOCKS] =
		{"blocked", 0,
		 "Binding \"{binding}\" has onIncompatibleSchemaChange: abort, and "
		 "the collection's key changes. Publish the materialization with "
		 "another policy. Only the newest versions of Flow accept a raised "
		 "backfill counter instead."},
	[REASON_NULL_KEY_BLOCKS] =
		{"blocked", 0,
		 "Binding \"{binding}\" has field \"{null_key}\" in its table's key, "
		 "and only the inferred schema, which the reset forgets, says that it "
		 "is never null. SQL destinations refuse such a key. In the "
		 "collection's schema, make the field required and not null, or give "
		 "it a default."},
	[REASON_GROUP_BY_BLOCKS] =
		{"blocked", 0,
		 "Binding \"{binding}\" groups by field \"{field}\", which the reset "
		 "removes. Declare the field in the collection's schema, or change "
		 "groupBy."},
	[REASON_EDIT_BLOCKS] =
		{"blocked", 0,
		 "Binding \"{binding}\" requires field \"{field}\", which the "
		 "collection's new schema removes, reset or not. Keep the field in the "
		 "schema, or stop requiring it."},
	[REASON_MAY_DISABLE] =
		{NULL, 0,
		 "Binding \"{binding}\" has onIncompatibleSchemaChange: {policy}. Flow "
		 "from before May 2026 disables the {target} at a reset, and later "
		 "versions backfill the binding."},
	[REASON_WILL_KEEP] = {NULL, 0, "The exclusion stays in the model."},

	/* A return needs something. */
	[REASON_COLUMN_FILLED] =
		{"backfilled", IN_HISTORY,
		 "Rows that were written since the reset may lack field \"{field}\", "
		 "so binding \"{binding}\" is backfilled."},
	[REASON_COLUMN_GAP] =
		{"not_backfilled", IN_HISTORY,
		 "Rows that were written since the reset may lack field \"{field}\". "
		 "Binding \"{binding}\", whose onIncompatibleSchemaChange is {policy}, is "
		 "not backfilled; raise its backfill counter to fill the column in."},
	[REASON_RETURN_ACCEPTED] =
		{"accepted", IN_HISTORY,
		 "{subject} is back, but the task fails to build with it, as it does "
		 "if the field's type has changed. A backfill has been accepted, so "
		 "the binding's counter is raised to {counter}."},
	[REASON_WOKEN] = {"woken", 0,
					  "Entries that are back in the model have not been built, and the task's "
					  "controller is backing off. It is asked to build them now."},

	/* The rest. */
	[REASON_KEPT_AGAIN] =
		{"kept_again", ONCE,
		 "Entries that a build had deleted are back in the model: {counter}."},
	[REASON_UNPREDICTABLE] =
		{"declined", 0,
		 "The entries of binding \"{binding}\" are left for the agent to "
		 "answer. The fields of collection {collection} cannot be predicted: "
		 "{doubt}"},
	[REASON_TOO_LARGE] =
		{"declined", 0,
		 "The task is left to the agent. Its entries on reset collections would "
		 "take more than 32 MB to hold."},
	[REASON_RENAME_KEPT] =
		{"kept", IN_HISTORY,
		 "{subject} stays in the model, although the collection does not have "
		 "its location for now. It applies again when the location returns."},
	[REASON_RENAME_COLLIDES] = {
		"superseded", IN_HISTORY,
		"{subject} is no longer kept: the collection's documents now have "
		"a field of that name. The entry was {entry}."}};

/*
 * The names in braces.
 */

/* The sentence that tells what the policy will do, and when. */
static const char *
deadline_of(const TaskFacts *task, const Action *action)
{
	static const char *const outcomes[POLICIES] = {
		[POLICY_BACKFILL] = "the binding carries on without it",
		[POLICY_ABORT] = "the task fails to build until you remove the requirement",
		[POLICY_DISABLE_BINDING] = "the binding is disabled",
		[POLICY_DISABLE_TASK] = "the task is disabled"};

	return psprintf(
		" If the field is not back within %s of the collection's first new data, %s.",
		state_grace_in_words(task->name), outcomes[action->binding->policy]);
}

/* The sentence with the command that gives the entry up, if tenants have one. */
static const char *
how_to_release(const TaskFacts *task, const Action *action)
{
	const char *command = state_api_command("release", task->name, action->entry->entry.field,
											binding_collection(action->binding->binding));

	return command ? psprintf(" To give it up, delete it there, or run: %s", command) : "";
}

/* The dashboard never drafts a materialization with a reset, so the counter is no way out there. */
static const char *
how_to_accept(const TaskFacts *task)
{
	const char *command = state_api_command("accept_reset", task->name, NULL, NULL);

	if (task->step != STEP_DRAFT)
		return "Raise its backfill counter, or choose another policy.";
	if (command != NULL)
		return psprintf("To accept that, run this and then publish again: %s", command);
	return psprintf("To accept that, have an operator run SELECT flowrules.accept_reset('%s') "
					"and publish again, or raise its backfill counter in this draft.",
					task->name);
}

/* Why an entry moves to "fields". */
static const char *
why_back(const Action *action)
{
	if (!action->binding->will_run)
		return "the binding does not run";
	if (action->entry->field == FIELD_PRESENT)
		return "the collection has that field";
	return "it is for Flow to judge";
}

/* The text for a name in braces that is about the entry. */
static const char *
expand_for_entry(const TaskFacts *task, const Action *action, const char *name)
{
	static const char *const participles[] = {[ENTRY_REQUIRE] = "required",
											  [ENTRY_EXCLUDE] = "excluded",
											  [ENTRY_PARENT] = "excluded",
											  [ENTRY_PROJECTION] = "kept"};
	const Entry *entry = &action->entry->entry;

	if (strcmp(name, "field") == 0)
		return entry->field;
	if (strcmp(name, "kind") == 0)
		return entry_kind_name(entry->kind == ENTRY_PARENT ? ENTRY_EXCLUDE : entry->kind);
	if (strcmp(name, "entry") == 0)
		return entry_text(entry);
	if (strcmp(name, "saved_entry") == 0)
		return entry_text(&action->entry->hold->entry);
	if (strcmp(name, "participle") == 0)
		return participles[entry->kind];
	if (strcmp(name, "why_back") == 0)
		return why_back(action);
	if (strcmp(name, "deadline") == 0)
		return deadline_of(task, action);
	if (strcmp(name, "release") == 0)
		return how_to_release(task, action);

	Assert(strcmp(name, "subject") == 0);
	if (entry->kind == ENTRY_PROJECTION)
		return psprintf("Projection \"%s\"", entry->field);
	return psprintf("Field \"%s\" of binding \"%s\"", entry->field,
					binding_label(action->binding->binding));
}

/* The text for a name in braces that is about the binding, or its entry. */
static const char *
expand_for_binding(const TaskFacts *task, const Action *action, const char *name)
{
	const BindingFacts *b = action->binding;

	if (strcmp(name, "binding") == 0)
		return binding_label(b->binding);
	if (strcmp(name, "collection") == 0)
		return binding_collection(b->binding);
	if (strcmp(name, "policy") == 0)
		return policy_name(b->policy);
	if (strcmp(name, "target") == 0)
		return b->policy == POLICY_DISABLE_TASK ? "task" : "binding";
	if (strcmp(name, "place") == 0)
		return b->will_run ? "resource._meta.held"
						   : "\"fields\" while the binding does not run";
	if (strcmp(name, "held") == 0)
		return span_to_cstring(b->binding->held);
	if (strcmp(name, "problem") == 0)
		return b->held_problem;
	if (strcmp(name, "doubt") == 0)
		return b->doubt;
	if (strcmp(name, "null_key") == 0)
		return b->nullable_key;
	return expand_for_entry(task, action, name);
}

/* The text for any name in braces. */
static const char *
expand(const TaskFacts *task, const Action *action, const char *name)
{
	if (strcmp(name, "task") == 0)
		return task->name;
	if (strcmp(name, "counter") == 0)
		return psprintf("%u", action->counter);
	if (strcmp(name, "actor") == 0)
		return state_actor();
	if (strcmp(name, "accept") == 0)
		return how_to_accept(task);
	if (strcmp(name, "whole") == 0 && action->binding == NULL)
		return "the task";
	if (strcmp(name, "whole") == 0)
		return psprintf("binding \"%s\"", binding_label(action->binding->binding));
	return expand_for_binding(task, action, name);
}

/* The action's message, with its names in braces filled in. */
char *
action_sentence(const TaskFacts *task, const Action *action)
{
	const char *rest = messages[action->reason].text;
	MemoryContext outer = scratch_begin();
	StringInfoData sentence;
	char *result;

	initStringInfo(&sentence);
	for (const char *open = strchr(rest, '{'); open != NULL; open = strchr(rest, '{'))
	{
		size_t length = strcspn(open + 1, "}");

		appendBinaryStringInfo(&sentence, rest, (int) (open - rest));
		appendStringInfoString(&sentence, expand(task, action, pnstrdup(open + 1, length)));
		rest = open + length + 2;
	}
	appendStringInfoString(&sentence, rest);

	result = MemoryContextStrdup(outer, sentence.data);
	scratch_end(outer);
	return result;
}

/* What the spec's history is to say, a line for each action; or NULL. */
char *
actions_history(const TaskFacts *task, const List *actions)
{
	int wanted = task->step == STEP_DRAFT ? IN_HISTORY : IN_HISTORY | IN_LIVE_HISTORY;
	StringInfoData lines;

	initStringInfo(&lines);
	foreach_ptr(const Action, action, actions)
	{
		if (messages[action->reason].flags & wanted && !action->observed)
			appendStringInfo(&lines, "%s%s", lines.len > 0 ? "\n" : "",
							 action_sentence(task, action));
	}
	return lines.len > 0 ? lines.data : NULL;
}

static Event *
action_event(const TaskFacts *task, const Action *action)
{
	const Message *message = &messages[action->reason];
	const EntryFacts *e = action->entry;
	Event *event = palloc_copy(Event, .name = task->name, .action = message->event,
							   .detail = action_sentence(task, action),
							   .observed = action->observed, .once = message->flags & ONCE);

	if (action->binding != NULL)
		event->collection = binding_collection(action->binding->binding);
	if (e != NULL)
	{
		event->field = e->entry.field;
		event->value = span_to_cstring(e->entry.config);
		event->hold_id = e->hold ? e->hold->id : 0;
	}
	return event;
}

/* The events to log for the actions.  Call it once the new holds have their ids. */
List *
actions_events(const TaskFacts *task, const List *actions)
{
	List *events = NIL;

	foreach_ptr(const Action, action, actions)
	{
		if (messages[action->reason].event != NULL)
			events = lappend(events, action_event(task, action));
	}
	return events;
}

/* The error to raise, if an action refuses the draft or the commit; or NULL. */
ErrorData *
actions_refusal(const TaskFacts *task, const List *actions)
{
	foreach_ptr(const Action, action, actions)
	{
		if (action->effects & DO_REFUSE)
			return palloc_copy(ErrorData, .elevel = ERROR,
							   .sqlerrcode = messages[action->reason].sqlstate,
							   .message = action_sentence(task, action));
	}
	return NULL;
}
