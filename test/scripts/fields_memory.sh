# shellcheck shell=bash
# A backend does not grow over many predictions, whether they succeed or fail. json-c and
# uriparser allocate outside memory contexts, so this asks the kernel.

source test/tools/assert.sh

[[ -r /proc/self/status ]] || skip "there is no /proc"

growth=$(
	sql "$(
		cat <<-'SQL'
			CREATE EXTENSION flowrules;

			-- Predicts each model that many times, and returns the backend's private memory in kB.
			CREATE FUNCTION memory_after(rounds integer) RETURNS integer LANGUAGE plpgsql AS $$
			DECLARE
				model json;
			BEGIN
				FOREACH model IN ARRAY ARRAY[
					'{"readSchema": {"$ref": "flow://write-schema"}, "writeSchema": {"enum": [1]}}',
					'{"schema": {"required": ["a"], "patternProperties": {"a": {}}}}',
					'{"schema": {"required": ["a"], "patternProperties": {"a": {}, "b(?=c)": {}}}}',
					'{"schema": {"$ref": "http://a/b/../nowhere"}}',
					format('{"schema": {"default": %s}}', repeat('[', 1000) || repeat(']', 1000))]
				LOOP
					FOR i IN 1..rounds LOOP
						BEGIN
							PERFORM flowrules.fields(model);
						EXCEPTION WHEN invalid_parameter_value OR program_limit_exceeded
							OR feature_not_supported THEN
						END;
					END LOOP;
				END LOOP;
				RETURN substring(pg_read_file('/proc/self/status') FROM 'RssAnon:\s*(\d+)');
			END
			$$;

			SELECT memory_after(100) AS warm \gset
			SELECT memory_after(20000) - :warm;
		SQL
	)"
)

echo "growth: $growth kB"
((growth < 1024)) || fail "not ok: 100,000 predictions grew the backend by $growth kB"
