"""What follows from a table's keeping its columns, and from what connectors demand."""

from functools import partial

from rig import case, check, equal, quiet, specs, succeeds
from rig.suite import Case
from scenes.orders import (
    ORDER,
    ORDERS,
    WAREHOUSE,
    data,
    declare_total,
    edit,
    holds,
    pipeline,
    reset,
    reset_and_backfill,
    reset_draft,
    save_unforeseen_return,
    table,
)
from scenes.promises import alerts, logged, whole_again


@case
def another_type_under_abort_fails_the_task_until_it_is_accepted_again(world):
    require = {"note": {"castToString": False}}
    user = pipeline(world, specs.reads(ORDERS, require=require), onIncompatibleSchemaChange="abort")
    world.operate("select flowrules.accept_reset(%s)", WAREHOUSE)
    reset(world, user)
    world.infer(ORDERS, ORDER | {"note": 7})
    world.settle()
    check("note" in world.errors().get(WAREHOUSE, ""), f"errors: {world.errors()}")
    world.sweep()
    holds(world, {"note": "returning"}, "while the task fails")
    check(WAREHOUSE in alerts(world).get("failing_tasks", ""), f"status() says {alerts(world)}")

    world.operate("select flowrules.accept_reset(%s)", WAREHOUSE)
    quiet(world)
    equal(table(world)["note"], "integer", "the column")
    holds(world, {"note": "restored"}, "at the end")
    whole_again(world, user, backfill=2, require=require, exclude=[])
    check(not reset_draft(user).publish().ok, "the acceptance also let another reset through")


def in_a_hold_under(world, policy):
    """A build without castToString would find a column of text for an integer."""
    user = pipeline(world, onIncompatibleSchemaChange=policy)
    reset_and_backfill(world, user)
    equal(table(world)["total"], "string", "set-up: the column that the backfill keeps")
    return user


def never_stopped(world, user):
    quiet(world)
    ran = {(a.state, len(a.bindings)) for a in world.plane.ran(WAREHOUSE)}
    equal(ran, {("running", 1)}, "the task's states and numbers of bindings")
    whole_again(world, user)


def a_save_brings_the_field(world, policy):
    user = in_a_hold_under(world, policy)
    succeeds(user.publish({ORDERS: declare_total(user)}), "declaring the field")
    never_stopped(world, user)


def a_queued_save_brings_the_field(world, policy):
    user = in_a_hold_under(world, policy)
    save_unforeseen_return(world, user)
    logged(world, "rewound")
    never_stopped(world, user)


# The runner finds these as it does any case.
SAVES = [
    Case("destinations", f"{story.__name__}_under_{policy}", partial(story, policy=policy))
    for story, policies in [
        (a_save_brings_the_field, ["backfill", "abort", "disableTask"]),
        (a_queued_save_brings_the_field, ["backfill", "disableBinding", "disableTask"]),
    ]
    for policy in policies
]


@case
def an_excluded_field_that_the_connector_demands_fails_the_task_and_stays_out(world):
    user, without = pipeline(world), {"id": 2, "total": 5}
    data(world, ORDER, without)
    advanced = {"no_flow_document": True}
    succeeds(edit(user, lambda model: specs.config(model).update(advanced=advanced)), "set-up")
    reset(world, user)
    world.infer(ORDERS, ORDER)
    world.settle()
    check("tax_id" in world.errors().get(WAREHOUSE, ""), f"errors: {world.errors()}")
    holds(world, {"total": "returning", "tax_id": "returning"}, "while the task fails")
    equal(list(alerts(world)), ["failing_tasks"], "what is not ok")
    world.infer(ORDERS, ORDER, without)
    world.elapse(hours=1)
    quiet(world)
    whole_again(world, user)


@case
def a_key_that_only_inference_keeps_from_being_null_blocks_and_says_why(world):
    user = pipeline(world)
    model = user.model(ORDERS)
    model["writeSchema"] = specs.KEYED | {"properties": {"id": {"type": ["integer", "null"]}}}
    succeeds(user.publish({ORDERS: model}), "set-up: the key")
    quiet(world)
    blockers = """select materialization, kind, field from flowrules.preview_reset(array[%s])
                  where outcome = 'blocks'"""
    equal(world.sql(blockers, ORDERS), [(WAREHOUSE, "key", "id")], "what blocks in the preview")

    draft = reset_draft(user)
    errors = str(draft.publish())
    check("key field id may be null" in errors, f"the connector does not refuse: {errors}")
    check(f"{WAREHOUSE} blocks the reset" in errors, f"the reader is not named: {errors}")
    model = draft.model(ORDERS)
    model["writeSchema"]["properties"]["id"]["default"] = 0
    draft.put(ORDERS, model)
    succeeds(draft.publish(), "the reset with a default")
    data(world)
    equal(world.sql(blockers, ORDERS), [], "what blocks afterwards")
    whole_again(world, user)
