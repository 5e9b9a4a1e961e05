/*
 * blockers.c
 *		After a failed build, says which readers block the draft's resets.
 *
 * The agent's own errors speak of a materialization that the user may never have opened.
 */
#include "postgres.h"

#include "reset/draft.h"
#include "reset/messages.h"

/* The dashboard shows an error whole, so one that lists blockers stops at this many. */
#define MAX_BLOCKERS_TO_NAME 10

/* The blockers of one collection's reset. */
typedef struct Blockers
{
	StringInfoData text;
	int count;
} Blockers;

/* Adds the actions that block a reset to the Blockers of their collections. */
static void
add_blockers(const TaskInput *input, const TaskFacts *task, const List *actions, void *arg)
{
	const NameMap *by_collection = arg;

	foreach_ptr(const Action, action, actions)
	{
		const char *collection;
		Blockers *blockers;

		if (!(action->effects & DO_BLOCK))
			continue;
		collection = binding_collection(action->binding->binding);
		blockers = name_map_get(by_collection, collection);
		blockers->count++;
		if (blockers->count <= MAX_BLOCKERS_TO_NAME)
			appendStringInfo(&blockers->text, "%sMaterialization %s blocks the reset of %s. %s",
							 blockers->count > 1 ? "\n" : "", task->name, collection,
							 action_sentence(task, action));
	}
}

/* Adds an error to the draft, which must be locked, for each collection that has blockers. */
void
explain_blockers(const Cause *cause, const char *owner, const char *submitter)
{
	DraftAnalysis *analysis = analyze_draft(cause, owner, submitter);
	NameMap *by_collection = name_map_create();
	List *names = NIL;

	foreach_ptr(const Collection, collection, analysis->collections)
	{
		Blockers *blockers;

		if (!collection->is_reset)
			continue;
		blockers = palloc0(sizeof(Blockers));
		initStringInfo(&blockers->text);
		name_map_put(by_collection, collection->name, blockers);
		names = lappend(names, (void *) collection->name);
	}
	if (names == NIL)
		return;
	visit_decisions(analysis, add_blockers, by_collection);

	foreach_ptr(const char, name, names)
	{
		Blockers *blockers = name_map_get(by_collection, name);

		if (blockers->count > MAX_BLOCKERS_TO_NAME)
			appendStringInfo(&blockers->text, "\nThere are %d more like these.",
							 blockers->count - MAX_BLOCKERS_TO_NAME);
		if (blockers->count > 0)
			host_add_draft_error(cause->draft_id, psprintf("flow://collection/%s", name),
								 blockers->text.data);
	}
}
