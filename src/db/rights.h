/*
 * rights.h
 *		Which names a user may edit, and which collections a task may read.
 */
#ifndef FLOWRULES_RIGHTS_H
#define FLOWRULES_RIGHTS_H

#include "db/query.h"

/* What has been found out about one user.  It lives in the memory context that made it. */
typedef struct Rights Rights;

extern Rights *rights_of_user(const char *user_id);
extern bool rights_may_edit(Rights *rights, const char *name);
extern bool host_may_edit(const char *user_id, const char *name);
extern List *host_editable_prefixes(const char *user_id);
extern NameSet *host_readable_prefixes(const char *task);
extern bool prefixes_cover(const NameSet *prefixes, const char *name);

#endif
