-- The tables that materializations have made, which outlast their bindings and their tasks.

CREATE UNLOGGED TABLE agent.tables (
    task text,
    path text,
    -- The type of each field's column.
    columns jsonb NOT NULL,
    PRIMARY KEY (task, path)
);

CREATE FUNCTION agent.column_type(types jsonb, config json) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE WHEN config ->> 'castToString' = 'true' THEN 'string'
            WHEN types - 'null' IN ('["string"]', '["integer"]', '["number"]', '["boolean"]')
            THEN (types - 'null') ->> 0
            ELSE 'json' END;

-- The columns that a built "fieldSelection" needs.
CREATE FUNCTION agent.columns_for(selection json, collection json) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
DECLARE
    selected jsonb := (selection -> 'keys')::jsonb || coalesce((selection -> 'values')::jsonb, '[]');
    configs json := selection -> 'fieldConfig';
BEGIN
    RETURN (SELECT coalesce(jsonb_object_agg(
                field, agent.column_type((inference -> 'types')::jsonb, configs -> field)), '{}')
            FROM json_to_recordset(collection -> 'projections') AS (field text, inference json)
            WHERE selected ? field);
END
$$;

-- Whether each field that both have has the same type in both.
CREATE FUNCTION agent.fits(needed jsonb, columns jsonb) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN columns || needed = needed || columns;

-- Whether the table has a column that cannot take its selected field.
CREATE FUNCTION agent.misfits(of_task text, at_path json, selection json, collection json)
RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (SELECT FROM agent.tables
                   WHERE task = of_task AND path = at_path::jsonb::text
                     AND NOT agent.fits(agent.columns_for(selection, collection), columns));
END
$$;

-- Runs a task's live build. Columns are added and never dropped, since a backfill only truncates.
-- A table that no longer fits is made anew, which validation allows only with a backfill.
CREATE FUNCTION agent.apply_to_destination(of_task text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO agent.tables AS t
    SELECT of_task, (binding -> 'resourcePath')::jsonb::text,
           agent.columns_for(binding -> 'fieldSelection', collection)
    FROM live_specs, agent.built_bindings(agent.mask(built_spec))
    WHERE catalog_name = of_task
    ON CONFLICT (task, path) DO UPDATE
    SET columns = CASE WHEN agent.fits(excluded.columns, t.columns)
                       THEN t.columns || excluded.columns ELSE excluded.columns END
    WHERE NOT t.columns @> excluded.columns;
END
$$;
