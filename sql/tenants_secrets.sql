\i test/flow/scenes/reset_users.sql
-- A tenant learns nothing of a collection that its task may not read.

-- A refusal must not tell which fields another tenant's collection has.  Here a binding of one is
-- submitted with an exclusion, and built disabled and without it.
CREATE PROCEDURE probe(field text, INOUT status text DEFAULT NULL) LANGUAGE plpgsql AS $$
DECLARE
	save flowid;
BEGIN
	CALL scene_on_hold();
	PERFORM story.given('secret/ledger', story.collection('{iban}', inferred => false));
	CALL edit('{bindings,1}', story.reads('secret/ledger', exclude => ARRAY[field]));
	save := story.submit();
	CALL edit('{bindings,1}', story.reads('secret/ledger', disable => true));
	status := (story.await(save)).status;
END
$$;
SELECT story.tenant('secret');
CALL probe('iban');
CALL probe('no_such_field');

-- Nor may Prepare tell that it has been reset, by giving a binding of it the live counter.
CALL scene();
CALL act(story.given_inferred('secret/ledger'));
CALL reset('secret/ledger');
CALL edit('{bindings,1}', story.put(story.reads('secret/ledger', disable => true), '{backfill}', '5'));
CALL save();
CALL edit('{bindings,1}', story.reads('secret/ledger'));
SELECT story.submit(dry_run => true) AS test \gset
SELECT story.get(story.drafted('acme/warehouse'), '{bindings,1,backfill}') AS given_counter;
SELECT status FROM story.await(:'test');

-- Nor by looking at the draft at all.  Only Prepare would refuse this one as it is submitted.
CREATE PROCEDURE probe_name(name text, INOUT answer text DEFAULT NULL) LANGUAGE plpgsql AS $$
BEGIN
	PERFORM story.draft('acme/probe', story.materialization(ARRAY[
		story.reads('acme/orders', '{"ghost":{"DDL":"\u0000"}}'), story.reads(name, disable => true)]),
		draft => name);
	answer := split_part(answer(name, dry_run => true), E'\n', 1);
END
$$;
CALL probe_name('secret/ledger');
CALL probe_name('secret/no_such_collection');

-- A grant is withdrawn, and the task's binding stays enabled.  Prepare moves no entry by whether
-- its field exists, and exclude_field() does not say so.
CALL scene();
CALL add_reader('other/warehouse', story.reads('acme/orders'));
DELETE FROM role_grants WHERE (subject_role, object_role) = ('other/', 'acme/');
CALL act(story.edit('other/warehouse', '{bindings,0,resource,_meta,held}',
					'{"require":{"total":{},"no_such_field":{}}}'));
SELECT story.submit(dry_run => true) AS test \gset
SELECT require, held_in(model, 0) FROM story.drafted('other/warehouse') model, story.bindings_of(model);
SELECT status FROM story.await(:'test');
SELECT flowrules.exclude_field('other/warehouse', 'acme/orders', 'total');
SELECT flowrules.exclude_field('other/warehouse', 'acme/orders', 'no_such_field');

-- Flow checks the grants of a disabled task too, so no commit has an enabled binding without one.
CALL act(story.edit('other/warehouse', '{shards}', '{"disable":true}', 'stop'));
SELECT answer('stop', dry_run => false);
