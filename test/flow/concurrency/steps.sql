/*
 * The agent's commit, cut into steps that run in a session of the isolation tester.  A build goes
 * by a label, because a spec has no variables.
 *
 *   BEGIN ISOLATION LEVEL REPEATABLE READ; CALL race.write(label);    the agent's statements
 *   SET CONSTRAINTS ALL IMMEDIATE;          the first half of COMMIT, in which Settle and Keep run
 *   COMMIT; CALL race.conclude(label);
 *   SELECT * FROM race.retry(label);        what the agent does if that was rolled back
 */

CREATE TABLE race.builds (
    label text PRIMARY KEY,
    build integer NOT NULL,
    written boolean NOT NULL DEFAULT false
);

CREATE FUNCTION race.build(label text) RETURNS integer LANGUAGE sql
RETURN (SELECT b.build FROM race.builds b WHERE b.label = build.label);

-- Validates a loaded build, which must pass.
CREATE PROCEDURE race.stage(label text, build integer) LANGUAGE plpgsql AS $$
DECLARE
    status text := agent.validate(build);
BEGIN
    IF status IS DISTINCT FROM 'success' THEN
        RAISE 'build "%" is %', label, coalesce(status, 'not needed');
    END IF;
    INSERT INTO race.builds VALUES (label, build);
END
$$;

-- Submits a draft, and takes it as far as its commit.
CREATE PROCEDURE race.stage_draft(label text, draft text DEFAULT 'draft',
                                  dry_run boolean DEFAULT false) LANGUAGE sql AS $$
    CALL race.stage(label, agent.load(story.submit(draft, dry_run)));
$$;

-- The same for the controller's publication that brings a collection's fields back.
CREATE PROCEDURE race.stage_return(label text DEFAULT 'return',
                                   collection text DEFAULT 'acme/orders',
                                   fields text[] DEFAULT '{total:number, tax_id}') LANGUAGE sql AS $$
    CALL race.stage(label, agent.load_controller(story.infer(collection, fields)));
$$;

-- The same for an edit of the warehouse's endpoint: in the dashboard, which copies the live model
-- and expects its publication, or in a file that has every entry and expects nothing.
CREATE PROCEDURE race.stage_edit(from_git boolean DEFAULT false) LANGUAGE sql AS $$
    SELECT story.draft('acme/warehouse', race.warehouse(backfill => 1), 'edit') WHERE from_git;
    SELECT story.edit('acme/warehouse', '{endpoint,connector,config}', '{"edited":true}', 'edit');
    CALL race.stage_draft('edit', 'edit');
$$;

CREATE PROCEDURE race.write(label text) LANGUAGE sql AS $$
    UPDATE race.builds b SET written = true WHERE b.label = write.label;
    SELECT agent.write(race.build(label));
$$;

CREATE PROCEDURE race.conclude(label text) LANGUAGE sql AS $$
    SELECT agent.conclude(build) FROM race.builds b WHERE b.label = conclude.label AND written;
$$;

CREATE FUNCTION race.retry(label text) RETURNS story.outcome LANGUAGE sql AS $$
    SELECT agent.finish(race.build(label));
    SELECT status, (SELECT string_agg(story.without_ids(e.detail), E'\n' ORDER BY position)
                    FROM agent.errors e WHERE e.build = b.build)
    FROM agent.builds b WHERE build = race.build(label);
$$;

-- Makes the rest of the transaction a request of the tenant's owner.
CREATE PROCEDURE race.as_owner() LANGUAGE sql AS $$
    SELECT set_config('request.jwt.claim.sub', story.user_id('owner@acme.example')::text, true);
    SET LOCAL ROLE authenticated;
$$;
