"""A tenant learns nothing of a collection that its task may not read."""

from rig import case, check, equal, quiet, specs, succeeds
from scenes.orders import FOREIGN, ORDERS, WAREHOUSE, foreign_reader, in_a_hold, pipeline, reset
from scenes.tenants import refusal


@case
def a_refusal_does_not_tell_which_fields_another_tenant_has(world):
    user, ledger = in_a_hold(world), "other/ledger"
    schema = {"type": "object", "required": ["id"], "properties": {"id": {"type": "integer"}}}
    theirs = {
        ledger: {"schema": schema, "key": ["/id"]},
        FOREIGN: specs.materialization(specs.reads(ledger)),
    }
    succeeds(world.tenant("other").publish(theirs), "set-up: the other tenant")

    for field in ["id", "no_such_field"]:
        model = user.model(WAREHOUSE)
        first = model["bindings"][0]
        probing = model | {"bindings": [first, specs.reads(ledger, exclude=[field])]}
        disabled = model | {"bindings": [first, specs.reads(ledger) | {"disable": True}]}
        draft = user.draft({WAREHOUSE: probing})
        with world.queued(draft) as job:
            draft.put(WAREHOUSE, disabled)
        succeeds(job.wait(), f"the save that was submitted with {field}")
        quiet(world)


@case
def a_draft_does_not_tell_that_another_tenant_has_reset_a_collection(world):
    user = pipeline(world)
    reset(world, user)
    stranger = world.tenant("other")
    disabled = specs.reads(ORDERS) | {"disable": True, "backfill": 5}
    succeeds(stranger.publish({FOREIGN: specs.materialization(disabled)}), "set-up: the binding")
    draft = stranger.draft({FOREIGN: specs.materialization(specs.reads(ORDERS))})
    written = draft.texts()
    with world.queued(draft, dry_run=True) as job:
        equal(draft.texts(), written, "the draft")
    check(not job.wait().ok, "the stranger may read the collection")


@case
def nor_does_the_kind_of_its_refusal(world):
    reset(world, pipeline(world))
    stranger = world.tenant("other")
    malformed = specs.reads("other/own", require={"ghost": {"DDL": "\0"}})
    statuses = [
        stranger.draft(
            {FOREIGN: specs.materialization(malformed, specs.reads(name) | {"disable": True})}
        )
        .dry_run()
        .status
        for name in [ORDERS, "acme/no_such_collection"]
    ]
    equal(statuses[0], statuses[1], "the answer for a collection that has been reset")


@case
def a_withdrawn_grant_ends_the_use_of_exclude_field(world):
    world.operate("create extension flowrules_api")
    pipeline(world)
    neighbour = foreign_reader(world)
    world.sql("delete from role_grants where subject_role = 'other/' and object_role = 'acme/'")
    call = f"flowrules_exclude_field('{FOREIGN}', '{ORDERS}', %s)"
    equal(refusal(neighbour, call, "note"), refusal(neighbour, call, "iban"), "the answers")
