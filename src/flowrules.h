/*
 * flowrules.h
 *		The server settings.
 */
#ifndef FLOWRULES_H
#define FLOWRULES_H

extern char *flowrules_system_user;
extern char *flowrules_event_retention;

#endif
