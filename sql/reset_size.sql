\i test/flow/scenes/resets.sql
-- 300 collections are reset in one draft, and return one by one while the user edits their reader.
CREATE VIEW collections AS SELECT n, 'acme/c' || n AS name FROM generate_series(1, 300) n;

CREATE PROCEDURE bring_back(first integer, last integer) LANGUAGE sql AS $$
	SELECT story.infer(name, '{total:number, tax_id}'), agent.finish(agent.load_controller(name))
	FROM collections WHERE n BETWEEN first AND last;
$$;

SELECT count(story.draft(name, story.collection())) AS drafted FROM collections;
SELECT status FROM story.publish();
CALL bring_back(1, 300);
SELECT story.given('acme/warehouse', story.materialization(array_agg(
	story.reads(name, require => format('{"total": {"n" : %s}}', n)::json, exclude => '{tax_id}') ORDER BY n)))
FROM collections;

SELECT count(story.edit(name, '{reset}', 'true')) AS reset FROM collections;
CALL save();
SELECT kind, state, count(*) FROM holds GROUP BY 1, 2 ORDER BY 1, 2;

-- Brings one collection's fields back, and counts the rows that flowrules reads at that commit.
CREATE VIEW rows_read AS
SELECT sum(seq_tup_read + coalesce(idx_tup_fetch, 0)) AS total
FROM pg_stat_xact_user_tables WHERE schemaname IN ('flowrules', 'public', 'internal');

CREATE FUNCTION write_and_count(build integer) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
	before bigint;
BEGIN
	PERFORM agent.write(build);
	SET LOCAL ROLE NONE;
	-- In tables this small the planner would rightly ignore the indexes.
	SET LOCAL enable_seqscan = off;
	before := (SELECT total FROM rows_read);
	SET CONSTRAINTS ALL IMMEDIATE;
	RETURN (SELECT total FROM rows_read) - before;
END
$$;

CREATE FUNCTION cost_of_return(collection text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
	build integer := agent.load_controller(story.infer(collection, '{total:number, tax_id}'));
	cost bigint;
BEGIN
	-- Otherwise the plans would depend on whether autovacuum has come by.
	PERFORM agent.validate(build), agent.transact('ANALYZE', current_user);
	cost := agent.transact(format('SELECT write_and_count(%s)', build), current_user, 'REPEATABLE READ');
	PERFORM agent.call('conclude', build);
	RETURN cost;
END
$$;

SELECT cost_of_return('acme/c1') AS among_598_holds \gset

-- The user edits a binding that has returned, and later one that is still held.
CALL bring_back(2, 100);
CALL edit('{bindings,49,fields,recommended}', '1');
CALL save();
CALL bring_back(101, 200);
CALL edit('{bindings,249,fields,recommended}', '2');
CALL save();
CALL bring_back(201, 299);
SELECT story.rest();

-- The first return, among all the other holds, read about as many rows as the last does alone.
SELECT cost_of_return('acme/c300') AS alone \gset
SELECT :alone BETWEEN 1 AND 50 AS reads_few_rows, :among_598_holds <= :alone + 5 AS does_not_grow;
SELECT story.rest();

-- Every entry is back in its own binding, the edits stay, and there was one backfill.
SELECT kind, state, count(*) FROM holds GROUP BY 1, 2 ORDER BY 1, 2;
SELECT require = format('{"total":{"n" : %s}}', n) AS own_config, exclude, backfill, count(*)
FROM story.bindings_of(story.live('acme/warehouse')) GROUP BY 1, 2, 3;
SELECT story.get(story.live('acme/warehouse'), '{bindings,49,fields,recommended}') AS first_edit,
	   story.get(story.live('acme/warehouse'), '{bindings,249,fields,recommended}') AS second_edit;

-- No build selects tax_id, or sees total without its config.
SELECT build, backfill, count(*) FILTER (WHERE 'total' = ANY (projections)) AS see_total,
	   count(*) FILTER (WHERE config = format('{"total":{"n" : %s}}', substr(resource, 2))) AS have_config,
	   count(*) FILTER (WHERE 'tax_id' = ANY (selected)) AS select_tax_id
FROM story.builds GROUP BY 1, 2 ORDER BY 1;
TABLE story.failing;
