-- Seeded histories of resets, edits, discovers and sweeps keep every promise after every step.
-- test/simulation/README.md has the method.
\i test/flow/flowrules.sql
\set ECHO none
\i test/simulation/load.sql
\set ECHO all
\pset format unaligned

-- Ten histories from each of forty openings, in batches that "make simulate" runs on the older host too.
DO $$
DECLARE
    opening integer;
BEGIN
    FOR opening IN SELECT generate_series(0, 24) UNION ALL SELECT generate_series(100, 114) LOOP
        CALL simulation.run(opening * 20, 10);
    END LOOP;
END
$$;
SELECT item, count FROM simulation.coverage WHERE topic = 'histories';

-- They come to these states and actions.
SELECT action, action IN (SELECT item FROM simulation.coverage WHERE topic = 'event') AS reached
FROM unnest('{lifted, undone, blocked, kept, held, returning, restored, superseded, rewound,
              lapsed, aborted, disabled, released, put_back, adjusted, parent_excluded, resumed, gated,
              bindings_kept, reviewed}'::text[]) action;

-- None fails.
CALL simulation.shrink_failures();
TABLE simulation.report;

-- Without Settle, a history fails, and is shortened to the steps that matter.
ALTER TABLE live_specs DISABLE TRIGGER flowrules_settle;
CALL simulation.run(0, 20, stop_at_failure => true);
CALL simulation.shrink_failures();
SELECT seed, failure, detail FROM simulation.failures;
SELECT unnest(steps) AS step FROM simulation.failures;
