-- Parsing a model and writing it back in the agent's own form: compact, in a
-- fixed key order and without defaults. SQLSTATE FA001 rejects a model.

-- A member holds a JSON type (kept byte for byte), "any", another kind, or a
-- list of one of these. It is left out when it equals "omitted".
CREATE TABLE agent.grammar (
    kind text,
    key text,
    holds text NOT NULL,
    required boolean NOT NULL,
    omitted text,
    position integer GENERATED ALWAYS AS IDENTITY,
    PRIMARY KEY (kind, key)
);

INSERT INTO agent.grammar VALUES
    ('capture', 'autoDiscover', 'autoDiscover', false, NULL),
    ('capture', 'endpoint', 'endpoint', true, NULL),
    ('capture', 'bindings', 'capture binding[]', true, NULL),
    ('capture', 'interval', 'string', false, NULL),
    ('capture', 'shards', 'shards', false, '{}'),
    ('capture', 'reset', 'boolean', false, 'false'),
    ('autoDiscover', 'addNewBindings', 'boolean', false, NULL),
    ('autoDiscover', 'evolveIncompatibleCollections', 'boolean', false, NULL),
    ('capture binding', 'resource', 'any', true, NULL),
    ('capture binding', 'disable', 'boolean', false, 'false'),
    ('capture binding', 'target', 'string', true, NULL),
    ('capture binding', 'backfill', 'count', false, '0'),

    ('materialization', 'onIncompatibleSchemaChange', 'policy', false, NULL),
    ('materialization', 'endpoint', 'endpoint', true, NULL),
    ('materialization', 'bindings', 'materialization binding[]', true, NULL),
    ('materialization', 'shards', 'shards', false, '{}'),
    ('materialization', 'reset', 'boolean', false, 'false'),
    ('materialization binding', 'resource', 'any', true, NULL),
    ('materialization binding', 'source', 'source', true, NULL),
    ('materialization binding', 'disable', 'boolean', false, 'false'),
    ('materialization binding', 'priority', 'count', false, '0'),
    ('materialization binding', 'fields', 'fields', false, NULL),
    ('materialization binding', 'backfill', 'count', false, '0'),
    ('materialization binding', 'onIncompatibleSchemaChange', 'policy', false, NULL),
    ('fields', 'groupBy', 'string[]', false, '[]'),
    ('fields', 'require', 'configs', false, '{}'),
    ('fields', 'exclude', 'string[]', false, '[]'),
    ('fields', 'recommended', 'depth', true, NULL),

    ('collection', 'schema', 'any', false, NULL),
    ('collection', 'writeSchema', 'any', false, NULL),
    ('collection', 'readSchema', 'any', false, NULL),
    ('collection', 'key', 'string[]', true, NULL),
    ('collection', 'projections', 'object', false, '{}'),
    ('collection', 'journals', 'object', false, '{}'),
    ('collection', 'derive', 'derive', false, NULL),
    ('collection', 'reset', 'boolean', false, 'false'),
    ('derive', 'using', 'object', true, NULL),
    ('derive', 'transforms', 'transform[]', true, NULL),
    ('derive', 'shards', 'shards', false, '{}'),
    ('transform', 'name', 'string', true, NULL),
    ('transform', 'source', 'source', true, NULL),
    ('transform', 'shuffle', 'any', false, NULL),
    ('transform', 'lambda', 'any', false, NULL),
    ('transform', 'disable', 'boolean', false, 'false'),
    ('transform', 'backfill', 'count', false, '0'),

    ('test', 'description', 'string', false, NULL),
    ('test', 'steps', 'array', true, NULL),

    ('endpoint', 'connector', 'connector', true, NULL),
    ('connector', 'image', 'string', true, NULL),
    ('connector', 'config', 'any', true, NULL),
    ('shards', 'disable', 'boolean', false, 'false'),
    ('shards', 'logLevel', 'string', false, NULL),
    ('source', 'name', 'string', true, NULL),
    ('source', 'partitions', 'object', false, NULL),
    ('source', 'notBefore', 'string', false, NULL),
    ('source', 'notAfter', 'string', false, NULL);

CREATE FUNCTION agent.normalize_object(object_kind text, document json) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    member record;
    members text[] := '{}';
    keys text[] := '{}';
    missing text;
BEGIN
    FOR member IN
        SELECT e.key, e.value, g.holds, g.omitted, g.position, g.required
        FROM json_each(document) e
        LEFT JOIN agent.grammar g ON g.kind = object_kind AND g.key =
            CASE WHEN object_kind = 'fields' AND e.key = 'include' THEN 'require' ELSE e.key END
    LOOP
        IF member.holds IS NULL THEN
            RAISE SQLSTATE 'FA001' USING MESSAGE =
                format('unknown field `%s` in %s', member.key, object_kind);
        END IF;
        CONTINUE WHEN json_typeof(member.value) = 'null' AND NOT member.required;
        keys := array_append(keys, member.key);
        members[member.position] := agent.member(
            member.key, nullif(agent.normalize(member.holds, member.value), member.omitted));
        IF member.key = 'include' THEN
            members[member.position] :=
                regexp_replace(members[member.position], '^"include"', '"require"');
        END IF;
    END LOOP;

    IF keys @> '{include,require}' THEN
        RAISE SQLSTATE 'FA001' USING MESSAGE = 'duplicate field `require` in fields';
    END IF;
    SELECT key INTO missing FROM agent.grammar
    WHERE kind = object_kind AND required AND key <> ALL (keys);
    IF FOUND THEN
        RAISE SQLSTATE 'FA001' USING MESSAGE =
            format('missing field `%s` in %s', missing, object_kind);
    END IF;
    RETURN '{' || array_to_string(members, ',') || '}';
END
$$;

CREATE FUNCTION agent.normalize(kind text, document json) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    type text := json_typeof(document);
BEGIN
    IF type = 'string' AND kind IN ('string', 'source')
        OR kind = 'policy'
           AND document #>> '{}' IN ('abort', 'backfill', 'disableBinding', 'disableTask') THEN
        RETURN to_json(document #>> '{}');
    ELSIF kind IN (type, 'any')
        OR kind IN ('count', 'depth') AND document::text ~ '^\d{1,9}$'
        OR kind = 'depth' AND type = 'boolean' THEN
        RETURN document;
    ELSIF type = 'array' AND kind LIKE '%[]' THEN
        RETURN agent.list(ARRAY(SELECT agent.normalize(left(kind, -2), item)
                                FROM json_array_elements(document) item));
    ELSIF type = 'object' AND kind = 'configs' THEN
        RETURN '{' || array_to_string(ARRAY(
            SELECT DISTINCT ON (key) agent.member(key, value::text)
            FROM json_each(document) WITH ORDINALITY
            ORDER BY key, ordinality DESC), ',') || '}';
    ELSIF type = 'object' AND kind !~ '^(string|boolean|array|count|depth|policy)$|]' THEN
        RETURN agent.normalize_object(kind, document);
    END IF;
    RAISE SQLSTATE 'FA001' USING MESSAGE = format('invalid %s where %s is expected', type, kind);
END
$$;

-- The collection that a binding or a transform reads or writes.
CREATE FUNCTION agent.collection_of(binding json) RETURNS text LANGUAGE sql IMMUTABLE
RETURN coalesce(binding -> 'source' ->> 'name', binding ->> 'source', binding ->> 'target');

CREATE FUNCTION agent.is_disabled(holder json) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN coalesce(holder ->> 'disable' = 'true', false);

CREATE FUNCTION agent.backfill_of(binding json) RETURNS integer LANGUAGE sql IMMUTABLE
RETURN coalesce((binding ->> 'backfill')::integer, 0);
