# Prepare against a user who is writing several specs of the same draft in one request.
# Stock Flow locks none of these rows, so any deadlock here would be flowrules' own.

setup { CALL race.dataflow(); }
setup
{
    DO $$ BEGIN
        PERFORM story.given('acme/lake', race.lake('orders')), story.draft_live('acme/lake');
    END $$;
    CALL race.draft_reset(from_git => true);
}

session editor
setup	{ BEGIN; CALL race.as_owner(); }
step edit_warehouse
{
    UPDATE draft_specs
    SET spec = replace(spec::text, '"config":' || json_build_object(),
                       '"config":' || json_build_object('edited', true))::json
    WHERE catalog_name = 'acme/warehouse';
}
step edit_lake	{ UPDATE draft_specs SET spec = spec WHERE catalog_name = 'acme/lake'; }
step edit_commit	{ COMMIT; }

session user
step submit	{ CALL race.as_owner(); INSERT INTO publications (draft_id) SELECT id FROM drafts; }

session scene
step outcome	{ CALL race.rest(); TABLE race.orders; }

# Prepare waits for the edit, and lifts from the edited model.
permutation edit_warehouse submit edit_commit outcome

# The request goes on to a row that Prepare comes to first.
permutation edit_warehouse submit edit_lake edit_commit outcome
