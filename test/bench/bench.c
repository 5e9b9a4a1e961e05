/*
 * bench.c
 *		Lets the benchmark call the pure layers, and read a backend's peak memory.
 */
#include "postgres.h"

#include <malloc.h>

#include "fmgr.h"
#include "storage/fd.h"
#include "utils/builtins.h"

#include "model/built.h"
#include "model/entries.h"
#include "model/revision.h"
#include "model/task.h"

PG_MODULE_MAGIC;

PG_FUNCTION_INFO_V1(bench_lift);
PG_FUNCTION_INFO_V1(bench_detoast);
PG_FUNCTION_INFO_V1(bench_has_projection);
PG_FUNCTION_INFO_V1(bench_peak);

/* Moves the requirement of a field to "held", in every binding of a collection. */
Datum
bench_lift(PG_FUNCTION_ARGS)
{
	TaskModel *model = task_read(TASK_MATERIALIZATION, PG_GETARG_TEXT_PP(0));
	const char *collection = text_to_cstring(PG_GETARG_TEXT_PP(1));
	const char *field = text_to_cstring(PG_GETARG_TEXT_PP(2));
	Revision *revision = revision_begin(model);

	foreach_ptr(Binding, binding, model->bindings)
	{
		const Entry *entry;

		if (!span_string_is(binding->collection, collection))
			continue;
		entry = binding_entry(binding, ENTRY_REQUIRE, field);
		if (entry != NULL)
			revision_move(revision, binding, entry, IN_HELD);
	}
	PG_RETURN_TEXT_P(revision_finish(revision));
}

Datum
bench_detoast(PG_FUNCTION_ARGS)
{
	PG_RETURN_INT64((int64) span_length(span_of_text(PG_GETARG_TEXT_PP(0))));
}

/* Reads a collection's built spec as Settle does. */
Datum
bench_has_projection(PG_FUNCTION_ARGS)
{
	const NameMap *projections = built_projections(PG_GETARG_TEXT_PP(0));

	PG_RETURN_BOOL(name_map_get(projections, text_to_cstring(PG_GETARG_TEXT_PP(1))) != NULL);
}

static double
peak_megabytes(void)
{
	FILE *status = AllocateFile("/proc/self/status", "r");
	char line[256];
	long kilobytes = 0;

	while (status != NULL && fgets(line, sizeof(line), status) != NULL)
	{
		if (strncmp(line, "VmHWM:", strlen("VmHWM:")) == 0)
			kilobytes = strtol(line + strlen("VmHWM:"), NULL, 10);
	}
	if (status == NULL || FreeFile(status) != 0)
		ereport(ERROR, (errcode_for_file_access(), errmsg("could not read the peak: %m")));
	return (double) kilobytes / 1024;
}

/* Gives free memory back to Linux, and has it measure the peak afresh. */
static void
reset_peak(void)
{
	FILE *file = AllocateFile("/proc/self/clear_refs", "w");

	malloc_trim(0);
	if (file == NULL || fputs("5", file) == EOF || FreeFile(file) != 0)
		ereport(ERROR, (errcode_for_file_access(), errmsg("could not reset the peak: %m")));
}

/*
 * The megabytes by which a call raises the backend's peak.  Its arguments are detoasted first.
 */
Datum
bench_peak(PG_FUNCTION_ARGS)
{
	Datum first = PointerGetDatum(PG_GETARG_TEXT_PP(1));
	Datum second = PointerGetDatum(PG_GETARG_TEXT_PP(2));
	double before;

	reset_peak();
	before = peak_megabytes();
	(void) OidFunctionCall3(PG_GETARG_OID(0), first, second, PG_GETARG_DATUM(3));
	PG_RETURN_FLOAT8(peak_megabytes() - before);
}
