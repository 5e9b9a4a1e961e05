/*
 * probe.h
 *		Whether flowrules has any record of a name or a draft.
 */
#ifndef FLOWRULES_PROBE_H
#define FLOWRULES_PROBE_H

#include "db/query.h"

typedef enum RecordKind
{
	OF_PAUSE,
	OF_TASK_HOLDS, /* open or followed; without the index, any */
	OF_TASK_OPEN_HOLDS,
	OF_TASK_BEHIND,
	OF_COLLECTION_OPEN_HOLDS,
	OF_COLLECTION_RESET,
	OF_COLLECTION_AWAITING_SCHEMA,
	OF_DRAFT_LIFTS,
	OF_DRAFT_EDITS,
	OF_IMAGE_SHIPPED,
	OF_IMAGE_CHANGED
} RecordKind;

extern bool state_has_record(RecordKind kind, Arg value);

#endif
