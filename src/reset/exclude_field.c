/*
 * exclude_field.c
 *		exclude_field(): excluding a field that the collection does not have yet.
 *
 * Flow refuses such an exclusion, so its user could otherwise block a column only after the first
 * document had brought it into the table.
 */
#include "postgres.h"

#include "model/built.h"
#include "reset/step.h"

static void
check_field_name(const char *field)
{
	if (*field == '\0' || *field == '/' || field[strlen(field) - 1] == '/')
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("\"%s\" is not the name of a field", field),
				 errhint("Write a nested field as customer/iban, with no slash in front.")));
}

/*
 * The task's bindings of a collection.  If there are none, the error is the same for a collection
 * that the task may not read as for one that does not exist.
 */
static List *
bindings_of(const TaskModel *model, const char *task, Collection *collection)
{
	List *bindings = NIL;
	bool may_read = prefixes_cover(host_readable_prefixes(task), collection->name);

	foreach_ptr(Binding, binding, model->bindings)
	{
		if (strcmp(binding_collection(binding), collection->name) == 0)
			bindings = lappend(bindings, binding);
	}
	if (bindings == NIL || !may_read || !collection_exists(collection))
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_OBJECT),
						errmsg("materialization \"%s\" does not read collection \"%s\"", task,
							   collection->name)));
	return bindings;
}

/* Raises an error if an exclusion could not keep the field out of the table. */
static void
check_binding(Binding *binding, const BuiltTask *built, const char *field)
{
	const BuiltBinding *table = built_task_find(built, binding);

	if (binding_entry(binding, ENTRY_REQUIRE, field) != NULL)
		ereport(ERROR,
				(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				 errmsg("binding \"%s\" requires field \"%s\"", binding_label(binding), field),
				 errhint("Remove or release the requirement first.")));

	for (const char *slash = strchr(field, '/'); slash != NULL; slash = strchr(slash + 1, '/'))
	{
		const char *parent = pnstrdup(field, slash - field);

		if (built_binding_selects(table, parent) ||
			binding_entry(binding, ENTRY_REQUIRE, parent))
			ereport(
				ERROR,
				(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				 errmsg("field \"%s\" would lie inside column \"%s\" of binding \"%s\"", field,
						parent, binding_label(binding)),
				 errhint("Exclude \"%s\" in the materialization, and publish that.", parent)));
	}
}

/* Checks the call, and leaves the edit to an ordinary step. */
ENTRY_POINT(exclude_field)
{
	TaskInput input = {.name = required_text(fcinfo, 0, "materialization")};
	Collection *collection =
		collection_of(collections_create(), required_text(fcinfo, 1, "collection"));
	const char *field = required_text(fcinfo, 2, "field");
	Entry exclusion = {ENTRY_EXCLUDE, field, span_quote(field), NO_SPAN, IN_FIELDS};
	const BuiltTask *built;
	TaskModel *model;
	List *bindings;
	List *added = NIL;

	check_field_name(field);
	if (!state_is_active())
		ereport(ERROR,
				(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				 errmsg("flowrules is paused or detached, and could not keep an exclusion")));
	if (!host_lock_live_spec(input.name, SPEC_MATERIALIZATION, WAIT, &input.live))
		report_concurrent_change(input.name);
	if (input.live == NULL)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_OBJECT),
						errmsg("materialization \"%s\" does not exist", input.name)));

	model = stored_materialization(input.live->spec);
	task_check(model, psprintf("the stored spec of %s", input.name));
	bindings = bindings_of(model, input.name, collection);
	if (collection_presence(collection, &exclusion) != FIELD_MISSING)
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						errmsg("collection \"%s\" has field \"%s\"", collection->name, field),
						errhint("Exclude it in the materialization, and publish that.")));

	built = built_task_read(stored_json(input.live->built_spec));
	foreach_ptr(Binding, binding, bindings)
	{
		check_binding(binding, built, field);
		added = lappend(added, palloc_copy(StoredEntry, binding, exclusion));
	}
	input.added = added;
	(void) catch_up_task(STEP_CALL, input, WAIT);
	PG_RETURN_VOID();
}
