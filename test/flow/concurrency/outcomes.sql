-- What a race has left behind.

-- The committed builds that saw a required field without its config, or selected an excluded one.
CREATE VIEW race.wrong_builds AS
SELECT * FROM story.builds b
WHERE 'tax_id' = ANY (selected) OR EXISTS (
    SELECT FROM unnest(projections) field
    WHERE field IN ('total', 'amount') AND config::json -> field IS NULL);

-- Each binding of a materialization: its model, what runs, and the states of its holds.
CREATE VIEW race.state AS
SELECT m.task, m.resource, m.require, m.exclude, m.backfill, m.disable AS off,
       story.get(story.live(m.task), '{endpoint,connector,config,edited}') IS NOT NULL AS edited,
       CASE WHEN r.task IS NOT NULL THEN r.config IS NOT DISTINCT FROM m.require END AS built,
       (SELECT string_agg(h.field || ' ' || h.state, ', ' ORDER BY h.field DESC, h.id)
        FROM flowrules.holds h WHERE (h.materialization, h.collection) = (m.task, m.collection))
       AS holds,
       (SELECT count(*) FROM race.wrong_builds w
        WHERE (w.task, w.resource) = (m.task, m.resource)) AS wrong_builds
FROM story.bindings m
JOIN live_specs ON catalog_name = m.task AND spec_type = 'materialization'
LEFT JOIN story.running r USING (task, resource)
ORDER BY 1, 2;

-- The same for acme/orders alone.
CREATE VIEW race.orders AS
SELECT task, require, exclude, backfill, off, edited, built, holds, wrong_builds
FROM race.state WHERE resource = 'orders';

-- Each binding of the file source: in the model, in what runs, and as an edge.
CREATE VIEW race.files AS
SELECT m.resource, r.task IS NOT NULL AS runs,
       EXISTS (SELECT FROM story.edges WHERE (source, target) = (m.task, m.collection)) AS has_edge,
       story.status(m.task) #> '{auto_discover,interval}' IS NOT NULL AS gated
FROM story.bindings m LEFT JOIN story.running r USING (task, resource)
WHERE m.task = 'acme/files' ORDER BY 1;

-- Lets the agent come to rest.  Raises if anything is left failing or queued, or a rule has failed.
CREATE PROCEDURE race.rest() LANGUAGE plpgsql AS $$
DECLARE
    left_over text;
BEGIN
    PERFORM story.retry();
    SELECT string_agg(what, '; ') INTO left_over FROM (
        SELECT name || ' fails: ' || error FROM story.failing
        UNION ALL
        SELECT 'a publication is queued' FROM publications WHERE job_status ->> 'type' = 'queued'
        UNION ALL
        SELECT detail FROM flowrules.events WHERE detail LIKE '%stepped aside%') found (what);
    IF left_over IS NOT NULL THEN
        RAISE 'not at rest: %', left_over;
    END IF;
END
$$;
