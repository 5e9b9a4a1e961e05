"""What becomes of an open hold when its task or its collection is edited."""

from rig import case, check, equal, quiet, specs, succeeds
from rig.plane.sources import Table
from scenes.orders import (
    ENTRIES,
    IN_A_HOLD,
    ORDERS,
    SOURCE,
    WAREHOUSE,
    data,
    edit,
    fields,
    held,
    holds,
    in_a_hold,
)
from scenes.promises import at_rest, whole_again


def set_in_binding(**change):
    return lambda model: model["bindings"][0].update(change)


@case
def a_hold_outlasts_a_disabled_binding(world):
    user = in_a_hold(world)
    succeeds(edit(user, set_in_binding(disable=True)), "disabling")
    equal((held(user), fields(user)), (None, ENTRIES), "the entries of the disabled binding")
    data(world)
    succeeds(edit(user, set_in_binding(disable=False)), "enabling")
    quiet(world)
    whole_again(world, user)


@case
def a_hold_outlasts_a_disabled_task(world):
    user = in_a_hold(world)
    succeeds(edit(user, lambda m: m.update(shards={"disable": True})), "disabling")
    data(world, {"id": 1})
    succeeds(edit(user, lambda m: m.update(shards={})), "enabling")
    data(world)
    whole_again(world, user)


@case
def a_hold_outlasts_a_binding_that_a_source_capture_adds(world):
    user = in_a_hold(world, sourceCapture=SOURCE)
    world.plane.tables["refunds"] = Table()
    with world.parked(WAREHOUSE):  # on any host, its commit can deadlock with the capture's
        world.elapse(hours=3)
        world.settle()
    quiet(world)
    equal(
        [b.collection for b in world.plane.running(WAREHOUSE)],
        [ORDERS, "acme/refunds"],
        "the bindings",
    )
    holds(world, IN_A_HOLD, "after the new binding")
    with world.parked(WAREHOUSE):
        data(world)
    quiet(world)
    whole_again(world, user)


def set_in_fields(**change):
    return lambda model: model["bindings"][0]["fields"].update(change)


@case
def a_new_config_replaces_the_held_one(world):
    user, require = in_a_hold(world), {"total": {"DDL": "NUMERIC"}}
    succeeds(edit(user, set_in_fields(require=require)), "the edit")
    data(world)
    equal(fields(user)["require"], require, "the requirements")
    equal(
        world.plane.running(WAREHOUSE)[0].config,
        {"total": '{"DDL":"NUMERIC"}'},
        "the config that runs",
    )
    at_rest(world)


@case
def excluding_the_held_field_wins(world):
    user = in_a_hold(world)
    succeeds(edit(user, set_in_fields(exclude=["tax_id", "total"])), "the edit")
    data(world)
    check("total" not in world.plane.running(WAREHOUSE)[0].fields, "the newly excluded field runs")
    equal(
        (fields(user).get("require"), fields(user)["exclude"]),
        (None, ["tax_id", "total"]),
        "the entries",
    )
    at_rest(world)


@case
def removing_a_kept_exclusion_wins(world):
    user = in_a_hold(world)
    succeeds(edit(user, set_in_fields(exclude=[])), "the edit")
    data(world)
    check("tax_id" in world.plane.running(WAREHOUSE)[0].fields, "the user's edit did not win")
    whole_again(world, user, exclude=[])


@case
def removing_the_binding_supersedes_its_holds(world):
    user = in_a_hold(world)
    succeeds(edit(user, lambda m: m.update(bindings=[])), "the edit")
    data(world)
    holds(world, {"total": "superseded", "tax_id": "superseded"}, "at the end")
    at_rest(world)


@case
def a_task_that_is_deleted_and_made_again_inherits_nothing(world):
    user = in_a_hold(world)
    succeeds(user.publish({WAREHOUSE: None}), "the deletion")
    quiet(world)
    holds(world, {"total": "superseded", "tax_id": "superseded"}, "after the deletion")
    succeeds(user.publish({WAREHOUSE: specs.materialization(specs.reads(ORDERS))}), "the new task")
    data(world)
    equal(fields(user), {"recommended": True}, "the new task's fields")
    at_rest(world)


@case
def deleting_the_collection_supersedes_its_holds(world):
    user = in_a_hold(world)
    succeeds(user.publish({ORDERS: None}), "the deletion")
    quiet(world)
    holds(world, {"total": "superseded", "tax_id": "superseded"}, "after the deletion")
    check(user.model(WAREHOUSE)["bindings"][0].get("disable"), "the binding is still enabled")
    equal(world.sweep(), [], "what a sweep does")
    at_rest(world)
