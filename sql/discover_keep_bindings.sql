-- keep_bindings() as a function of two texts. Each result is shown as it is, byte for byte.
SET client_min_messages = error;
CREATE EXTENSION flowrules;
\pset format unaligned
\pset tuples_only on

\set x '{"resource":{"stream":"b/x/","_meta":{"path":["b/x/"]}},"target":"a/x"}'
\set root '{"resource":{"stream":"b/"},"target":"a/b"}'

CREATE FUNCTION model(bindings text) RETURNS json LANGUAGE sql
RETURN format('{"bindings":[%s]}', bindings)::json;
CREATE FUNCTION keep(before text, after text) RETURNS json LANGUAGE sql
RETURN flowrules.keep_bindings(model(before), model(after));

-- A dropped binding comes first, and the discovered one is disabled.
SELECT keep(:'x', :'root');
SELECT keep(:'x', '');

-- If nothing was dropped, "after" is returned: in its order, with its edits, and enabled.
SELECT keep('', :'root');
SELECT keep(:'x', :'root' || ' , ' || replace(:'x', 'a/x', 'a/other'));

-- Otherwise a binding that both have is as it was before, and the order is that of before.
SELECT keep(:'x' || ',' || :'root', '{"resource":{"stream":"b/"},"target":"a/other","backfill":1}');

-- A second application changes nothing.
SELECT flowrules.keep_bindings(model(:'x'), keep(:'x', :'root'))::text = keep(:'x', :'root')::text;

-- Everything else is after's. Whitespace, escapes, key order and numbers stay on both sides.
SELECT flowrules.keep_bindings(
    '{"interval":"1m","bindings":[
  { "target" : "a/x", "resource" : {"stream":"\u0000\ud800\/é", "n":1.50e+999} }  ,
  {"resource":{},"target":"a/y","backfill":123456789012345678901234567890}
]}',
    ' { "z" : 1E2, "bind\u0069ngs" : [ { "resource" : { "stream" : "b/" } , "target" : "a/b" } ] , "a":"\"bindings\":[" } ');

-- Whatever "disable" a discovered binding has, it ends up true.
SELECT keep(:'x', '{"disable" : false ,"resource":{"stream":"1"},"target":"a/b"},
{"disable":true,"resource":{"stream":"2"},"target":"a/b"},
{"disable":true,"resource":{"stream":"3","disable":false},"disable":null,"target":"a/b"}');

-- Of duplicate keys the last counts, and the others stay.
SELECT flowrules.keep_bindings(
    '{"bindings":[{"resource":{"stream":"ignored"},"target":"a/x"}],"bindings":[{"resource":{"stream":"1","stream":"2"},"target":"a/x"}]}',
    '{"bindings":7,"bindings":[],"k":1,"k":2}');

-- Where both sides have a path, it alone identifies a binding.
SELECT keep(:'x', '{"resource":{"stream":"renamed","_meta":{"path":["b\/x\/"]}},"target":"a/x"}');
SELECT keep(:'x', '{"resource":{"stream":"b/x/","_meta":{"path":["b","x"]}},"target":"a/x"}');

-- Where one has none, the resource does, whatever its key order and escapes.
SELECT keep(:'x', '{"resource":{"stream":"b/\u0078/"},"target":"a/x"}');
SELECT keep('{"resource":{"a":1,"b":2},"target":"a/x"}',
            '{"resource":{"b":2,"_meta":{"path":["p"]},"a":1},"target":"a/x"}');
SELECT keep('{"resource":{"a":1,"b":2},"target":"a/x"}', '{"resource":{"a":1},"target":"a/x"}');

-- A stream that is bound twice stays bound twice, and no more than that.
\set spare '{"resource":{"stream":"b/"},"disable":true,"target":"a/spare"}'
SELECT keep(:'spare' || ',' || :'root', :'root');
SELECT keep(:'spare' || ',' || :'root', :'spare');
SELECT keep(:'spare' || ',' || :'root', :'root' || ',' || :'spare');

SELECT flowrules.keep_bindings(NULL, model('')) IS NULL, flowrules.keep_bindings(model(''), NULL) IS NULL;

-- What is no capture model is refused, on either side.
CREATE FUNCTION refusal(before json, after json) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    detail text;
BEGIN
    RETURN flowrules.keep_bindings(before, after);
EXCEPTION WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
    RETURN format('%s %s: %s', SQLSTATE, SQLERRM, detail);
END
$$;
SELECT refusal(bad, model(:'x')), refusal(bad, model(:'x')) = replace(refusal(model(:'x'), bad), 'after', 'before')
FROM (VALUES ('null'::json), ('[]'), ('"text"'), ('{}'), ('{"bindings":{}}'),
             ('{"bindings":[],"bindings":null}'), ('{"schema":{},"key":["/id"]}'),
             (model(:'x' || ',7')), (model('{"target":"a/x"}')),
             (model('{"resource":[],"target":"a/x"}')), (model('{"resource":{},"source":"a/x"}')),
             (model('{"resource":{},"target":{"name":"a/x"}}')),
             (model(repeat('{"resource":{},"target":""},', 100000) || :'x'))) v (bad);

DROP FUNCTION refusal, keep, model;
DROP EXTENSION flowrules;
