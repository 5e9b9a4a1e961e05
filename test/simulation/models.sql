-- Reading what a model means, whichever of its two places an entry is in.

-- A collection's only entry is its renamed column, which has no resource and no source.
CREATE TYPE simulation.entry AS (resource text, source text, field text, kind text, config text);

CREATE TYPE simulation.binding AS (
    resource text,
    source text,
    runs boolean,
    policy text,
    backfill integer,
    path text,
    held jsonb,
    guards_parent boolean               -- it excludes "n", which only the extension does
);

CREATE TYPE simulation.reading AS (
    bindings simulation.binding[],
    entries simulation.entry[],
    held simulation.entry[],            -- those of the entries that are under _meta.held
    skeleton text                       -- all that the extension may not edit
);

-- Steps call a spec by its last name.
CREATE FUNCTION simulation.full_name(short text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE short WHEN 'mirror' THEN 'beta/' ELSE 'acme/' END || short;

CREATE FUNCTION simulation.short_name(name text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN split_part(name, '/', -1);

CREATE FUNCTION simulation.owner_of(draft text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE draft WHEN 'theirs' THEN 'owner@beta.example' ELSE 'owner@acme.example' END;

-- A disabled binding's resource may be a string.
CREATE FUNCTION simulation.table_of(binding json) RETURNS text LANGUAGE sql IMMUTABLE
RETURN coalesce(binding #>> '{resource,table}', binding #>> '{resource,stream}', binding ->> 'resource');

CREATE FUNCTION simulation.skeleton(model json) RETURNS text LANGUAGE sql IMMUTABLE
RETURN (model ->> 'endpoint') || replace(replace(replace(
    translate(regexp_replace(model ->> 'bindings',
                             '"(?:require|include)": ?\{(?:[^{}]|\{[^{}]*\})*\}|'
                             '"(?:exclude|parents|path)": ?\[[^]]*\]|'
                             '"(?:backfill|disable)": ?[a-z0-9]+', '', 'g'), E', \n', ''),
    '"held":{}', ''), '"_meta":{}', ''), '"shards":{}', '');

-- The entries in a binding's "fields", or in its "held".
CREATE FUNCTION simulation.entries_in(place json, b simulation.binding) RETURNS simulation.entry[]
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT (b.resource, b.source, key, 'require', value::text)::simulation.entry
        FROM json_each(coalesce(place -> 'require', place -> 'include'))
        UNION ALL
        SELECT (b.resource, b.source, value, 'exclude', '')::simulation.entry
        FROM json_array_elements_text(place -> 'exclude') WHERE value <> 'n');
END
$$;

CREATE FUNCTION simulation.read(model json) RETURNS simulation.reading
LANGUAGE plpgsql STABLE AS $$
DECLARE
    r simulation.reading := ('{}', '{}', '{}', '');
    item json;
    b simulation.binding;
    stated simulation.entry[];
BEGIN
    IF model -> 'projections' -> 'r' IS NOT NULL THEN
        r.entries := ARRAY[('', '', 'r', 'projection', model -> 'projections' ->> 'r')::simulation.entry];
    END IF;
    IF coalesce(model #>> '{endpoint,connector,image}', '') NOT LIKE '%materialize%' THEN
        RETURN r;
    END IF;

    r.skeleton := simulation.skeleton(model);
    FOR item IN SELECT json_array_elements(model -> 'bindings') LOOP
        b := (simulation.table_of(item), item ->> 'source',
              NOT agent.is_disabled(item) AND NOT agent.is_disabled(model -> 'shards'),
              coalesce(item ->> 'onIncompatibleSchemaChange', 'backfill'), agent.backfill_of(item),
              item #>> '{resource,_meta,path,0}', item #> '{resource,_meta,held}',
              coalesce(item #>> '{fields,exclude}', '') LIKE '%"n"%');
        stated := simulation.entries_in(item -> 'fields', b);
        IF b.held IS NOT NULL THEN
            r.held := r.held || ARRAY(
                SELECT h FROM unnest(simulation.entries_in(item #> '{resource,_meta,held}', b)) h
                WHERE h.field NOT IN (SELECT field FROM unnest(stated)));
        END IF;
        r.bindings := r.bindings || b;
        r.entries := r.entries || stated;
    END LOOP;
    r.entries := r.entries || r.held;
    RETURN r;
END
$$;

CREATE FUNCTION simulation.minus(whole anyarray, part anyarray) RETURNS anyarray
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    FOR i IN 1 .. coalesce(cardinality(part), 0) LOOP
        whole := array_remove(whole, part[i]);
    END LOOP;
    RETURN whole;
END
$$;

-- Those of some entries that a model has room for: it has their binding, and names their field
-- nowhere in it.
CREATE FUNCTION simulation.fitting(entries simulation.entry[], r simulation.reading)
RETURNS simulation.entry[] LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF coalesce(entries, '{}') = '{}' THEN
        RETURN '{}';
    END IF;
    RETURN ARRAY(
        SELECT e FROM unnest(entries) e
        WHERE (kind = 'projection' OR (resource, source) IN (SELECT b.resource, b.source
                                                             FROM unnest(r.bindings) b))
          AND (resource, field) NOT IN (SELECT x.resource, x.field FROM unnest(r.entries) x));
END
$$;

-- Some entries, in every binding of a model that reads their collection.
CREATE FUNCTION simulation.anywhere(entries simulation.entry[], r simulation.reading)
RETURNS simulation.entry[] LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF coalesce(entries, '{}') = '{}' THEN
        RETURN '{}';
    END IF;
    RETURN entries || ARRAY(SELECT (b.resource, source, field, kind, config)::simulation.entry
                            FROM unnest(entries) e JOIN unnest(r.bindings) b USING (source));
END
$$;

CREATE FUNCTION simulation.has_entry(entries simulation.entry[], of_source text, of_field text,
                                     of_kind text)
RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN EXISTS (SELECT FROM unnest(entries)
                   WHERE (source, field, kind) = (of_source, of_field, of_kind));
END
$$;

-- All NULL if the model has no such binding.
CREATE FUNCTION simulation.binding_of(r simulation.reading, resource text) RETURNS simulation.binding
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    b simulation.binding;
BEGIN
    FOREACH b IN ARRAY coalesce(r.bindings, '{}') LOOP
        IF b.resource = resource THEN
            RETURN b;
        END IF;
    END LOOP;
    RETURN NULL;
END
$$;

-- A capture's bindings, each as "stream target backfill on|off".
CREATE FUNCTION simulation.streams_of(model json) RETURNS text[] LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN ARRAY(SELECT concat_ws(' ', b #>> '{resource,stream}', b ->> 'target',
                                  agent.backfill_of(b),
                                  CASE WHEN agent.is_disabled(b) THEN 'off' ELSE 'on' END)
                 FROM json_array_elements(model -> 'bindings') b);
END
$$;

-- The fields that a collection's own model makes: the declared ones, and the renamed column.
CREATE FUNCTION simulation.declared_in(collection json) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN ARRAY(SELECT field FROM json_object_keys(collection #> '{writeSchema,properties}') field
                 WHERE length(field) = 1
                 UNION ALL
                 SELECT json_object_keys(collection -> 'projections') ORDER BY 1);
END
$$;

CREATE FUNCTION simulation.key_of(collection json) RETURNS text LANGUAGE sql IMMUTABLE
RETURN substr(collection #>> '{key,0}', 2);
