\i test/flow/flowrules.sql
\i test/flow/scenes/operator.sql
-- A bad argument to any public function gets an error that says what is right, and changes nothing.
SELECT story.dataflow('acme'), story.file_source('acme'), story.tenant('beta'),
       story.given('acme/mongo', story.capture('source-mongodb', ARRAY[story.writes('acme/orders')]));
\pset format unaligned
\pset fieldsep '\n    '
\pset tuples_only on
SELECT call, story.without_ids(regexp_replace(story.error_of('SELECT flowrules.' || call),
                                              '[0-9a-f-]{36}', 'UUID'))
FROM string_to_table($$set_mode(NULL, 'off')
set_mode('acme/*', 'off')
set_mode('/acme', 'off')
set_mode('acme/ ', 'off')
set_mode('acme/', 'on')
set_mode('acme/', 'OFF')
set_mode('acme/', 'off', 'reset')
set_mode('acme/', NULL, '')
set_mode('münchen/a-b_c.d', 'off')
set_grace(NULL, '1 day')
set_grace('acme/%', '1 day')
set_grace('', '3 dayz')
set_grace('', '-1 day')
set_grace('', '101 years')
set_grace('', '1000000 years -360000000 days')
set_grace('', '100 years')
preview_reset(NULL)
preview_reset('{acme/orders, NULL}')
preview_reset('{acme/orders, acme/ordres}')
preview_reset('{acme/warehouse}')
preview_reset('{""}')
preview_reset('{{acme/orders}, {acme/logs}}')
prepare_draft(NULL)
prepare_draft('00:00:00:00:00:00:00:00')
prepare_draft('00:00:00:00:00:00:00:01')
release(NULL)
release('acme/wharehouse')
release('acme/orders')
fields('[]')
fields('{"schema": 7, "key": ["/id"]}')
keep_bindings('7', '{"bindings": []}')
keep_bindings('{"bindings": []}', '{"bindings": {}}')
lost_bindings(NULL)
draft_recovery(NULL, story.user_id('owner@acme.example'))
draft_recovery('acme/s3', NULL)
draft_recovery('acme/s3', gen_random_uuid())
draft_recovery('acme/s3', story.user_id('owner@beta.example'))
draft_recovery('acme/s4', story.user_id('owner@acme.example'))
draft_recovery('acme/mongo', story.user_id('owner@acme.example'))$$, E'\n') call;

SELECT image, story.error_of(format('INSERT INTO flowrules.connectors VALUES (%L)', image))
FROM unnest('{NULL, "", two words, example/source-x:v1, example/source-x@sha256:00}'::text[]) image;

-- The functions that only compute answer NULL with NULL.
SELECT flowrules.is_filesource(NULL) IS NULL AND flowrules.keep_bindings(NULL, '{}') IS NULL
       AND NOT EXISTS (SELECT FROM flowrules.fields(NULL)) AND NOT flowrules.is_filesource('');

-- Those that write refuse a read-only transaction.
BEGIN READ ONLY;
SELECT call, left(story.error_of('SELECT flowrules.' || call), 5)
FROM unnest(ARRAY['pause()', 'resume()', 'sweep()', 'detach()', $$set_mode('', 'off')$$,
                  $$set_grace('', '0')$$, $$release('acme/warehouse')$$, 'status()']) call;
COMMIT;
