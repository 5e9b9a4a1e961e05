-- Right after the update, or a restore and attach(): raises unless each entry is in its spec.

CREATE FUNCTION pg_temp.held(model json) RETURNS text LANGUAGE sql
RETURN story.get(model, '{bindings,0,resource,_meta,held}')::text;

DO $$
DECLARE
    entry CONSTANT text := '{"require":{"total":{"DDL":  "money"}}}';
    found text;
BEGIN
    found := (SELECT string_agg(catalog_name, ' ' ORDER BY catalog_name) FROM live_specs
              WHERE spec_type = 'materialization' AND pg_temp.held(spec) = entry);
    ASSERT found = 'committed/warehouse disabling/warehouse held/warehouse lapsed/warehouse '
                   'touched/warehouse'
        OR found = 'committed/warehouse held/warehouse lapsed/warehouse touched/warehouse'
           AND (SELECT disable FROM story.bindings WHERE task = 'disabling/warehouse'),
           format('the requirement is held only in: %s', found);

    ASSERT (SELECT h.detail ^@ 'flowrules: ' AND h.spec::text = l.spec::text
            FROM live_specs l JOIN publication_specs h ON (h.live_spec_id, h.pub_id) = (l.id, l.last_pub_id)
            WHERE catalog_name = 'held/warehouse'), 'the entry did not come as a new history row';

    found := (SELECT string_agg(task, ' ') FROM story.bindings
              WHERE task ~ '/warehouse$' AND exclude IS DISTINCT FROM '{tax_id}');
    ASSERT found IS NULL, format('the exclusion is missing in: %s', found);

    ASSERT pg_temp.held(story.drafted('lifted/warehouse', 'lifted')) = entry AND
           pg_temp.held(story.drafted('drafted/warehouse', 'drafted')) = entry,
           'a queued draft lacks its entry';

    ASSERT strpos(story.live('nul/warehouse')::text, '\u0000') = 0 AND
           EXISTS (SELECT FROM story.history WHERE name = 'nul/warehouse' AND
                   detail ~ 'flowrules: ' AND strpos(detail, '{"DDL": "\u0000"}') > 0),
           'settings that Flow refuses are in the spec, or are not quoted in its history';

    ASSERT has_function_privilege('stats_loader', 'flowrules.release(text, text, text)', 'EXECUTE') AND
           flowrules.release('held/warehouse', 'no such field') = 0,
           'release() has lost its grant, or cannot be called with two arguments';
END
$$;
