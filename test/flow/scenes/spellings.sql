-- Ways to write one model. The string "odd" marks a place where the agent takes any JSON.

CREATE SCHEMA variety;

CREATE TABLE variety.styles (
    position integer GENERATED ALWAYS AS IDENTITY,
    style text PRIMARY KEY,
    line_end text, -- or no whitespace at all
    indent text,
    reverses boolean DEFAULT false,
    escapes boolean DEFAULT false,
    duplicates boolean DEFAULT false,
    odd text DEFAULT '"odd"');
INSERT INTO variety.styles (style, line_end, indent) VALUES
    ('clean', NULL, NULL), ('pretty', E'\n', '  '), ('crlf', E'\r\n', '    '), ('tabs', E'\n', E'\t');
INSERT INTO variety.styles (style, reverses) VALUES ('reversed', true);
INSERT INTO variety.styles (style, escapes) VALUES ('escaped', true);
INSERT INTO variety.styles (style, duplicates) VALUES ('duplicated', true);
INSERT INTO variety.styles (style, odd) VALUES
    ('controls', '{"k\u0001":"\u001f"}'),
    ('surrogates', '{"\udc00":"\ud800 \ud836\udc00"}'),
    ('numbers', '[123456789012345678901234567890,1e999999,-0.10]');
INSERT INTO variety.styles (style, line_end, indent, reverses, escapes, duplicates, odd) VALUES
    ('everything', E'\r\n', E'\t', true, true, true, '["\u0001\ud800",1e999999]');

-- A string with its first character, and any slash, escaped if the style has it so. The stand-in
-- looks for references in the text as it is, so they stay plain.
CREATE FUNCTION variety.string(string text, s variety.styles) RETURNS text
RETURN CASE WHEN s.escapes AND string NOT IN ('', 'odd', '$ref') AND string NOT LIKE 'flow:%'
            THEN format('"\u%s%s', lpad(to_hex(ascii(string)), 4, '0'),
                        replace(substr(to_json(substr(string, 2))::text, 2), '/', '\/'))
            ELSE to_json(string)::text END;

-- A value for a duplicate key to override. The agent checks its type even so.
CREATE FUNCTION variety.decoy(value jsonb) RETURNS jsonb
RETURN CASE jsonb_typeof(value) WHEN 'string' THEN '"decoy"' WHEN 'array' THEN '[]' WHEN 'number' THEN '7'
            WHEN 'boolean' THEN to_jsonb(NOT value::boolean) ELSE value END;

CREATE FUNCTION variety.write(value jsonb, s variety.styles, margin text) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    inside text := margin || s.indent;
    colon text := CASE WHEN margin IS NULL THEN ':' ELSE ' : ' END;
    items text;
BEGIN
    CASE jsonb_typeof(value)
    WHEN 'object' THEN
        SELECT string_agg(concat(CASE WHEN s.duplicates THEN concat(inside, to_json(k), ':', variety.decoy(v), ',') END,
                                 inside, variety.string(k, s), colon, variety.write(v, s, inside)),
                          ',' ORDER BY CASE WHEN s.reverses THEN k END DESC, k)
        INTO items FROM jsonb_each(value) e (k, v);
        RETURN concat('{', items, margin, '}');
    WHEN 'array' THEN
        SELECT string_agg(concat(inside, variety.write(v, s, inside)), ',' ORDER BY n)
        INTO items FROM jsonb_array_elements(value) WITH ORDINALITY e (v, n);
        RETURN concat('[', items, margin, ']');
    WHEN 'string' THEN
        RETURN variety.string(value #>> '{}', s);
    ELSE
        RETURN value;
    END CASE;
END
$$;

-- What a model in a style says.
CREATE FUNCTION variety.meaning(model json, s variety.styles) RETURNS jsonb
RETURN replace(model::text, s.odd, '"odd"')::jsonb;

CREATE FUNCTION variety.spell(model json, s variety.styles) RETURNS json
RETURN concat(s.line_end, replace(variety.write(variety.meaning(model, s), s, s.line_end), '"odd"', s.odd),
              s.line_end)::json;
