-- Reading a built spec of 100 MB, against detoasting it.  Settle reads only collections' built
-- specs, for their projections; this one has 10,000 of them, and schemas for the rest.

\connect subject
CREATE TABLE built AS
WITH schema AS (
	SELECT '{"type":"object","properties":{' || string_agg(format(
		'"field_%s":{"type":["null","string"],"description":"Column %s, as \"inferred\".","maxLength":%s}',
		n, md5(n::text), n % 4096), ',') || '}}' AS text
	FROM generate_series(1, 415000) n
), projections AS (
	SELECT string_agg(format(
		'{"ptr":"/field_%1$s","field":"field_%1$s","inference":{"types":["null","string"],'
		'"string":{"maxLength":255},"exists":"MAY"}}', n), ',') AS text
	FROM generate_series(1, 10000) n
)
SELECT format('{"name":"acme/orders","writeSchema":%1$s,"readSchema":%1$s,"projections":[%2$s]}',
			  schema.text, projections.text)::json AS spec
FROM schema, projections;

DO $$
BEGIN
	ASSERT (SELECT bench.detoast(spec) >= 100e6 AND bench.has_projection(spec, 'field_10000') FROM built);
END
$$;

\connect postgres
SELECT compare_statements('Read: projections of a 100 MB built spec', 3, 11,
						  'SELECT bench.detoast(spec) FROM built',
						  $$SELECT bench.has_projection(spec, 'field_1') FROM built$$);
