"""An exclusion stays while its field is away, though each build of the agent deletes it."""

from rig import case, check, equal, quiet, specs, succeeds
from scenes.orders import (
    EXCLUDE,
    ORDER,
    ORDERS,
    WAREHOUSE,
    data,
    debugging,
    in_a_hold,
    pipeline,
    reset,
    reset_draft,
)
from scenes.promises import at_rest, whole_again


@case
def an_exclusion_outlasts_touches(world):
    user = in_a_hold(world)
    rows, count = len(user.history(WAREHOUSE)), world.builds(WAREHOUSE)
    for n in range(4):
        data(world, {"id": 1} | {f"f{i}": 1 for i in range(n + 1)})
    equal(world.builds(WAREHOUSE) - count, 4, "builds for four new schemas")
    world.elapse(days=21)
    quiet(world)
    built = world.builds(WAREHOUSE) - count
    check(built in (5, 6), f"{built} builds after a periodic touch")
    equal(len(user.history(WAREHOUSE)), rows, "rows of history")
    for commit in world.commits(WAREHOUSE):
        equal(commit.spec["bindings"][0]["fields"].get("exclude"), EXCLUDE, "a commit's exclusions")
    at_rest(world)
    data(world)
    whole_again(world, user)


@case
def an_exclusion_alone_outlasts_the_users_own_save(world):
    user = pipeline(world, specs.reads(ORDERS, exclude=EXCLUDE))
    reset(world, user)
    succeeds(debugging(user).publish(), "the edit")
    data(world)
    whole_again(world, user, require={})


@case
def a_reset_that_disables_the_binding_keeps_its_exclusion(world):
    """The agent disables the binding and deletes the exclusion in one build."""
    user = pipeline(
        world, specs.reads(ORDERS, exclude=EXCLUDE), onIncompatibleSchemaChange="disableBinding"
    )
    succeeds(reset_draft(user).publish(), "the reset")
    world.infer(ORDERS, ORDER)
    quiet(world)
    model = user.model(WAREHOUSE)
    model["bindings"][0] |= {"disable": False, "backfill": 1}
    succeeds(user.publish({WAREHOUSE: model}), "enabling the binding again")
    quiet(world)
    check(
        "tax_id" not in world.plane.ever_selected(WAREHOUSE), "the excluded column was materialized"
    )


@case
def an_exclusion_outlasts_its_field_without_inference(world):
    user = world.tenant()
    without = {"schema": specs.KEYED, "key": ["/id"]}
    properties = specs.KEYED["properties"] | {"tax_id": {"type": "string"}}
    declared = without | {"schema": specs.KEYED | {"properties": properties}}
    model = specs.materialization(specs.reads(ORDERS, exclude=EXCLUDE))
    succeeds(user.publish({ORDERS: declared, WAREHOUSE: model}), "set-up")
    for collection in without, declared:
        succeeds(user.publish({ORDERS: collection}), "the new schema")
        quiet(world)
    whole_again(world, user, backfill=0, require={})


@case
def no_history_says_that_a_kept_exclusion_was_removed(world):
    user = in_a_hold(world)
    data(world, {"id": 1})
    succeeds(debugging(user).publish(), "the edit")
    details = "\n".join(row.detail or "" for row in user.history(WAREHOUSE))
    check("stays excluded" in details and "removed" not in details, f"the history: {details}")


@case
def no_disabled_binding_can_share_the_path_by_which_the_agent_finds_an_exclusion(world):
    user = pipeline(world, specs.reads(ORDERS, exclude=EXCLUDE))
    model = user.model(WAREHOUSE)
    resource = model["bindings"][0]["resource"]
    model["bindings"].append(specs.reads(ORDERS) | {"resource": resource, "disable": True})
    result = user.publish({WAREHOUSE: model})
    check("must have a unique endpoint resource" in str(result), f"the answer is {result}")
