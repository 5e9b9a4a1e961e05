-- The states in which races begin.
\ir orders.sql

DO $$ BEGIN PERFORM story.tenant('acme'); END $$;

CREATE PROCEDURE race.start_over() LANGUAGE sql AS $$
    SELECT story.start_over();
    SELECT agent.transact(string_agg('DELETE FROM ' || oid::regclass, '; '), current_user)
    FROM pg_class
    WHERE relkind = 'r' AND (relnamespace = 'race'::regnamespace OR oid IN (
        SELECT unnest(extconfig) FROM pg_extension WHERE extname = 'flowrules'));
$$;

-- The materialization as its owner keeps it in git.
CREATE FUNCTION race.warehouse(backfill integer DEFAULT NULL)
RETURNS json LANGUAGE sql
RETURN story.materialization(ARRAY[
    story.reads_orders(require => '{"total":{"DDL":"money"}}', backfill => backfill),
    story.reads('acme/refunds', '{"amount":{"DDL":"real"}}')]);

-- A second materialization, with the warehouse's binding of "orders" or of "refunds".
CREATE FUNCTION race.lake(resource text) RETURNS json LANGUAGE sql
RETURN story.put(race.warehouse(),
                 ARRAY['bindings', CASE resource WHEN 'orders' THEN '1' ELSE '0' END], NULL);

-- Inference sees every field that the warehouse names.  No controller has run yet.
CREATE PROCEDURE race.infer_all() LANGUAGE sql AS $$
    SELECT story.infer('acme/orders', story.order_fields()), story.infer('acme/refunds', '{amount}');
$$;

-- The usual dataflow, whose warehouse also requires the inferred "amount" of acme/refunds.
CREATE PROCEDURE race.dataflow() LANGUAGE sql AS $$
    CALL race.start_over();
    SELECT story.given_inferred('acme/refunds', '{amount}'), story.dataflow('acme', race.warehouse());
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

-- Gives every materialization this policy.  The schema of acme/orders then comes without the held
-- fields, and the grace period ends.
CREATE PROCEDURE race.fall_due(policy text) LANGUAGE sql AS $$
    SELECT story.edit(catalog_name, '{onIncompatibleSchemaChange}', to_json(policy))
    FROM live_specs WHERE spec_type = 'materialization';
    SELECT story.publish(), story.infer('acme/orders'), story.rest(),
           agent.transact($q$SELECT flowrules.set_grace('', '0')$q$, current_user);
$$;

-- The warehouse's hold of "total" is due.
CREATE PROCEDURE race.due(policy text) LANGUAGE sql AS $$
    CALL race.held();
    CALL race.fall_due(policy);
$$;

-- The same for two readers of acme/orders.  A sweep comes to acme/lake first.
CREATE PROCEDURE race.two_due(policy text) LANGUAGE sql AS $$
    CALL race.dataflow();
    SELECT story.given('acme/lake', race.lake('orders'));
    SELECT story.draft_reset('acme/orders'), story.publish();
    CALL race.fall_due(policy);
$$;

-- A file source with a hand-written binding, published before flowrules could gate it.  Its next
-- auto-discover drops that binding.
CREATE PROCEDURE race.add_file_source() LANGUAGE sql AS $$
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

-- That file source, and nothing else.
CREATE PROCEDURE race.file_source() LANGUAGE sql AS $$
    CALL race.start_over();
    CALL race.add_file_source();
$$;
