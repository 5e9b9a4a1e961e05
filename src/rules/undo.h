/*
 * undo.h
 *		Taking Prepare's edits back out of a draft.  Lock the draft first.
 */
#ifndef FLOWRULES_RULES_UNDO_H
#define FLOWRULES_RULES_UNDO_H

#include "rules/drafts/draft.h"

extern void undo_edits(const Cause *cause, bool requested_too);
extern void undo_if_idle(const Cause *cause, const DraftUse *use);
extern void forget_edits(FlowId draft_id);

#endif
