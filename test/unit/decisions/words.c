/*
 * words.c
 *		Reading facts from words, and writing actions as words.  cases.txt explains both.
 */
#include "postgres.h"

#include "decisions.h"

#define DEFAULT_COUNTER 2

typedef struct Word
{
	const char *name;
	enum
	{
		OF_TASK,
		OF_BINDING,
		OF_ENTRY
	} owner;
	int value;
	size_t offset;
	size_t size; /* of a bool, or of an enum or a counter */
} Word;

/* An entry's facts, and those from which its pointers are made. */
typedef struct EntryWords
{
	EntryFacts facts;
	Hold hold;
	bool in_model;
	bool own_config;
} EntryWords;

typedef struct BindingWords
{
	BindingFacts facts;
	bool new_binding;
	bool pathless;
	bool never_built;
} BindingWords;

typedef struct TaskWords
{
	TaskFacts facts;
	bool too_many;
} TaskWords;

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define WORD(name, owner, type, member, value) \
	{ \
		name, owner, value, offsetof(type, member), sizeof(((type *) NULL)->member) \
	}
#define TASK(name, member, value) WORD(name, OF_TASK, TaskWords, member, value)
#define BINDING(name, member, value) WORD(name, OF_BINDING, BindingWords, member, value)
#define ENTRY(name, member, value) WORD(name, OF_ENTRY, EntryWords, member, value)
#define TASK_FACT(member) TASK(#member, facts.member, true)
#define BINDING_FACT(member) BINDING(#member, facts.member, true)
#define ENTRY_FACT(member) ENTRY(#member, facts.member, true)
/* NOLINTEND(bugprone-macro-parentheses) */

static const Word vocabulary[] = {
	TASK("draft", facts.step, STEP_DRAFT),
	TASK("commit", facts.step, STEP_COMMIT),
	TASK("sweep", facts.step, STEP_SWEEP),
	TASK("release", facts.step, STEP_RELEASE),
	TASK("detach", facts.step, STEP_DETACH),
	TASK("observe", facts.state.mode, MODE_OBSERVE),
	TASK("off", facts.state.mode, MODE_OFF),
	TASK("consented", facts.state.consented, true),
	TASK("too_many", too_many, true),
	TASK_FACT(built),
	TASK_FACT(submitted),
	TASK_FACT(is_new),
	TASK_FACT(only_returns_since),
	TASK_FACT(is_failing),

	BINDING("abort", facts.policy, POLICY_ABORT),
	BINDING("disableBinding", facts.policy, POLICY_DISABLE_BINDING),
	BINDING("disableTask", facts.policy, POLICY_DISABLE_TASK),
	BINDING("new_binding", new_binding, true),
	BINDING("pathless", pathless, true),
	BINDING("never_built", never_built, true),
	BINDING_FACT(is_gone),
	BINDING_FACT(runs),
	BINDING_FACT(is_reset),
	BINDING_FACT(in_reset),
	BINDING_FACT(gets_placeholder),
	BINDING_FACT(rekeyed),
	BINDING_FACT(agent_finds_it),
	BINDING_FACT(backfill),
	BINDING_FACT(least_backfill),
	BINDING_FACT(missed_backfill),
	BINDING_FACT(raised_for_reset),

	ENTRY("require", facts.entry.kind, ENTRY_REQUIRE),
	ENTRY("exclude", facts.entry.kind, ENTRY_EXCLUDE),
	ENTRY("groupBy", facts.entry.kind, ENTRY_GROUP_BY),
	ENTRY("projection", facts.entry.kind, ENTRY_PROJECTION),
	ENTRY("in_model", in_model, true),
	ENTRY("own_config", own_config, true),
	ENTRY("unknown", facts.field, FIELD_UNKNOWN),
	ENTRY("missing", facts.field, FIELD_MISSING),
	ENTRY("present", facts.field, FIELD_PRESENT),
	ENTRY("has_it", facts.author, AUTHOR_HAS_IT),
	ENTRY("could_not_see", facts.author, AUTHOR_COULD_NOT_SEE),
	ENTRY("in_doubt", facts.author, AUTHOR_IN_DOUBT),
	ENTRY("removed_it", facts.author, AUTHOR_REMOVED_IT),
	ENTRY("kept", hold.state, HOLD_KEPT),
	ENTRY("held", hold.state, HOLD_HELD),
	ENTRY("lapsed", hold.state, HOLD_LAPSED),
	ENTRY("returning", hold.state, HOLD_RETURNING),
	ENTRY("aborted", hold.state, HOLD_ABORTED),
	ENTRY("disabling", hold.state, HOLD_DISABLING),
	ENTRY("restored", hold.state, HOLD_RESTORED),
	ENTRY("disabled", hold.state, HOLD_DISABLED),
	ENTRY("superseded", hold.state, HOLD_SUPERSEDED),
	ENTRY("released", hold.state, HOLD_RELEASED),
	ENTRY("is_due", hold.is_due, true),
	ENTRY("raised", hold.backfill, DEFAULT_COUNTER),
	ENTRY("rebuilds", hold.rebuilds, 0),
	ENTRY_FACT(was_there),
	ENTRY_FACT(vouched),
	ENTRY_FACT(lifted),
	ENTRY_FACT(deleted),
	ENTRY_FACT(contradicted),
	ENTRY_FACT(no_projection),
	ENTRY_FACT(removed_by_draft),
	ENTRY_FACT(built_since),
	ENTRY_FACT(admitted_early),
	ENTRY_FACT(inside_parent),
	ENTRY_FACT(exposed),
};

/* The extension's own is in a file that needs a server. */
const char *
hold_state_name(HoldState state)
{
	for (size_t i = 0; i < lengthof(vocabulary); i++)
	{
		const Word *word = &vocabulary[i];

		if (word->owner == OF_ENTRY && word->offset == offsetof(EntryWords, hold.state) &&
			word->value == (int) state)
			return word->name;
	}
	return "none";
}

static void
set_fact(char *spelled, TaskWords *task, BindingWords *binding, EntryWords *entry)
{
	char *const owners[] = {(char *) task, (char *) binding, (char *) entry};
	bool is_negated = *spelled == '-';
	const char *name = strsep(&spelled, "=") + is_negated;

	for (size_t i = 0; i < lengthof(vocabulary); i++)
	{
		const Word *word = &vocabulary[i];
		int value = word->value;

		if (*word->name != *name || strcmp(word->name, name) != 0)
			continue;
		if (spelled != NULL || is_negated)
			value = spelled ? (int) strtol(spelled, NULL, 10) : 0;
		if (word->size == sizeof(bool))
			*(bool *) (owners[word->owner] + word->offset) = value != 0;
		else
			memcpy(owners[word->owner] + word->offset, &value, sizeof(value));
		return;
	}
	(void) fprintf(stderr, "there is no fact named \"%s\"\n", name);
	exit(EXIT_FAILURE);
}

static EntryFacts *
read_entry(char *words, TaskWords *task, BindingWords *binding)
{
	EntryWords *entry = palloc_copy(EntryWords, .facts.doubt = "its schema is malformed.");
	EntryFacts *e = &entry->facts;
	const char *kind;
	bool has_config;
	char *word;

	while ((word = strsep(&words, " \t")) != NULL)
	{
		if (*word != '\0')
			set_fact(word, task, binding, entry);
	}

	kind = entry_kind_name(e->entry.kind);
	has_config = e->entry.kind == ENTRY_REQUIRE || e->entry.kind == ENTRY_PROJECTION;
	entry->hold.entry = entry_recall(kind, "\"f\"", has_config ? "{\"saved\":1}" : NULL);
	e->entry =
		entry->own_config ? entry_recall(kind, "\"f\"", "{\"own\":1}") : entry->hold.entry;
	e->in_model = entry->in_model ? &e->entry : NULL;
	e->hold = entry->hold.state != HOLD_NONE ? &entry->hold : NULL;
	return e;
}

static BindingFacts *
read_binding(char *words, TaskWords *task)
{
	const char *resource = "{\"table\":\"t\",\"_meta\":{\"path\":[\"t\"]}}";
	BindingWords *binding =
		palloc_copy(BindingWords, .facts = {.binding = binding_recall("acme/c", resource),
											.runs = true,
											.agent_finds_it = true,
											.backfill = DEFAULT_COUNTER,
											.built_backfill = DEFAULT_COUNTER});
	BindingFacts *b = &binding->facts;
	char *entry_words;

	while ((entry_words = strsep(&words, "&")) != NULL)
	{
		EntryFacts *e = read_entry(entry_words, task, binding);

		/* Without a hold or a word on its field, there is no entry. */
		if (e->hold != NULL || e->field != FIELD_UNKNOWN || e->in_model != NULL)
			b->entries = lappend(b->entries, e);
	}

	if (!binding->new_binding)
		b->before =
			binding_recall("acme/c", binding->pathless ? "{\"table\":\"t\"}" : resource);
	if (!binding->new_binding && !binding->never_built)
		b->live_path = b->binding->path;
	return b;
}

TaskFacts *
facts_from_words(const char *words)
{
	TaskWords *task = palloc_copy(TaskWords, .facts = {.name = "acme/m",
													   .state.grace = "3 days",
													   .live = palloc0(sizeof(LiveSpec))});
	char *rest = pstrdup(words);
	char *binding_words;

	while ((binding_words = strsep(&rest, "|")) != NULL)
		task->facts.bindings = lappend(task->facts.bindings, read_binding(binding_words, task));
	task->facts.too_many = task->too_many ? "They are too many." : NULL;
	return &task->facts;
}

List *
decide(const TaskFacts *task)
{
	const EntryFacts *first =
		first_or_null(((BindingFacts *) linitial(task->bindings))->entries);

	if (first != NULL && first->entry.kind == ENTRY_PROJECTION)
		return decide_projections(task);
	return decide_task(task);
}

static bool
is_about_first(const TaskFacts *task, const Action *action)
{
	const BindingFacts *first = linitial(task->bindings);

	return action->binding == NULL ||
		   (action->binding == first &&
			(action->entry == NULL || action->entry == linitial(first->entries)));
}

static void
append_action(StringInfo out, const TaskFacts *task, const Action *action)
{
	static const struct
	{
		Effect effect;
		const char *name;
	} effects[] = {
		{DO_LIFT, "lift"},		 {DO_RESTORE, "restore"},		 {DO_SET_PATH, "path"},
		{DO_DISABLE, "disable"}, {DO_ADVANCE, "advance"},		 {DO_REWIND, "rewind"},
		{DO_REBUILD, "rebuild"}, {DO_REFUSE, "refuse"},			 {DO_BLOCK, "block"},
		{DO_FORGET, "forget"},	 {DO_USE_CONSENT, "use_consent"}};
	const char *parts = action->observed ? " observed" : "";
	int unnamed = action->effects & ~DO_SET_COUNTER;

	if (action->effects & DO_SET_COUNTER)
		parts = psprintf("%s backfill=%u", parts, action->counter);
	if (action->rule == RULE_KEPT_AGAIN)
		parts = psprintf("%s %u", parts, action->counter);
	for (size_t i = 0; i < lengthof(effects); i++)
	{
		if (action->effects & effects[i].effect)
			parts = psprintf("%s %s", parts, effects[i].name);
		unnamed &= ~effects[i].effect;
	}
	if (unnamed != 0)
		parts = psprintf("%s effect=%d", parts, unnamed);
	if (action->state != HOLD_NONE)
		parts = psprintf("%s %s", parts, hold_state_name(action->state));

	appendStringInfo(out, "%s%s%s", out->len > 0 ? " " : "", rule_name(action->rule),
					 is_about_first(task, action) ? "" : "'");
	if (*parts != '\0')
		appendStringInfo(out, "(%s)", parts + 1);
}

char *
actions_in_words(const TaskFacts *task, const List *actions)
{
	StringInfoData out;

	initStringInfo(&out);
	foreach_ptr(const Action, action, actions)
		append_action(&out, task, action);
	return actions ? out.data : pstrdup("nothing");
}
