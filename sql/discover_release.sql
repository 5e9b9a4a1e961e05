\i test/flow/scenes/file_sources.sql
-- Where the rule stops applying, captures with nothing hand-written get auto-discover back. The
-- others would lose their bindings at once, so their gates stay closed.

-- The host's operator has given these captures an interval of their own.
CREATE FUNCTION publish(prefix text, image text) RETURNS text LANGUAGE sql AS $$
    SELECT story.given(prefix || 'by-hand', s3(image => image)),
           story.given(prefix || 'root', s3('{}', '{"addNewBindings":true}', image)),
           story.edit_status(prefix || 'by-hand', '{auto_discover,interval}', '"30m"'),
           story.edit_status(prefix || 'root', '{auto_discover,interval}', '"45m"');
    SELECT prefix;
$$;
SELECT publish('acme/mode/', 'source-s3'), publish('acme/image/', 'source-gcs'),
       publish('acme/rest/', 'source-s3');
CREATE EXTENSION flowrules;
SELECT count(*) AS gated FROM flowrules.sweep();
SELECT capture, due_turns(capture) FROM story.auto_discovers;

CREATE VIEW intervals AS
SELECT prefix, (SELECT interval FROM story.auto_discovers WHERE capture = prefix || 'by-hand') AS by_hand,
       (SELECT interval FROM story.auto_discovers WHERE capture = prefix || 'root') AS root
FROM unnest('{acme/mode/, acme/image/, acme/rest/}'::text[]) prefix;

-- The other rule's mode, and a pause, change no gate.
SELECT flowrules.set_mode('', 'off', 'resets'), flowrules.pause();
TABLE intervals;
SELECT flowrules.resume();

-- Mode off, and the removal of an image. A sweep agrees.
SELECT flowrules.set_mode('acme/mode/', 'off', 'file_sources');
DELETE FROM flowrules.connectors WHERE image_name LIKE '%gcs';
SELECT name AS woken FROM agent.awake;
SELECT count(*) AS swept FROM flowrules.sweep();
TABLE intervals;
SELECT catalog_name, action FROM flowrules.events WHERE action LIKE 'gate\_%' ORDER BY id;
SELECT name, regexp_split_to_table(split_part(detail, E'\n', -1), '(?<=\.) ') AS latest_line
FROM story.history WHERE (name, n) IN (('acme/mode/by-hand', 1), ('acme/mode/root', 2));
SELECT capture, due_turns(capture) FROM story.auto_discovers WHERE capture NOT LIKE '%/rest/%';

-- A gate that was left closed opens when its bindings go, or when the operator says so.
SELECT story.given('acme/mode/by-hand', s3('{}')),
       story.edit_status('acme/image/by-hand', '{auto_discover}', '{}'), story.rest();
SELECT count(*) AS swept FROM flowrules.sweep();
TABLE intervals;

-- Under the rule again, the next sweep closes what needs it.
SELECT story.given('acme/mode/by-hand', s3()), flowrules.set_mode('acme/mode/', NULL);
SELECT catalog_name, action FROM flowrules.sweep();
TABLE intervals;

-- A root that was narrowed behind a closed gate is undecided. With Keep gone, it would be lost.
SELECT story.given('acme/narrowed/s3', s3('{}', '{"addNewBindings":true}')), due_turns('acme/narrowed/s3'),
       story.edit('acme/narrowed/s3', '{bindings,0,resource,stream}', '"bucket/eu/"'), (story.publish()).status;
SELECT flowrules.set_mode('acme/narrowed/', 'off', 'file_sources');
SELECT due_turns('acme/narrowed/s3'), events('acme/narrowed/s3');

-- A gate that was left closed for its image opens when the capture gets another.
SELECT story.given('acme/switched', s3(image => 'source-dropbox'));
DELETE FROM flowrules.connectors WHERE image_name LIKE '%dropbox';
SELECT gated('acme/switched') AS before, story.given('acme/switched', s3(image => 'source-postgres')),
       gated('acme/switched') AS after;

-- Detaching releases every gate, with the interval that the host's operator set last.
SELECT story.edit_status('acme/rest/root', '{auto_discover,interval}', '"50m"'), gated('acme/rest/root');
SELECT max(id) AS before_detach FROM flowrules.events \gset
SELECT flowrules.detach();
SELECT catalog_name, action FROM flowrules.events WHERE id > :before_detach ORDER BY id;
TABLE intervals;
SELECT due_turns('acme/rest/by-hand') AS by_hand, due_turns('acme/rest/root') AS root;
