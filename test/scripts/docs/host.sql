-- Beside the usual scene, a collection whose fields cannot be predicted, and one that is built wrong.
\ir default.sql
SELECT story.given('acme/odd', story.collection()), story.given('acme/stale', story.collection());
UPDATE live_specs SET spec = '{"schema": {"$ref": "#/$defs/nothing"}, "key": ["/id"]}'
WHERE catalog_name = 'acme/odd';
UPDATE live_specs SET built_spec = '{"projections": []}' WHERE catalog_name = 'acme/stale';
