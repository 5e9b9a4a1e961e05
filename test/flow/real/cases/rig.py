"""The rig itself, and examples of its use. These hold with and without the extension."""

from rig import case, check, equal, quiet, specs, succeeds
from rig.plane.sources import BATCH, Table
from scenes.lake import streams
from scenes.orders import ORDER, ORDERS, SOURCE, WAREHOUSE, change_the_key, pipeline, table


@case
def auto_discover_follows_the_tables(world):
    pipeline(world, specs.reads(ORDERS))
    world.plane.tables = {"refunds": Table()}
    world.elapse(hours=1)
    quiet(world)
    equal(streams(world.plane.running(SOURCE)), ["orders"], "the streams after one hour")
    world.elapse(hours=1)
    quiet(world)
    equal(streams(world.plane.running(SOURCE)), ["refunds"], "the streams after two")


@case
def a_changed_key_resets_the_collection(world):
    pipeline(world, specs.reads(ORDERS))
    generation = world.generation(ORDERS)
    change_the_key(world)
    quiet(world)
    check(world.generation(ORDERS) != generation, "the collection was not reset")
    equal(world.plane.running(WAREHOUSE)[0].backfill, 1, "backfill")


@case
def a_batch_source_takes_a_query(world):
    user = world.tenant()
    world.plane.tables["log"] = Table(key=[])
    draft = user.draft()
    succeeds(draft.discover(SOURCE, BATCH, {}), "the discover")
    model = draft.model(SOURCE)
    model["bindings"].append(
        {"resource": {"name": "mine", "template": "SELECT 1"}, "target": "acme/mine"}
    )
    draft.put(SOURCE, model)
    draft.put("acme/mine", specs.collection())
    succeeds(draft.publish(), "the publication")
    quiet(world)
    equal(streams(world.plane.running(SOURCE)), ["log", "mine"], "the streams")


@case
def a_failing_touch_backs_off(world):
    pipeline(world, specs.reads(ORDERS))
    world.plane.fail("the warehouse is down", when=lambda call: call.task == WAREHOUSE)
    world.infer(ORDERS, ORDER | {"extra": 1})
    world.settle()
    check("the warehouse is down" in world.errors().get(WAREHOUSE, ""), f"errors: {world.errors()}")
    world.plane.mend()
    world.wake(WAREHOUSE)
    world.settle()
    check("backing off" in world.errors().get(WAREHOUSE, ""), f"errors: {world.errors()}")
    world.elapse(hours=1)
    quiet(world)
    check("extra" in world.plane.running(WAREHOUSE)[0].fields, "the touch was not tried again")


@case
def a_publication_can_be_overtaken(world):
    user = pipeline(world, specs.reads(ORDERS))
    model = user.model(WAREHOUSE)
    with world.plane.stall(WAREHOUSE) as reached:
        slow = user.draft({WAREHOUSE: model | {"onIncompatibleSchemaChange": "abort"}}).submit()
        world.until(reached.is_set, "the first validation")
        succeeds(
            user.publish({WAREHOUSE: model | {"onIncompatibleSchemaChange": "disableTask"}}),
            "the second",
        )
    result = slow.wait()
    check(not result.ok and "expected publication ID" in str(result), f"the first: {result}")
    equal(user.model(WAREHOUSE)["onIncompatibleSchemaChange"], "disableTask", "the policy")


@case
def a_parked_controller_waits(world):
    pipeline(world, specs.reads(ORDERS))
    with world.parked(WAREHOUSE):
        world.infer(ORDERS, ORDER | {"extra": 1})
        world.settle()
        check("extra" not in world.plane.ever_selected(WAREHOUSE), "the parked controller ran")
    world.settle()
    check("extra" in world.plane.ever_selected(WAREHOUSE), "the controller did not catch up")


@case
def tasks_are_touched_disabled_and_deleted(world):
    user = pipeline(world, specs.reads(ORDERS))
    succeeds(
        user.publish(
            {
                "acme/derived": {
                    "schema": specs.KEYED,
                    "key": ["/id"],
                    "derive": specs.derive(ORDERS),
                }
            }
        ),
        "deriving",
    )
    world.elapse(days=21)
    quiet(world)
    succeeds(
        user.publish({WAREHOUSE: user.model(WAREHOUSE) | {"shards": {"disable": True}}}),
        "disabling",
    )
    quiet(world)
    succeeds(user.publish({WAREHOUSE: None}), "deleting")
    quiet(world)
    equal(
        [a.state for a in world.plane.ran(WAREHOUSE)],
        ["running", "running", "disabled", "deleted"],
        "states",
    )
    equal(len(world.plane.ran("acme/derived")), 2, "activations of the derivation")


@case
def tenants_are_apart(world):
    user, stranger = pipeline(world, specs.reads(ORDERS)), world.tenant("other")
    equal(stranger.find(ORDERS), None, "what a stranger sees")
    check(not stranger.publish({ORDERS: user.model(ORDERS)}).ok, "a stranger published it")
    world.grant("other/", "acme/", "read")
    succeeds(
        stranger.publish({"other/warehouse": specs.materialization(specs.reads(ORDERS))}),
        "with a grant",
    )
    quiet(world)
    equal(len(user.history(WAREHOUSE)), 1, "rows of history")


@case
def a_wider_type_converts_its_column_and_any_other_backfills(world):
    user = pipeline(world, specs.reads(ORDERS))
    for documents, column, backfill in [
        ([ORDER, ORDER | {"total": "five"}], "json", 0),
        ([ORDER], "integer", 1),
    ]:
        world.infer(ORDERS, *documents)
        quiet(world)
        equal((table(world)["total"], user.live(WAREHOUSE).backfill()), (column, backfill), "total")
