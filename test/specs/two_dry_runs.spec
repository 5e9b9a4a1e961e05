# Two dry runs of one draft end together.  Each could take the other for queued, and leave the
# draft with its entries lifted.

setup { CALL race.dataflow(); }

session scene
step in_dashboard	{ CALL race.draft_reset(); }
step in_git	{ CALL race.draft_reset(from_git => true); }
step stage
{
    SELECT story.snapshot();
    CALL race.stage_draft('first', dry_run => true);
    CALL race.stage_draft('second', dry_run => true);
}
step changes	{ SELECT * FROM story.changes(); }
step edits	{ SELECT count(*) AS edits FROM flowrules._draft_edits; }

session first
step first_report	{ BEGIN; SELECT agent.report(race.build('first')); }
step first_commit	{ COMMIT; }

session second
step second_report	{ BEGIN; SELECT agent.report(race.build('second')); }
step second_commit	{ COMMIT; }

permutation in_dashboard stage first_report second_report first_commit changes second_commit changes edits
permutation in_git stage second_report first_report second_commit changes first_commit changes edits
