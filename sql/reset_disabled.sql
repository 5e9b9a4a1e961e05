\i test/flow/scenes/resets.sql
-- Under a policy to disable, the agent disables a reader in the build of the reset, after it has
-- deleted its exclusions.  Both kinds of entry are there when the user enables it again.

-- The agent disables a reader again unless its counter is raised or, after a change of key, its
-- policy is another.
CREATE PROCEDURE enable()
LANGUAGE sql AS $$
	CALL edit('{shards}', NULL);
	CALL edit('{bindings,0,disable}', NULL);
	CALL edit('{onIncompatibleSchemaChange}', NULL);
	CALL save();
$$;

-- A user's reset.
CALL scene(policy => 'disableBinding');
CALL reset();
TABLE summary;
CALL infer();
CALL enable();
TABLE summary;

CALL scene(policy => 'disableTask');
CALL reset();
TABLE summary;
CALL infer();
CALL enable();
TABLE summary;

-- A controller's reset.
CALL scene(policy => 'disableBinding');
CALL reset_by_controller();
CALL infer();
CALL enable();
TABLE summary;

CALL scene(policy => 'disableTask');
CALL reset_by_controller();
CALL infer();
CALL enable();
TABLE summary;

-- The user submits the reader with the reset, less one of two exclusions, and enables it before
-- the fields are back.  Only the other exclusion stays.
CALL scene(ARRAY[story.reads('acme/orders', exclude => '{tax_id, ssn}')], '{tax_id, ssn}',
		   policy => 'disableBinding');
CALL draft_reset();
CALL edit('{bindings,0,fields,exclude}', '["tax_id"]');
CALL save();
CALL enable();
CALL infer('{tax_id, ssn}');
TABLE summary;

-- The reset is submitted before a pause and committed during it.
CALL scene(policy => 'disableBinding');
CALL draft_reset();
SELECT story.submit() IS NOT NULL AS submitted;
SELECT flowrules.pause();
SELECT story.rest();
SELECT flowrules.resume();
TABLE sweep;
CALL infer();
CALL enable();
TABLE summary;
