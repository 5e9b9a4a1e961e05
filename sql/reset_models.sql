\i test/flow/scenes/resets.sql
-- Models as people write them.

-- The older spelling "include", a source that is an object, and any whitespace and key order.
CALL scene();
SELECT story.draft('acme/warehouse', $${ "bindings" : [
    { "fields" : { "exclude" : [ "tax_id" ] ,
                   "include" : { "total" : { "scale" : 1.10e+400, "b":1, "a":2, "b":3 } ,
                                 "id" : { } } , "recommended" : true } ,
      "backfill" : 1 , "source" : { "name" : "acme/orders" } , "resource" : { "table" : "orders" } } ] ,
  "endpoint" : { "connector" : { "config" : { "z" : "\u0001\ud800", "a" : 1.0 , "z" : 0 } ,
                                 "image" : "ghcr.io/estuary/materialize-postgres:v1" } } }$$);
CALL draft_reset();
SELECT story.submit() AS save \gset
-- Only the entries are gone from the draft.
SELECT story.drafted('acme/warehouse');
SELECT * FROM story.await(:'save');
SELECT story.rest();
-- The amendment adds the entry to the stored model, and changes no other byte.
SELECT story.live('acme/warehouse') AS during_hold \gset
CALL infer_unbuilt();
SELECT :'during_hold' AS model UNION ALL SELECT story.live('acme/warehouse')::text;
SELECT story.rest();
TABLE summary;

-- Field names with a slash, a tilde, quotes, escapes and other alphabets.
\set fields '{a~1b, a/b, t~0x, "say \\"hi\\"", "back\\\\slash", größe, 価格, o''clock}'
CALL scene(ARRAY[story.reads('acme/orders', recommended => 'false', require => $${
	"a~1b": {"n": 1}, "a\/b": {"n": 2}, "t~0x": {"n": 3}, "say \"hi\"": {"n": 4},
	"back\\slash": {"n": 5}, "gr\u00f6\u00dfe": {"n": 6}, "価格": {"n": 7}, "o'clock": {"n": 8}}$$),
				 story.reads('acme/orders', into_table => 'rest',
							 exclude => '{a~1b, a/b, t~0x, "say \"hi\"", "back\\slash", größe, 価格, o''clock}')],
		   fields => :'fields');
CALL reset();
SELECT kind, count(*), count(DISTINCT field) AS fields FROM holds WHERE state IN ('held', 'kept') GROUP BY 1 ORDER BY 1;
-- "a/b" is b within a, which does not bring back the property that has a slash in its name.
CALL infer('{a/b}');
SELECT kind, field FROM holds WHERE state = 'restored' ORDER BY 1;
CALL infer(:'fields');
SELECT state, count(*) FROM holds GROUP BY 1;
SELECT resource, count(*) AS builds, max(cardinality(selected)) AS most_selected,
	   (array_agg(config::jsonb ORDER BY build))[1] IS NOT DISTINCT FROM
	   (array_agg(config::jsonb ORDER BY build DESC))[1] AS same_configs
FROM story.builds GROUP BY 1 ORDER BY 1;

-- Two bindings of one collection: each gets its own entry back.
CALL scene(ARRAY[orders(), story.reads('acme/orders', into_table => 'taxes', exclude => '{total}',
									   require => '{"tax_id": {"DDL": "char(9)"}}'),
				 story.reads('acme/orders', into_table => 'text', require => '{"total": {"DDL": "text"}}')]);
CALL reset();
CALL infer();
TABLE summary;

-- A field that is named twice is lifted whole, and the last config counts.
CALL scene(ARRAY[story.reads('acme/orders', require => '{"total": {"DDL": "old"}, "total": {"DDL": "new"}}',
							 exclude => '{tax_id, tax_id}')]);
CALL reset();
CALL infer();
TABLE summary;
