/*
 * built.c
 *		A binding is found in its task's built spec, whichever way the host writes that.
 */
#include "postgres.h"

#include "model/built.h"
#include "model/task.h"

#include "../subject.h"

#define COLLECTION "{\"partitionTemplate\":{\"name\":\"%s\"}}"
#define STRANGER "{\"resourceConfig\":[],\"resourcePath\":{},\"backfill\":99}"

typedef struct Build
{
	const char *journals;
	const char *values;
	int link; /* where linkedCollections has its collection */
	uint32 backfill;
	bool delta_updates;
} Build;

static const char *
respelled(const Json *value)
{
	return string_of(bytes_of(respell(value)));
}

/* Like the agent, this leaves out what is zero or false. */
static const char *
write_binding(const Build *build, const Json *resource, const Json *path, bool is_linked)
{
	const char *collection = psprintf("\"collection\":" COLLECTION ",", build->journals);

	if (is_linked)
		collection = build->link ? psprintf("\"collectionIndex\":%d,", build->link) : "";
	return psprintf(
		",{\"resourceConfig\":%s,\"resourcePath\":%s,%s\"fieldSelection\":{\"values\":%s}%s%s}",
		respelled(resource), path ? respelled(path) : "[\"t\"]", collection, build->values,
		build->delta_updates ? ",\"deltaUpdates\":true" : "",
		build->backfill ? psprintf(",\"backfill\":%u", build->backfill) : "");
}

void
check_built_task(const Json *binding)
{
	const Json *resource = json_get(binding, "resource");
	Binding *live = binding_recall("acme/a", string_of(resource->bytes));
	const Json *path = binding_has_path(live) ? json_read(text_of(live->path)) : NULL;
	Build active = {"acme/a/02", "[\"a\",\"b\"]", 0, chance_below(3), one_in(2)};
	Build inactive = {"acme/a/01", "[\"a\"]", 1, chance_below(3), one_in(2)};
	bool is_active = one_in(2);
	bool is_inactive = one_in(2);
	bool is_linked = one_in(2);
	const char *now = is_active ? write_binding(&active, resource, path, is_linked) : "";
	const char *once = is_inactive ? write_binding(&inactive, resource, path, is_linked) : "";
	const char *links = psprintf(",\"linkedCollections\":[" COLLECTION "," COLLECTION "]",
								 active.journals, inactive.journals);
	const text *spec = text_of_string(psprintf("{\"bindings\":[" STRANGER
											   "%s],\"inactiveBindings\":[" STRANGER "%s]%s}",
											   now, once, is_linked ? links : ""));
	const BuiltBinding *found = built_task_find(built_task_read(spec), live);
	const Build *wanted = is_active ? &active : &inactive;
	const char *journals;

	EXPECT("a binding is found in a built spec if and only if it has been built",
		   (found != NULL) == (is_active || is_inactive));
	if (found == NULL)
		return;

	journals = built_binding_journals(found);
	EXPECT("a built binding has its own counter, values and journals, an active one's first",
		   found->backfill == wanted->backfill &&
			   found->delta_updates == wanted->delta_updates &&
			   same_bytes(found->values, span_of_cstring(wanted->values)) && journals != NULL &&
			   strcmp(journals, wanted->journals) == 0);
}
