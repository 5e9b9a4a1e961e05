# Two calls of draft_recovery() for one capture make one draft.

setup { CALL race.file_source(); }
setup { DO $$ BEGIN PERFORM flowrules.pause(); END $$; }
setup
{
    DO $$ BEGIN
        PERFORM story.auto_discover('acme/files');
        PERFORM story.edit('acme/files', ARRAY['bindings', '0', 'disable'], 'true'), story.publish();
    END $$;
}

session first
step first_draft
{
    BEGIN;
    SELECT flowrules.draft_recovery('acme/files', story.user_id('owner@acme.example')) IS NOT NULL AS drafted;
}
step first_commit	{ COMMIT; }

session second
step second_draft	{ SELECT flowrules.draft_recovery('acme/files', story.user_id('owner@acme.example')) IS NOT NULL AS drafted; }
step outcome	{ SELECT d.detail, resource FROM drafts d JOIN draft_specs ON draft_id = d.id, story.bindings_of(spec); }

permutation first_draft second_draft first_commit outcome
