-- The states in which races begin.

DO $$ BEGIN PERFORM story.tenant('acme'); END $$;

CREATE PROCEDURE race.start_over() LANGUAGE sql AS $$
    SELECT story.start_over();
    SELECT agent.transact(string_agg('DELETE FROM ' || oid::regclass, '; '), current_user)
    FROM pg_class
    WHERE relkind = 'r' AND relnamespace IN ('flowrules'::regnamespace, 'race'::regnamespace);
$$;

-- The materialization as its owner keeps it in git.
CREATE FUNCTION race.warehouse(backfill integer DEFAULT NULL)
RETURNS json LANGUAGE sql
RETURN story.materialization(ARRAY[
    story.reads('acme/orders', '{"total":{"DDL":"money"}}', '{tax_id}', backfill => backfill),
    story.reads('acme/refunds', '{"amount":{"DDL":"real"}}')]);

-- A second materialization, with the warehouse's binding of "orders" or of "refunds".
CREATE FUNCTION race.lake(resource text) RETURNS json LANGUAGE sql
RETURN story.put(race.warehouse(),
                 ARRAY['bindings', CASE resource WHEN 'orders' THEN '1' ELSE '0' END], NULL);

-- Inference sees every field that the warehouse names.  No controller has run yet.
CREATE PROCEDURE race.infer_all() LANGUAGE sql AS $$
    SELECT story.infer('acme/orders', '{total, tax_id}'), story.infer('acme/refunds', '{amount}');
$$;

-- acme/warehouse requires "total" and excludes "tax_id" of acme/orders, and requires "amount" of
-- acme/refunds.  All three are inferred.
CREATE PROCEDURE race.dataflow() LANGUAGE sql AS $$
    CALL race.start_over();
    SELECT story.draft('acme/orders', story.collection()),
           story.draft('acme/refunds', story.collection()), story.publish();
    CALL race.infer_all();
    SELECT story.rest(), story.given('acme/warehouse', race.warehouse());
$$;

-- Drafts a reset of acme/orders: in the dashboard, or from files that include the warehouse and
-- expect no publication.
CREATE PROCEDURE race.draft_reset(from_git boolean DEFAULT false) LANGUAGE sql AS $$
    SELECT story.draft('acme/orders', story.collection()),
           story.draft('acme/warehouse', race.warehouse(backfill => 1))
    WHERE from_git;
    SELECT story.draft_reset('acme/orders');
$$;

-- The dataflow after a reset of these collections, so that their entries have holds.
CREATE PROCEDURE race.held(collections text[] DEFAULT '{acme/orders}') LANGUAGE sql AS $$
    CALL race.dataflow();
    SELECT story.draft_reset(name) FROM unnest(collections) name;
    SELECT story.publish(), story.rest();
$$;

-- The grace period is over for these collections, whose schemas have come without the fields.
CREATE PROCEDURE race.due(policy text, collections text[] DEFAULT '{acme/orders}')
LANGUAGE sql AS $$
    CALL race.held(collections);
    SELECT story.edit('acme/warehouse', '{onIncompatibleSchemaChange}', to_json(policy)),
           story.publish();
    SELECT story.infer(name) FROM unnest(collections) name;
    SELECT story.rest(), agent.transact($q$SELECT flowrules.set_grace('', '0')$q$, current_user);
$$;

-- A file source with a hand-written binding, published before flowrules could gate it.  Its next
-- auto-discover drops that binding.
CREATE PROCEDURE race.file_source() LANGUAGE sql AS $$
    CALL race.start_over();
    SELECT agent.transact($q$SELECT flowrules.set_mode('', 'off')$q$, current_user);
    SELECT story.draft('acme/invoices', story.collection()),
           story.draft('acme/root', story.collection()),
           story.draft('acme/files', story.capture('source-s3',
               ARRAY[story.writes('acme/root', 'lake/'),
                     story.writes('acme/invoices', 'lake/invoices/')],
               auto_discover => '{}', config => '{"bucket":"lake"}')),
           story.publish(), story.rest();
    SELECT agent.transact($q$SELECT flowrules.set_mode('', NULL)$q$, current_user);
$$;
