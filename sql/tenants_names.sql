\i test/flow/concurrency/load.sql
-- Anyone may write any name into their own draft.  An outsider tries the names of three tenants:
-- acme has holds and a file source, plain has the same specs with flowrules turned off, and ghost
-- does not exist.  The outsider sees the same each time, and changes nothing.

CALL race.held();
CALL race.add_file_source();
SELECT story.tenant('plain'), story.tenant('outsider'), flowrules.set_mode('plain/', 'off');
SELECT count(story.draft(replace(catalog_name, 'acme', 'plain'),
                         replace(spec::text, 'acme', 'plain')::json)) AS copied
FROM live_specs;
SELECT (story.publish()).status
FROM story.undraft('plain/warehouse') u,
     story.draft(u, story.materialization(ARRAY[story.reads('plain/orders')]));
SELECT story.draft_reset('acme/refunds', 'theirs'), story.rest(), story.snapshot();
CREATE TABLE holds_before AS TABLE flowrules._holds;

SELECT agent.dblink_connect('listener', format('host=%L port=%s dbname=%L user=%L',
           coalesce(nullif(split_part(current_setting('unix_socket_directories'), ',', 1), ''),
                    'localhost'), current_setting('port'), current_database(), current_user)),
       agent.dblink_exec('listener', 'LISTEN flowrules');

-- All that the outsider can see after an action, in which %1$s stands for the tenant.
CREATE FUNCTION visible(action text, tenant text, OUT answer text, OUT draft text, OUT heard text)
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM story.open_draft('owner@outsider.example');
    BEGIN
        EXECUTE format(action, tenant) INTO answer;
    EXCEPTION WHEN OTHERS THEN
        answer := SQLERRM;
    END;
    answer := replace(answer, tenant, 'TENANT');
    draft := replace(story.as_user('owner@outsider.example',
        $q$SELECT string_agg(concat(catalog_name, spec), '' ORDER BY catalog_name) FROM draft_specs$q$),
        tenant, 'TENANT');
    PERFORM agent.dblink_exec('listener', 'LISTEN flowrules');
    SELECT string_agg(regexp_replace(extra, '^\d+$', 'an id'), ', ') INTO heard
    FROM agent.dblink_get_notify('listener');
END
$$;

CREATE FUNCTION probe(action text) RETURNS TABLE (tenants text, answer text, heard text)
LANGUAGE sql AS $$
    SELECT string_agg(tenant, ', ' ORDER BY tenant), answer, heard
    FROM unnest('{acme, plain, ghost}'::text[]) tenant, visible(action, tenant)
    GROUP BY answer, draft, heard ORDER BY 1
$$;

-- Their collection, with a reset.
SELECT * FROM probe($$
    SELECT story.publish()
    FROM story.draft('%1$s/orders', story.put(story.collection(), '{reset}', 'true'))$$);

-- Their materialization, with entries that acme has on hold.
SELECT * FROM probe($$
    SELECT story.test()
    FROM story.draft('%1$s/warehouse', replace(race.warehouse()::text, 'acme', '%1$s')::json)$$);

-- A materialization of the outsider's that requires a field of theirs.
SELECT * FROM probe($$
    SELECT (story.test()).status FROM story.draft('outsider/warehouse',
        story.materialization(ARRAY[story.reads('%1$s/refunds', '{"amount": {}}')]))$$);

-- Deleting their collection.
SELECT * FROM probe($$
    SELECT story.publish() FROM story.draft('%1$s/orders', NULL, spec_type => 'collection')$$);

-- A discover of their capture gives none of its bindings.
SELECT * FROM probe($$
    SELECT story.discover('%1$s/files', config => '{"bucket": "b"}', connector => 'source-s3')$$);
SELECT resource FROM story.bindings_of(story.drafted('ghost/files'));

-- The id of acme's open draft, which has a reset to prepare, is as good as an id of no draft.
SELECT * FROM probe($$
    SELECT story.as_user('owner@outsider.example', format(
        'INSERT INTO publications (draft_id) VALUES (%%L)',
        CASE '%1$s' WHEN 'acme' THEN story.draft_id('theirs') ELSE internal.id_generator() END))$$);

-- The extension's own tables and functions are closed.
SELECT * FROM probe($$
    SELECT story.as_user('owner@outsider.example',
                         'SELECT count(*) FROM flowrules.preview_reset(ARRAY[''%1$s/orders''])')$$);

SELECT story.discard();
SELECT * FROM story.changes();
SELECT count(*) AS changed_holds
FROM (SELECT h::text FROM flowrules._holds h EXCEPT SELECT h::text FROM holds_before h) changed;
SELECT count(*) AS lifts FROM flowrules._lifts;
