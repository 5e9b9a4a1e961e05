-- A reset and a return with ten times the bindings, the holds or the collections.

SELECT run_in_both('CREATE EXTENSION flowrules');
SELECT run_in_both($$SELECT story.tenant('acme')$$);

CREATE FUNCTION pg_temp.compare_sizes(what text, argument text, size integer) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	scene text := $q$SELECT bench.dataflow('acme/flow', %I => %s)$q$;
BEGIN
	PERFORM run('baseline', format(scene, argument, size));
	PERFORM run('subject', format(scene, argument, size * 10));
	PERFORM compare_resets(format('Growth: %s to %s %s', size, size * 10, what), 12, 11);

	PERFORM run_in_both('SELECT story.start_over()');
	PERFORM run_in_both('TRUNCATE flowrules._holds, flowrules._resets, flowrules.events');
END
$$;

SELECT pg_temp.compare_sizes('bindings', 'more_bindings', 1000);
SELECT pg_temp.compare_sizes('holds', 'fields', 100);
SELECT pg_temp.compare_sizes('collections', 'collections', 100);
