-- The host's ids, domains and enums.

CREATE SEQUENCE internal.id_sequence;

-- 41 bits of milliseconds, 13 of sequence and 10 of shard.
CREATE FUNCTION internal.id_generator() RETURNS macaddr8
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    counter bigint := nextval('internal.id_sequence') % 8192;
    millis bigint;
BEGIN
    -- Wrapping within one millisecond would make an id lower than the last.
    IF counter = 0 THEN
        PERFORM pg_sleep(0.001);
    END IF;
    millis := floor((extract(epoch FROM clock_timestamp()) - 1600000000) * 1000);
    RETURN lpad(to_hex((millis << 23) | (counter << 10)), 16, '0')::macaddr8;
END
$$;

CREATE DOMAIN flowid AS macaddr8 DEFAULT internal.id_generator();

-- The C locale knows no letters beyond ASCII, so all other characters pass.
CREATE DOMAIN catalog_name AS text
    CHECK (VALUE ~ '^([-_.[:alnum:]\u0080-\U0010FFFF]+/)+[-_.[:alnum:]\u0080-\U0010FFFF]+$');
CREATE DOMAIN catalog_prefix AS text CHECK (VALUE ~ '^([^/]+/)+$');
CREATE DOMAIN jsonb_obj AS jsonb CHECK (jsonb_typeof(VALUE) = 'object');

CREATE TYPE catalog_spec_type AS ENUM
    ('capture', 'collection', 'materialization', 'test');
CREATE TYPE flow_type AS ENUM
    ('capture', 'collection', 'materialization', 'test', 'source_capture');
CREATE TYPE grant_capability AS ENUM ('read', 'write', 'admin');
