/*
 * users.h
 *		The host's users.  Ids are given as text.
 */
#ifndef FLOWRULES_USERS_H
#define FLOWRULES_USERS_H

#include "db/query.h"

extern const char *host_caller_id(void);
extern const char *host_user_name(const char *user_id);
extern const char *host_find_system_user(void);
extern const char *host_system_user(void);

#endif
