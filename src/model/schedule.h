/*
 * schedule.h
 *		The schedule of auto-discovers in a controller's status.
 */
#ifndef FLOWRULES_MODEL_SCHEDULE_H
#define FLOWRULES_MODEL_SCHEDULE_H

#include "json/json.h"

/* Flow's override of the time between auto-discovers, as Gate sets it and Flow writes it back. */
#define CLOSED_INTERVAL "10years"

extern Span status_schedule(const text *status);
extern Span status_last_success(const text *status);
extern char *status_interval(const text *status);
extern text *status_close_gate(const text *status);
extern text *status_open_gate(const text *status, const char *interval_json);

#endif
