-- Running histories, and shortening those that fail.

-- What was played, and the broken promise if there is one.
CREATE TYPE simulation.history AS (steps text[], failure text, detail text);

-- Plays the given steps, then as many choices of the generator, then perhaps an ending.
CREATE FUNCTION simulation.extend(INOUT history simulation.history, given text[],
                                  choices integer DEFAULT 0, ends boolean DEFAULT false)
LANGUAGE plpgsql AS $$
DECLARE
    step text;
BEGIN
    FOR turn IN 0 .. choices + ends::integer LOOP
        FOREACH step IN ARRAY array_remove(coalesce(CASE
            WHEN turn = 0 THEN given
            WHEN turn <= choices THEN simulation.interrupt(simulation.choose())
            ELSE simulation.choose_ending() END, '{}'), NULL)
        LOOP
            history.steps := history.steps || step;
            PERFORM simulation.play(step);
        END LOOP;
    END LOOP;
EXCEPTION WHEN SQLSTATE 'FS001' THEN
    GET STACKED DIAGNOSTICS step = PG_EXCEPTION_DETAIL;
    history.failure := SQLERRM;
    history.detail := step;
WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS step = PG_EXCEPTION_CONTEXT;
    history.failure := 'error: ' || SQLERRM;
    history.detail := step;
END
$$;

CREATE PROCEDURE simulation.replay(steps text[], INOUT history simulation.history DEFAULT NULL)
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM simulation_blank.restore();
    COMMIT;
    history := simulation.extend(NULL, steps);
    COMMIT;
END
$$;

-- Leaves out ever shorter runs of steps, for as long as the same failure remains.
CREATE PROCEDURE simulation.shrink(INOUT history simulation.history) LANGUAGE plpgsql AS $$
DECLARE
    width integer;
    last integer;
    trial simulation.history;
BEGIN
    FOREACH width IN ARRAY '{4, 2, 1, 1}'::integer[] LOOP
        last := cardinality(history.steps) - 1;
        WHILE last >= width LOOP
            CALL simulation.replay(history.steps[:last - width] || history.steps[last + 1:], trial);
            IF trial.failure = history.failure THEN
                history := trial;
                last := least(last - width, cardinality(history.steps) - 1);
            ELSE
                last := last - CASE WHEN width > 2 THEN width ELSE 1 END;
            END IF;
        END LOOP;
        PERFORM simulation.vacuum();
    END LOOP;
END
$$;

CREATE UNLOGGED TABLE simulation.failures (seed bigint, LIKE simulation.history);

-- Runs the histories of consecutive seeds, or up to the first that fails. Every twenty seeds
-- share an opening, which is played once: a scene, and up to nine choices.
CREATE PROCEDURE simulation.run(first bigint, histories integer,
                                stop_at_failure boolean DEFAULT false)
LANGUAGE plpgsql AS $$
DECLARE
    opening simulation.history;
    history simulation.history;
    seed bigint := first;
    scene text[];
BEGIN
    WHILE seed < first + histories LOOP
        IF opening.steps IS NULL OR seed % 20 = 0 THEN
            PERFORM simulation_blank.restore();
            COMMIT;
            PERFORM simulation.vacuum(), simulation.seed(seed / 20 * 2);
            scene := simulation.choose_scene();
            opening := simulation.extend(NULL, scene, simulation.roll(10));
            PERFORM simulation.forget_ended_builds(), simulation_opening.save();
        END IF;

        history := opening;
        IF opening.failure IS NULL THEN
            PERFORM simulation_opening.restore(), simulation.seed(seed * 2 + 1);
            COMMIT;
            history := simulation.extend(opening, '{}', 3 + simulation.roll(4), ends => true);
        END IF;
        PERFORM simulation.count('histories',
                                 CASE WHEN history.failure IS NULL THEN 'passed' ELSE 'failed' END);
        IF history.failure IS NOT NULL THEN
            INSERT INTO simulation.failures SELECT seed, (history).*;
        END IF;
        COMMIT;
        EXIT WHEN stop_at_failure AND history.failure IS NOT NULL;
        seed := seed + 1;
    END LOOP;
END
$$;

-- Runs up to the first failure. Openings differ more than their histories, so each gets only five.
CREATE PROCEDURE simulation.search(first bigint, histories integer) LANGUAGE plpgsql AS $$
BEGIN
    FOR done IN 0 .. histories - 1 BY 5 LOOP
        CALL simulation.run(first + done * 4, least(5, histories - done), stop_at_failure => true);
        EXIT WHEN EXISTS (TABLE simulation.failures);
    END LOOP;
END
$$;

CREATE PROCEDURE simulation.shrink_failures() LANGUAGE plpgsql AS $$
DECLARE
    failed bigint;
    history simulation.history;
BEGIN
    FOREACH failed IN ARRAY ARRAY(SELECT seed FROM simulation.failures) LOOP
        SELECT steps, failure, detail INTO history FROM simulation.failures WHERE seed = failed;
        CALL simulation.shrink(history);
        UPDATE simulation.failures SET steps = history.steps, detail = history.detail
        WHERE seed = failed;
    END LOOP;
END
$$;

CREATE VIEW simulation.report AS
SELECT format(E'seed %s: %s (%s)\n    %s', seed, failure, detail, array_to_string(steps, '; '))
       AS failure
FROM simulation.failures ORDER BY seed;

CREATE VIEW simulation.coverage AS
SELECT topic, item, count(*) FROM simulation.tally GROUP BY 1, 2 ORDER BY 1, 2;
