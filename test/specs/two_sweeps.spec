# Two sweeps at once.  Neither waits, and the policy is applied once.

session scene
step due_abort	{ CALL race.due('abort'); }
step due_disable	{ CALL race.due('disableBinding'); }
step outcome
{
    SELECT story.rest() > 0 AS built;
    SELECT count(*) AS amendments FROM story.history WHERE detail LIKE '%has not come back%';
    TABLE race.orders;
}

session first
step first_run	{ BEGIN; SELECT action, field FROM flowrules.sweep(); }
step first_commit	{ COMMIT; }

session second
step second_snapshot	{ BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT state FROM holds WHERE kind = 'require'; }
step second_run	{ SELECT action, field FROM flowrules.sweep(); }
step second_commit	{ COMMIT; }

permutation due_abort first_run second_run first_commit second_run outcome
permutation due_disable first_run second_run first_commit second_run outcome

# A sweep whose snapshot lacks the other's work fails, and does not repeat it.
permutation due_abort second_snapshot first_run first_commit second_run second_commit outcome
permutation due_disable second_snapshot first_run first_commit second_run second_commit outcome
