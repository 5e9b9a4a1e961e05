-- The workers of the stress run, and what it looks for afterwards.  Each worker is one session and
-- runs the agent's side of its own work, so that several commits are in flight at once.
\ir load.sql

CREATE FUNCTION race.in_git(name text) RETURNS json LANGUAGE sql
RETURN CASE WHEN name LIKE '%/warehouse' THEN race.warehouse() ELSE story.materialization(
    ARRAY[story.get(race.warehouse(), '{bindings,0}'),
          story.reads('acme/invoices'), story.reads('acme/root')], 'disableBinding') END;

CALL race.dataflow();
CALL race.add_file_source();
-- Prepare cannot draft another tenant's reader, so Settle lifts that one's entries by amending.
SELECT story.tenant('partner'), story.share('acme/', 'partner/');
SELECT story.given(task, race.in_git(task)) FROM unnest('{acme/lake, partner/warehouse}'::text[]) task;
SELECT story.draft_reset('acme/orders'), story.publish();
SELECT flowrules.set_grace('', '0');

-- What the users asked for.  None of them ever changes an entry or removes a binding.
CREATE VIEW race.asked_for AS
SELECT task, resource, require, exclude
FROM unnest('{acme/lake, acme/warehouse, partner/warehouse}'::text[]) task,
     story.bindings_of(race.in_git(task));

-- At every moment each entry is in its model: a requirement under "fields" or under "held".
-- Looking only at the end would not do, since a file from git brings a lost entry back.
CREATE VIEW race.lost AS
TABLE race.asked_for
EXCEPT
SELECT catalog_name, resource, coalesce(nullif(require, '{}'), held::text), exclude
FROM live_specs, story.bindings_of(spec),
     story.get(spec, ARRAY['bindings', (n - 1)::text, 'resource', '_meta', 'held', 'require']) held
WHERE spec_type = 'materialization';

CREATE TABLE race.turns (action text, outcome text, lost text);
CREATE TABLE race.finished_users (worker text);

CREATE FUNCTION race.any_of(VARIADIC choices text[]) RETURNS text LANGUAGE sql
RETURN choices[1 + floor(random() * cardinality(choices))];

CREATE FUNCTION race.any_task() RETURNS text LANGUAGE sql
RETURN (SELECT task FROM race.asked_for ORDER BY random() LIMIT 1);

CREATE FUNCTION race.user_turn(action text, draft text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    task text := race.any_task();
    earlier integer;
BEGIN
    PERFORM story.discard(draft);
    IF action = 'edit' THEN
        PERFORM story.edit(task, '{endpoint,connector,config,edited}', to_json(random()), draft);
    ELSIF action = 'publish from git' THEN
        PERFORM story.draft(task, race.in_git(task), draft);
    ELSE
        PERFORM story.draft_reset(race.any_of('acme/orders', 'acme/refunds'), draft);
    END IF;
    IF action = 'test, then reset' THEN
        earlier := agent.load(story.submit(draft, dry_run => true));
    END IF;
    RETURN concat_ws(', ', (story.publish(draft)).status, agent.finish(earlier));
END
$$;

CREATE FUNCTION race.turn(action text, worker text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    collection text := race.any_of('acme/orders', 'acme/refunds');
BEGIN
    CASE action
    WHEN 'infer' THEN
        PERFORM story.infer(collection, ARRAY(
            SELECT field FROM unnest('{total, tax_id, amount}'::text[]) field
            WHERE (field = 'amount') = (collection = 'acme/refunds') AND random() < 0.6));
        RETURN agent.finish(agent.load_controller(collection));
    WHEN 'touch' THEN
        RETURN story.touch(race.any_task());
    WHEN 'sweep' THEN
        PERFORM agent.transact('SELECT count(*) FROM flowrules.sweep()', current_user);
        RETURN 'swept';
    WHEN 'auto-discover' THEN
        RETURN story.auto_discover('acme/files');
    ELSE
        RETURN race.user_turn(action, worker);
    END CASE;
END
$$;

-- A user takes that many turns.  Any other worker goes on until both users have finished.
CREATE PROCEDURE race.work(worker text, turns integer, VARIADIC actions text[])
LANGUAGE plpgsql AS $$
DECLARE
    action text;
    outcome text;
BEGIN
    WHILE coalesce(turns > 0, (SELECT count(*) < 2 FROM race.finished_users)) LOOP
        action := race.any_of(VARIADIC actions);
        BEGIN
            outcome := coalesce(race.turn(action, worker), 'nothing to publish');
        EXCEPTION
            WHEN deadlock_detected THEN outcome := 'deadlock';
            WHEN OTHERS THEN outcome := 'unexpected error: ' || SQLERRM;
        END;
        INSERT INTO race.turns SELECT action, outcome, min(l::text) FROM race.lost l;
        COMMIT;
        turns := turns - 1;
        PERFORM pg_sleep(random() * CASE WHEN turns IS NULL THEN 0.1 ELSE 0.2 END);
    END LOOP;
    INSERT INTO race.finished_users SELECT worker WHERE turns = 0;
END
$$;

/*
 * The deadlocks in the server's log.  Stock commits lock their rows in no useful order, and
 * deadlock by themselves.  One is flowrules' if any party to it was last logged as waiting in a
 * query of flowrules, which alone name the schemas "public" and "flowrules".
 */
CREATE FUNCTION race.deadlocks(log text) RETURNS TABLE (ours boolean, report text)
LANGUAGE sql AS $$
    WITH entries AS (
        SELECT n, entry, substring(entry FROM '\[(\d+)\]') AS pid
        FROM regexp_split_to_table(pg_read_file(log), '\n(?=\S+ \S+ \S+ \[\d+\] (?:LOG|ERROR): )')
            WITH ORDINALITY e (entry, n)
    ), waits AS MATERIALIZED (
        SELECT * FROM entries WHERE entry ~ 'LOG:  process \d+ (still waiting|detected deadlock)'
    )
    SELECT bool_or(w.entry ~ 'SQL statement "[^"]*\m(public|flowrules)\.'), string_agg(w.entry, E'\n')
    FROM entries d, regexp_matches(d.entry, 'Process (\d+) waits for', 'g') party,
         LATERAL (SELECT entry FROM waits WHERE pid = party[1] AND n < d.n
                  ORDER BY n DESC LIMIT 1) w
    WHERE d.entry ~ '^[^\n]*ERROR:  deadlock detected' GROUP BY d.n
$$;
