/*
 * lost.h
 *		Finding the hand-written bindings that auto-discovers removed.
 */
#ifndef FLOWRULES_DISCOVER_LOST_H
#define FLOWRULES_DISCOVER_LOST_H

#include "db/history.h"

typedef struct LostBinding
{
	Binding *binding;
	TimestampTz lost_at;
	FlowId pub_id;
	bool is_lone_stream; /* it was a file source's only binding, so it may have been the root */
} LostBinding;

extern TaskModel *capture_of_history(const HistoryRow *row);
extern List *find_lost_bindings(const LiveSpec *live);

#endif
