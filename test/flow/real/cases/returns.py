"""A held entry returns with its field, however and whenever that arrives."""

from rig import case, equal, quiet, specs, succeeds
from rig.plane.sources import Table
from scenes.orders import (
    ENTRIES,
    IN_A_HOLD,
    NO_TOTAL,
    ORDER,
    ORDERS,
    REQUIRE,
    RUNNING_CONFIG,
    SOURCE,
    WAREHOUSE,
    capture_tables,
    change_the_key,
    data,
    debugging,
    declare_total,
    fields,
    holds,
    in_a_hold,
    pipeline,
    reader,
    reset,
)
from scenes.promises import at_rest, every_build, whole_again


@case
def the_hold_waits_for_a_later_schema(world):
    user = in_a_hold(world)
    data(world, {"id": 1})
    data(world, {"id": 1}, {"id": 2, "note": "y"})
    holds(world, IN_A_HOLD, "while the fields are away")
    data(world, {"id": 1}, ORDER)
    whole_again(world, user)


@case
def a_declared_field_that_the_first_schema_lacks_returns(world):
    user = pipeline(world)
    succeeds(user.publish({ORDERS: declare_total(user)}), "set-up: an optional field")
    reset(world, user)
    data(world, NO_TOTAL)
    data(world, NO_TOTAL, ORDER)
    equal(fields(user), ENTRIES, "the fields")
    equal(world.plane.running(WAREHOUSE)[0].config, RUNNING_CONFIG, "the config that runs")
    equal(user.live(WAREHOUSE).backfill(), 1, "backfill")
    at_rest(world)


@case
def a_field_that_is_null_at_first_returns(world):
    user = in_a_hold(world)
    data(world, ORDER | {"total": None, "tax_id": None})
    data(world, ORDER | {"total": None, "tax_id": None}, ORDER)
    equal(fields(user), ENTRIES, "the fields")
    equal(world.plane.running(WAREHOUSE)[0].config, RUNNING_CONFIG, "the config that runs")
    every_build(world, require={})
    equal(user.live(WAREHOUSE).backfill(), 1, "backfill")
    at_rest(world)


@case
def a_field_returns_with_another_type(world):
    user = in_a_hold(world)
    data(world, ORDER | {"total": 1.5})
    whole_again(world, user)


@case
def a_late_schema_of_the_old_generation_is_no_return(world):
    user = pipeline(world)
    old = world.generation(ORDERS)
    reset(world, user)
    world.infer(ORDERS, ORDER | {"late": 1}, generation=old)
    quiet(world)
    holds(world, IN_A_HOLD, "after a stale schema")
    data(world)
    whole_again(world, user)


@case
def a_schema_without_a_generation_is_no_obstacle(world):
    """As for a collection whose schema was inferred before Flow stamped them."""
    user = pipeline(world)
    world.infer(ORDERS, ORDER | {"more": 1}, generation=None)
    quiet(world)
    reset(world, user)
    data(world)
    whole_again(world, user)


@case
def many_collections_return_at_once(world):
    user, tasks = world.tenant(), [WAREHOUSE, "acme/mart"]
    names = capture_tables(world, user, {f"t{number}": Table() for number in range(8)})

    def all_data():
        for name in names:
            world.infer(name, ORDER)
        world.elapse(minutes=30)  # a controller that lost too many races has backed off
        quiet(world)

    all_data()
    model = specs.materialization(*map(reader, names))
    succeeds(user.publish(dict.fromkeys(tasks, model)), "set-up: the readers")
    succeeds(user.reset_draft(*names, capture=SOURCE).publish(), "the reset")
    all_data()
    for task in tasks:
        for name in names:
            every_build(world, task=task, source=name)
        equal(
            [(b.backfill, list(b.config)) for b in world.plane.running(task)],
            [(1, ["total"])] * 8,
            f"what {task} runs",
        )
    at_rest(world)


@case
def a_return_outlasts_a_locked_reader(world):
    user = in_a_hold(world)
    other = world.apart()
    with other.db.transaction():
        other.sql("select 1 from live_specs where catalog_name = %s for no key update", WAREHOUSE)
        world.infer(ORDERS, ORDER)
        world.settle()
    world.elapse(hours=1)
    quiet(world)
    whole_again(world, user)


@case
def a_return_outlasts_a_touch_in_flight(world):
    user = in_a_hold(world)
    with world.plane.stall(WAREHOUSE) as reached:
        world.infer(ORDERS, {"id": 1})
        world.until(reached.is_set, "the touch")
        world.infer(ORDERS, ORDER)
        world.until(lambda: "require" in fields(user), "the return")
    quiet(world)
    whole_again(world, user)


@case
def a_return_outlasts_a_save_in_flight(world):
    user = in_a_hold(world)
    with world.plane.stall(WAREHOUSE) as reached, world.parked(WAREHOUSE):
        job = debugging(user).submit()
        world.until(reached.is_set, "the validation")
        world.infer(ORDERS, ORDER)
        world.until(lambda: "require" in fields(user), "the return")
    result = job.wait()
    quiet(world)
    equal("shards" in user.model(WAREHOUSE), result.ok, f"whether the edit is live after {result}")
    whole_again(world, user)


@case
def a_return_outlasts_a_new_binding_in_flight(world):
    user = in_a_hold(world, source={"capture": SOURCE, "targetNaming": "withSchema"})
    world.plane.tables["refunds"] = Table()
    with world.plane.stall(WAREHOUSE, when=lambda call: len(call.bindings) == 2) as reached:
        world.elapse(hours=3)
        world.until(reached.is_set, "the new binding's validation")
        world.infer(ORDERS, ORDER)
        world.until(lambda: "require" in fields(user), "the return")
    world.elapse(hours=1)
    quiet(world)
    equal(
        [b.collection for b in world.plane.running(WAREHOUSE)],
        [ORDERS, "acme/refunds"],
        "the bindings",
    )
    whole_again(world, user)


@case
def any_save_of_the_collection_may_bring_the_field(world):
    """A capture's Save drafts the collection, and so inlines the schema before the controller."""
    user = in_a_hold(world)
    with world.parked(ORDERS):
        world.infer(ORDERS, ORDER)
        succeeds(user.publish({ORDERS: user.model(ORDERS), SOURCE: user.model(SOURCE)}), "the save")
    quiet(world)
    whole_again(world, user)


@case
def a_rewind_keeps_the_users_own_backfill(world):
    binding = specs.reads(ORDERS, require=REQUIRE)
    binding["resource"]["delta_updates"] = True  # so that the new key is no reason to backfill
    user = pipeline(world, binding)
    with world.parked(WAREHOUSE):
        change_the_key(world)
        quiet(world)
        model = user.model(WAREHOUSE)
        model["bindings"][0]["backfill"] = 5
        draft = user.draft({ORDERS: declare_total(user), WAREHOUSE: model})
        with world.plane.stall(WAREHOUSE) as reached:
            job = draft.submit()
            world.until(reached.is_set, "the validation")
            draft.remove(WAREHOUSE)
        succeeds(job.wait(), "the publication")
    quiet(world)
    whole_again(world, user, backfill=5, exclude=[])
