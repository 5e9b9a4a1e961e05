-- The scene that the stories of resets, races, operators and docs share: TENANT/warehouse requires
-- "total" of TENANT/orders and excludes "tax_id".  Only inference knows either.

CREATE FUNCTION story.order_fields() RETURNS text[] LANGUAGE sql IMMUTABLE
RETURN '{total:number, tax_id}'::text[];

-- The warehouse's binding.  The odd spacing of its config shows whether the bytes survive.
CREATE FUNCTION story.reads_orders(tenant text DEFAULT 'acme',
                                   require json DEFAULT '{"total": {"DDL":  "money"}}',
                                   policy text DEFAULT NULL, disable boolean DEFAULT NULL,
                                   backfill integer DEFAULT NULL, into_table text DEFAULT NULL)
RETURNS json LANGUAGE sql
RETURN story.reads(tenant || '/orders', require, '{tax_id}', policy => policy, disable => disable,
                   backfill => backfill, into_table => into_table);

-- Publishes a collection, and then the schema that inference finds for it.
CREATE FUNCTION story.given_inferred(name text, fields text[] DEFAULT story.order_fields(),
                                     model json DEFAULT story.collection())
RETURNS text LANGUAGE sql AS $$
    SELECT story.given(name, model), story.infer(name, fields), story.rest();
    SELECT name;
$$;

-- Sets the scene, and creates the tenant if need be.
CREATE FUNCTION story.dataflow(tenant text, warehouse json DEFAULT NULL,
                               fields text[] DEFAULT story.order_fields(),
                               collection json DEFAULT story.collection())
RETURNS text LANGUAGE sql AS $$
    SELECT story.tenant(tenant) WHERE story.user_id(story.owner_of(tenant)) IS NULL;
    SELECT story.given_inferred(tenant || '/orders', fields, collection);
    SELECT story.given(tenant || '/warehouse',
                       coalesce(warehouse, story.materialization(ARRAY[story.reads_orders(tenant)])));
    SELECT tenant;
$$;
