/*
 * probe.h
 *		Asking whether one of flowrules' tables has a row, without running a query.
 */
#ifndef FLOWRULES_STORE_PROBE_H
#define FLOWRULES_STORE_PROBE_H

#include "store/row.h"

extern bool probe_table(const char *table);
extern bool probe_name(const char *index, const char *name);
extern bool probe_id(const char *index, FlowId id);

#endif
