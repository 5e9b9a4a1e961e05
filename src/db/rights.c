/*
 * rights.c
 *		Which names a user may edit, and which collections a task may read.
 *
 * These queries follow the host's grants through its indexes, so they read only the grants that
 * concern one user or task.  They may find less than Flow allows, but never more.
 */
#include "postgres.h"

#include "db/rights.h"

/* Each prefix of the column "prefix", as the host stores prefixes: with the final slash. */
#define SHORTER_PREFIXES \
	"ARRAY(SELECT left(prefix, n) FROM generate_series(1, length(prefix)) n " \
	"WHERE substr(prefix, n, 1) = '/')"

/* Only newer hosts have bundles.  An editor passes along role grants as an admin does. */
#define GIVES_EDITING "(capability = 'admin' OR bundles::text[] && ARRAY['editor', 'admin'])"

struct Rights
{
	MemoryContext context;
	const char *user_id;
	NameSet *prefixes; /* that the user may edit */
	bool is_complete;
};

/* An empty cache for rights_may_edit().  No grant is read until that is called. */
Rights *
rights_of_user(const char *user_id)
{
	return palloc_copy(Rights, CurrentMemoryContext, user_id, name_set_create());
}

/* Does the set have a prefix of the name?  For "acme/eu/orders", that is "acme/eu/" or "acme/". */
bool
prefixes_cover(const NameSet *prefixes, const char *name)
{
	char *prefix = pstrdup(name);
	char *slash = strrchr(prefix, '/');
	bool covered = false;

	while (slash != NULL && !covered)
	{
		slash[1] = '\0';
		covered = name_set_has(prefixes, prefix);
		slash[0] = '\0';
		slash = strrchr(prefix, '/');
	}
	pfree(prefix);
	return covered;
}

/*
 * The prefixes under which a user may publish.  An admin of a prefix has the role grants of the
 * roles below it.  On a host with bundles, they also have those of the roles above it.
 */
List *
host_editable_prefixes(const char *user_id)
{
	STATEMENT(older, ON_HOST,
			  "WITH RECURSIVE editable (prefix) AS ("
			  "  SELECT object_role::text FROM public.user_grants "
			  "  WHERE user_id = $1::uuid AND capability = 'admin' "
			  "  UNION SELECT object_role::text FROM editable "
			  "  JOIN public.role_grants ON subject_role::text ^@ prefix "
			  "  WHERE capability = 'admin') "
			  "TABLE editable");
	STATEMENT(newer, ON_HOST,
			  "WITH RECURSIVE editable (prefix) AS ("
			  "  SELECT object_role::text FROM public.user_grants "
			  "  WHERE user_id = $1::uuid AND " GIVES_EDITING
			  "  UNION SELECT object_role::text FROM editable, LATERAL ("
			  "    SELECT * FROM public.role_grants WHERE subject_role::text ^@ prefix "
			  "    UNION ALL SELECT * FROM public.role_grants "
			  "    WHERE subject_role::text = ANY (" SHORTER_PREFIXES ")) g "
			  "  WHERE " GIVES_EDITING ") "
			  "TABLE editable");
	bool has_bundles = host_has_column("role_grants", "bundles");

	return query_texts(has_bundles ? &newer : &older, ARGS(arg_text(user_id)));
}

/*
 * A list of one prefix that lets the user edit the name, or NIL if a quick look finds none.
 * Most users are admins of the name's tenant, or of a role that is.  So the support staff's
 * rights over every other tenant need not be read.
 */
static List *
find_nearby_prefix(const char *user_id, const char *name)
{
	STATEMENT(
		query, ON_HOST,
		"SELECT CASE WHEN starts_with($2, object_role) THEN object_role::text ELSE tenant END "
		"FROM public.user_grants u, concat(split_part($2, '/', 1), '/') tenant "
		"WHERE user_id = $1::uuid AND capability = 'admin' "
		"AND (starts_with($2, object_role) OR (SELECT capability = 'admin' "
		"  FROM public.role_grants WHERE subject_role = u.object_role "
		"  AND object_role = tenant)) LIMIT 1");

	return query_texts(&query, ARGS(arg_text(user_id), arg_text(name)));
}

/*
 * May the user publish under this name?  However many are asked, the grants are walked only
 * once.
 */
bool
rights_may_edit(Rights *rights, const char *name)
{
	MemoryContext caller;
	List *found;

	if (prefixes_cover(rights->prefixes, name))
		return true;
	if (rights->is_complete)
		return false;

	caller = MemoryContextSwitchTo(rights->context);
	found = find_nearby_prefix(rights->user_id, name);
	if (found == NIL)
	{
		found = host_editable_prefixes(rights->user_id);
		rights->is_complete = true;
	}
	foreach_ptr(const char, prefix, found)
		(void) name_set_add(rights->prefixes, prefix);
	MemoryContextSwitchTo(caller);

	return prefixes_cover(rights->prefixes, name);
}

/* rights_may_edit() for a single name. */
bool
host_may_edit(const char *user_id, const char *name)
{
	return rights_may_edit(rights_of_user(user_id), name);
}

/*
 * The prefixes under which a task may read.  It has the role grants of its own prefixes, and
 * those of the roles that they are admins of.
 */
NameSet *
host_readable_prefixes(const char *task)
{
	STATEMENT(query, ON_HOST,
			  "WITH RECURSIVE reached (prefix, is_admin) AS ("
			  "  SELECT $1, true "
			  "  UNION SELECT object_role::text, capability = 'admin' FROM reached "
			  "  JOIN public.role_grants ON subject_role::text = ANY (" SHORTER_PREFIXES ") "
			  "  WHERE is_admin AND capability >= 'read') "
			  "SELECT prefix FROM reached");

	return name_set_of(query_texts(&query, ARGS(arg_text(task))));
}
