/*
 * messages.h
 *		What each action says: in its event, in the history, or as an error.
 */
#ifndef FLOWRULES_RESET_MESSAGES_H
#define FLOWRULES_RESET_MESSAGES_H

#include "reset/decide.h"

#define LEFT_TO_AGENT "The draft is left for the agent to answer. "

extern char *action_sentence(const TaskFacts *task, const Action *action);
extern char *actions_history(const TaskFacts *task, const List *actions);
extern List *actions_events(const TaskFacts *task, const List *actions);
extern ErrorData *actions_refusal(const TaskFacts *task, const List *actions);

#endif
