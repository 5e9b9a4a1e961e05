-- Lets the seed's stories end, and raises unless each entry has come back.

\o /dev/null
SELECT flowrules.resume();
SELECT FROM flowrules.sweep();
SELECT story.rest();
SELECT story.fields_return(t) FROM unnest('{held, lapsed, aborted, lifted, disabling, touched, drafted, nul}'::text[]) t
WHERE story.live(t || '/orders') IS NOT NULL;
SELECT story.infer('committed/orders', story.order_fields() || '{remark}'), story.rest();
SELECT FROM flowrules.sweep();
SELECT story.discover('gated/s3', 'refresh');
\o

DO $$
DECLARE
    found text;
BEGIN
    found := (SELECT string_agg(task, ' ' ORDER BY task) FROM story.running
              WHERE config = '{"total":{"DDL":  "money"}}' AND NOT 'tax_id' = ANY (selected));
    ASSERT found = 'aborted/warehouse committed/warehouse drafted/warehouse held/warehouse '
                   'lapsed/warehouse lifted/warehouse restored/warehouse returning/warehouse '
                   'touched/warehouse',
           format('both entries run only in: %s', found);

    ASSERT EXISTS (SELECT FROM story.fields WHERE (collection, field) = ('committed/orders', 'note')),
           'the rename that a reset deleted during the pause is lost';

    ASSERT (SELECT disable AND require IS NOT NULL FROM story.bindings
            WHERE task = 'disabling/warehouse'), 'the policy has disabled nothing';

    found := (SELECT string_agg(materialization || ' ' || field, ', ') FROM flowrules.holds
              WHERE closed_at IS NULL);
    ASSERT found IS NULL, format('holds are still open: %s', found);

    found := (SELECT string_agg(item, ', ') FROM flowrules.status() WHERE NOT ok);
    ASSERT found = 'disabled_tasks', format('not ok: %s', found);

    ASSERT story.status('held/s3') #> '{auto_discover,interval}' IS NOT NULL, 'the capture is not gated';

    found := (SELECT string_agg(concat_ws(' ', b #>> '{resource,stream}', b ->> 'disable'), ', ')
              FROM json_array_elements(story.drafted('gated/s3', 'refresh') -> 'bindings') b);
    ASSERT found = 'bucket/logs/, bucket/old/ true, bucket/ true', format('a discover drafts: %s', found);
END
$$;
