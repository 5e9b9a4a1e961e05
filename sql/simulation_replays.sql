-- Histories that the generator reaches only once in thousands of seeds.
\i test/flow/flowrules.sql
\set ECHO none
\i test/simulation/load.sql
CREATE PROCEDURE replay(steps text, INOUT outcome text DEFAULT NULL) LANGUAGE plpgsql AS $$
DECLARE
    history simulation.history;
BEGIN
    CALL simulation.replay(regexp_split_to_array(steps, '\s*;\s*'), history);
    outcome := coalesce(history.failure, 'every promise is kept');
END
$$;
\set ECHO all
\pset format unaligned
\pset tuples_only on

-- A task is built while a reset is under way, so its id is higher. There is still one backfill.
CALL replay('create orders; infer orders a b c; bind theirs mirror t1 orders; save theirs;
    finish; grace beta 0; reset first orders; save first; validate first;
    require theirs mirror t1 b v68; save theirs; commit theirs; commit first;
    infer orders c; commit orders; sweep; commit mirror');

-- A publication overtakes an amendment. The history still ends with the live model.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    require first warehouse t1 b v0; save first; finish; reset first orders;
    save first; commit first; unbind first warehouse t1; save first; validate first;
    infer orders b; commit orders; commit first');

-- A build commits a lift that a later Prepare took back, and the live entry is gone. It is held.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    require first warehouse t1 b v0; save first; finish; copy second orders git;
    reset second orders; copy second warehouse git; save second; validate second;
    declare third orders b; reset third orders; save third; commit third;
    save second; exclude third warehouse t1 b; save third; rest');

-- So is an exclusion that both versions of the draft had.
CALL replay('create orders; infer orders a b c; bind theirs mirror t1 orders;
    require theirs mirror t1 a v0; save theirs; finish; reset first orders;
    save first; commit first; exclude theirs mirror t1 a; test theirs; save theirs;
    break theirs; load theirs; stop theirs mirror; save theirs; commit theirs');

-- The live binding has no path, so the agent would refuse its exclusion. It is lifted.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    exclude first warehouse t1 a; save first; finish; copy first warehouse flowctl;
    reset second orders; copy second warehouse git; disable second warehouse t1;
    save second; commit second; save first; commit first');

-- A queued draft gets a copy that was made during a hold. That does not remove the entry.
CALL replay('create orders; infer orders a b c; create users; finish; bind first warehouse t1 orders;
    require first warehouse t1 b v0; save first; finish; declare first users a; save first;
    reset second orders; save second; commit second; stop first warehouse; save first;
    infer orders a b c; rest');

-- A model leaves its draft during the build. Its resource is still stored as its user wrote it.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    policy first warehouse t1 backfill; exclude first warehouse t1 a; save first; finish;
    reset first orders; copy first warehouse git; save first; validate first;
    delete first warehouse; save first; rest');

-- A user's edit is byte for byte the copy that Prepare added, and is taken out with it.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    require first warehouse t1 b v0; save first; finish; declare first orders a; save first;
    reset second orders; save second; drop second warehouse t1 b; save second; rest');

-- An entry is back in a disabled binding of a task that cannot be built. Sweeps let it back off.
CALL replay('create orders; infer orders a b c; create users; infer users a b c; finish;
    bind first warehouse t1 orders; require first warehouse t1 a v0; bind first warehouse t2 users;
    require first warehouse t2 a v0; save first; finish; reset second users; save second; commit second;
    prune orders a; disable second warehouse t2; save second; commit second; infer users a b c; rest');

-- A model that has left its draft races a return. It is rewound, and its edit runs at rest.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    require first warehouse t1 a v0; save first; finish; reset first orders; save first; commit first;
    copy first warehouse flowctl; require first warehouse t1 a v48; save first; validate first;
    infer orders a; commit orders; delete first warehouse; save first; rest');

-- A copy is added to a queued draft and taken out again. Its entry, removed meanwhile, stays removed.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    require first warehouse t1 a v0; save first; finish; reset second orders; save second;
    drop first warehouse t1 a; save first; declare second orders a; save second; rest');

-- A build under way creates a task again that was deleted. With no build to rewind to, it is refused.
CALL replay('create orders; infer orders a b c; bind theirs mirror t1 orders;
    require theirs mirror t1 a v0; exclude theirs mirror t1 b; save theirs; finish; touch mirror;
    validate mirror; reset first orders; save first; commit first; copy theirs mirror git;
    save theirs; validate theirs; infer orders b; delete theirs mirror; save theirs;
    validate theirs; rest');

-- A queued draft requires a kept field, and then excludes it again. The exclusion wins.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    exclude first warehouse t1 c; save first; finish; reset third orders; save third; commit third;
    require first warehouse t1 c v70; save first; exclude first warehouse t1 c; save first;
    commit first; infer orders c; rest');

-- A sweep raises the counter for one reset while the next is being built. One backfill serves both.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    require first warehouse t1 c v0; save first; finish; grace acme 0; reset second orders;
    copy second warehouse git; save second; commit second; infer orders a; commit orders;
    reset second orders; save second; validate second; sweep; rest');

-- A sweep's publication overtakes a reset. The binding that it disables keeps both its entries.
CALL replay('create orders; infer orders a b c; bind theirs mirror t1 orders;
    policy theirs mirror t1 disableBinding; require theirs mirror t1 b v0; require theirs mirror t1 c v0;
    save theirs; finish; grace beta 0; reset third orders; save third; commit third; infer orders c;
    commit orders; touch mirror; sweep; validate sweep; reset third orders; save third; commit third;
    infer orders a; rest');

-- A user overwrites the copy in a queued draft. Its entry, removed meanwhile, is not put back.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    require first warehouse t1 a v0; save first; finish; reset first orders; save first;
    unbind second warehouse t1; save second; commit second; bind first warehouse t1 orders;
    declare first orders a; save first; rest');

-- A build is rewound whose counter is higher, though not for a reset. The counter stays.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    exclude first warehouse t1 a; save first; finish; copy first warehouse git; save first;
    validate first; reset second orders; save second; commit second; copy second warehouse git;
    save second; validate second; save second; validate second; commit second; infer orders a b c; rest');
