/*
 * conflict.h
 *		What flowrules raises instead of waiting for another transaction.
 */
#ifndef FLOWRULES_STORE_CONFLICT_H
#define FLOWRULES_STORE_CONFLICT_H

extern void report_concurrent_change(const char *name);
extern void report_locked(const char *what);

#endif
