-- All that only releases 0.1.0 and 0.2.0 need: room for their dumps, and the conversion of their rows.
--
-- A dump names no release, and is restored into the tables of this one.  A row of an earlier release
-- is known by a NULL in a column that it did not have.

ALTER TABLE flowrules._holds
	ADD IF NOT EXISTS build_id macaddr8,
	ADD IF NOT EXISTS disabling_draft_id macaddr8,
	ADD IF NOT EXISTS disabling_publication_id macaddr8,
	ADD IF NOT EXISTS returned_pub_id macaddr8,
	ADD IF NOT EXISTS backfill bigint NOT NULL DEFAULT 0,
	ADD IF NOT EXISTS followed boolean,
	ADD IF NOT EXISTS in_doubt boolean NOT NULL DEFAULT false,
	ADD IF NOT EXISTS open_key text;
ALTER TABLE flowrules._draft_edits
	ADD IF NOT EXISTS cut_offsets integer[],
	ADD IF NOT EXISTS cut_bytes text[],
	ADD IF NOT EXISTS prepared json,
	ADD IF NOT EXISTS expected macaddr8,
	ADD IF NOT EXISTS advanced macaddr8;
ALTER TABLE flowrules._lifts
	ADD IF NOT EXISTS taken_back boolean NOT NULL DEFAULT false,
	ADD IF NOT EXISTS undone_at timestamptz,
	ADD IF NOT EXISTS undone_by macaddr8,
	ADD IF NOT EXISTS settled boolean NOT NULL DEFAULT false;
ALTER TABLE flowrules._pause ADD IF NOT EXISTS unseen_since timestamptz;
ALTER TABLE flowrules._gates ADD IF NOT EXISTS roots text[] NOT NULL DEFAULT '{}';
ALTER TABLE flowrules._discovers ADD IF NOT EXISTS roots text[] NOT NULL DEFAULT '{}';

CREATE TABLE IF NOT EXISTS flowrules._tasks (
	materialization text PRIMARY KEY,
	returns_since macaddr8,
	returns_until macaddr8
);
COMMENT ON TABLE flowrules._tasks IS 'Internal: takes rows from a dump of release 0.2.0';
SELECT pg_extension_config_dump('flowrules._tasks', '');

CREATE OR REPLACE FUNCTION flowrules._keep() RETURNS trigger
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_settle_0_3';
COMMENT ON FUNCTION flowrules._keep IS 'Internal: _settle(), as a trigger in a dump of 0.1.0 calls it';

CREATE OR REPLACE FUNCTION flowrules._gate() RETURNS trigger
LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
COMMENT ON FUNCTION flowrules._gate IS
	'Internal: does nothing; a dump of release 0.1.0 has a trigger that calls it';

/*
 * release() had two arguments, and a dump may grant that function.  So it has to exist during a
 * restore.  It cannot stay, because a call with two arguments would be ambiguous.
 */
CREATE OR REPLACE FUNCTION flowrules._old_release()
RETURNS regprocedure
LANGUAGE sql STABLE
RETURN to_regprocedure('flowrules.release(text, text)');
COMMENT ON FUNCTION flowrules._old_release IS 'Internal: release() with two arguments, if it exists';

DO $$
BEGIN
	IF flowrules._old_release() IS NULL AND
	   EXISTS (SELECT FROM flowrules._host_columns WHERE to_regclass(host_table) IS NULL) THEN
		CREATE FUNCTION flowrules.release(materialization text, field text)
		RETURNS integer
		LANGUAGE sql RETURN NULL::integer;
		COMMENT ON FUNCTION flowrules.release(text, text) IS
			'Internal: takes the grants in a dump of an earlier release, until attach()';
	END IF;
END
$$;

CREATE OR REPLACE FUNCTION flowrules._replace_old_release()
RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	privilege record;
BEGIN
	FOR privilege IN
		SELECT CASE WHEN grantee = 0 THEN 'PUBLIC' ELSE grantee::regrole::text END AS grantee,
			   CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END AS option
		FROM pg_proc, aclexplode(proacl) WHERE oid = flowrules._old_release() AND grantee <> proowner
	LOOP
		EXECUTE format('GRANT EXECUTE ON FUNCTION flowrules.release(text, text, text) TO %s %s',
					   privilege.grantee, privilege.option);
	END LOOP;
	ALTER EXTENSION flowrules DROP FUNCTION flowrules.release(text, text);
	DROP FUNCTION flowrules.release(text, text);
END
$$;
COMMENT ON FUNCTION flowrules._replace_old_release IS
	'Internal: gives the grants of the old release() to the new, and drops it';

CREATE OR REPLACE FUNCTION flowrules._convert_grants()
RETURNS void
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_convert_grants_0_3';
COMMENT ON FUNCTION flowrules._convert_grants IS
	'Internal: _replace_old_release(), such that the grants remain the operator''s';

-- No attach() follows a dump of this release.  Only such a dump loads this table, even if empty.
CREATE OR REPLACE FUNCTION flowrules._note_restore() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
	PERFORM flowrules._convert_grants();
	RETURN NULL;
END
$$;
COMMENT ON FUNCTION flowrules._note_restore IS 'Internal: drops the old release() during a restore';

CREATE OR REPLACE TRIGGER note_restore BEFORE INSERT ON flowrules._owed
FOR EACH STATEMENT WHEN (flowrules._old_release() IS NOT NULL)
EXECUTE FUNCTION flowrules._note_restore();
COMMENT ON TRIGGER note_restore ON flowrules._owed IS 'Internal: tells a dump of this release from an earlier one';

CREATE OR REPLACE FUNCTION flowrules._convert_discovers()
RETURNS boolean
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_convert_discovers_0_3';
COMMENT ON FUNCTION flowrules._convert_discovers IS
	'Internal: gives findings to the gates of release 0.2.0; says whether there were any';

CREATE OR REPLACE FUNCTION flowrules._convert_resets()
RETURNS boolean
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_convert_resets_0_3';
COMMENT ON FUNCTION flowrules._convert_resets IS
	'Internal: notes what earlier resets and pauses took away; says whether there were any';

CREATE OR REPLACE FUNCTION flowrules._convert_drafts()
RETURNS boolean
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_convert_drafts_0_3';
COMMENT ON FUNCTION flowrules._convert_drafts IS
	'Internal: prepares anew what an earlier release has prepared; says whether there was any';

-- The entry of each open hold is owed to its spec.  That changes nothing if the spec has it.
CREATE OR REPLACE FUNCTION flowrules._convert_holds()
RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
	INSERT INTO flowrules._owed (materialization, position, collection, resource, kind, spelling, config)
	SELECT materialization, id, collection, resource, kind, spelling, config
	FROM flowrules._holds WHERE policy_stands IS NULL AND closed_at IS NULL;

	INSERT INTO flowrules._behind (materialization, is_collection)
	SELECT DISTINCT materialization, kind = 'projection'
	FROM flowrules._holds WHERE policy_stands IS NULL AND closed_at IS NULL;

	UPDATE flowrules._holds h
	SET policy_stands = state = 'disabled' AND followed IS NOT FALSE AND old.is_latest
	FROM (SELECT id, id = max(id) OVER (PARTITION BY materialization, collection, resource_path,
										kind, field) AS is_latest
		  FROM flowrules._holds WHERE policy_stands IS NULL) old
	WHERE h.id = old.id;
	RETURN FOUND;
END
$$;
COMMENT ON FUNCTION flowrules._convert_holds IS
	'Internal: notes the entries of an earlier release''s holds; says whether there were any';

-- Collections come first, since their readers depend on them.
CREATE OR REPLACE FUNCTION flowrules._catch_up_with_conversion()
RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	spec record;
BEGIN
	FOR spec IN
		SELECT DISTINCT materialization AS name, is_collection FROM flowrules._behind
		ORDER BY is_collection DESC, materialization
	LOOP
		BEGIN
			PERFORM flowrules._catch_up(spec.name, spec.is_collection);
		EXCEPTION
			WHEN serialization_failure THEN RAISE;
			WHEN OTHERS THEN
				RAISE WARNING USING
					MESSAGE = format('could not place the entries of "%s": %s', spec.name, SQLERRM),
					HINT = 'They are kept, and each sweep tries again.';
		END;
	END LOOP;
END
$$;
COMMENT ON FUNCTION flowrules._catch_up_with_conversion IS
	'Internal: puts the entries that the conversion has noted into their specs';

CREATE OR REPLACE FUNCTION flowrules._convert()
RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
	had_captures boolean := flowrules._convert_discovers();
	had_holds boolean := flowrules._convert_holds();
	had_resets boolean := flowrules._convert_resets();
	had_drafts boolean;
BEGIN
	UPDATE flowrules._behind SET is_collection = false WHERE is_collection IS NULL;
	UPDATE flowrules._pause SET keeps_record = true WHERE keeps_record IS NULL;
	DELETE FROM flowrules._tasks;
	PERFORM flowrules._convert_grants() WHERE flowrules._old_release() IS NOT NULL;

	-- A draft is prepared from the live specs, and one that was committed in a pause adds to them.
	PERFORM flowrules._catch_up_with_conversion() WHERE had_holds OR had_resets;
	had_drafts := flowrules._convert_drafts();
	PERFORM flowrules._catch_up_with_conversion() WHERE had_drafts;
	RETURN had_captures OR had_holds OR had_resets OR had_drafts;
END
$$;
COMMENT ON FUNCTION flowrules._convert IS
	'Internal: converts the rows of an earlier release; says whether there were any';
