-- Records each spec as every transaction left it, for World.commits(). The last write wins, so a
-- build that was rewound is not in the record.

CREATE SCHEMA rig;

CREATE TABLE rig.commits (
	n serial, xact xid8, name text, spec json, built json, build text, PRIMARY KEY (xact, name));

CREATE FUNCTION rig.record_commit() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
	INSERT INTO rig.commits (xact, name, spec, built, build)
	VALUES (pg_current_xact_id(), new.catalog_name, new.spec, new.built_spec, new.last_build_id::text)
	ON CONFLICT (xact, name) DO UPDATE
	SET spec = excluded.spec, built = excluded.built, build = excluded.build;
	RETURN NULL;
END $$;

CREATE TRIGGER record_commit AFTER INSERT OR UPDATE ON public.live_specs
FOR EACH ROW EXECUTE FUNCTION rig.record_commit();
