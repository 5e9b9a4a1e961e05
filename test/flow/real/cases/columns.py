"""A table has the same columns after a reset: nested exclusions, renames and late fields."""

from rig import case, check, equal, quiet, specs, succeeds
from scenes.orders import (
    FOREIGN,
    NO_TOTAL,
    ORDERS,
    WAREHOUSE,
    data,
    debugging,
    edit,
    foreign_reader,
    history_names,
    holds,
    in_a_hold,
    pipeline,
    reset,
    reset_draft,
)
from scenes.promises import at_rest, whole_again
from scenes.selections import committed

CUSTOMER = {"id": 1, "customer": {"iban": "x", "name": "y"}}
RENAMED = {"amount": "/total"}
AMOUNT = {"amount": {"castToString": True}}


def with_a_hidden_iban(world):
    """`customer` may hold any JSON, so a reset leaves it without known children."""
    user = pipeline(world, specs.reads(ORDERS, recommended=False))
    collection = user.model(ORDERS)
    collection["writeSchema"].setdefault("properties", {})["customer"] = {}
    succeeds(user.publish({ORDERS: collection}), "set-up: the collection")
    data(world, CUSTOMER)
    binding = specs.reads(ORDERS, exclude=["customer/iban", "flow_document"])
    binding["resource"] = {"table": "customers", "delta_updates": True}
    succeeds(user.publish({WAREHOUSE: specs.materialization(binding)}), "set-up: the binding")
    quiet(world)
    columns = world.plane.running(WAREHOUSE)[0].fields
    reset(world, user)
    check("customer" in world.plane.running(WAREHOUSE)[0].fields, "set-up: no parent is selected")
    return user, columns


def the_iban_stayed_out(world, user, columns):
    for build, _ in committed(world, WAREHOUSE):
        check(
            "customer/iban" not in build.projections or "customer" not in build.fields,
            f"{build.build} knows customer/iban, and selects customer",
        )
    equal(world.plane.running(WAREHOUSE)[0].fields, columns, "the columns")
    equal(user.live(WAREHOUSE).backfill(), 2, "backfill")
    at_rest(world)


@case
def an_excluded_child_does_not_come_back_inside_its_parent(world):
    user, columns = with_a_hidden_iban(world)
    data(world, CUSTOMER)
    history_names(user, "backfilled")
    the_iban_stayed_out(world, user, columns)


@case
def an_old_copy_that_enables_the_binding_does_not_take_the_parent_back(world):
    user, columns = with_a_hidden_iban(world)
    old_copy = user.model(WAREHOUSE)
    succeeds(edit(user, lambda model: model["bindings"][0].update(disable=True)), "the stop")
    data(world, CUSTOMER)
    succeeds(user.publish({WAREHOUSE: old_copy}), "the old copy")
    quiet(world)
    the_iban_stayed_out(world, user, columns)


@case
def a_save_that_brings_the_child_back_drops_its_parent(world):
    user, columns = with_a_hidden_iban(world)
    with world.parked(ORDERS):
        world.infer(ORDERS, CUSTOMER)
        draft = debugging(user)
        draft.put(ORDERS, user.model(ORDERS))
        succeeds(draft.dry_run(), "the test")
        succeeds(draft.publish(), "the save")
    quiet(world)
    the_iban_stayed_out(world, user, columns)


def with_total_renamed(world):
    user = pipeline(world, specs.reads(ORDERS, exclude=["total"]))
    model = user.model(WAREHOUSE)
    model["bindings"][0]["fields"]["require"] = AMOUNT
    collection = user.model(ORDERS) | {"projections": RENAMED}
    succeeds(user.publish({ORDERS: collection, WAREHOUSE: model}), "set-up: the rename")
    quiet(world)
    return user


@case
def a_renamed_column_outlasts_a_reset(world):
    user = with_total_renamed(world)
    stranger = foreign_reader(world, specs.reads(ORDERS, require=AMOUNT, exclude=["total"]))
    draft = reset_draft(user)
    succeeds(draft.dry_run(), "the test")
    succeeds(draft.publish(), "the reset")
    quiet(world)
    equal(user.model(ORDERS).get("projections"), RENAMED, "the projections after the reset")
    data(world, NO_TOTAL)
    data(world)
    equal(user.model(ORDERS).get("projections"), RENAMED, "the projections at the end")
    whole_again(world, user, require=AMOUNT, exclude=["total"])
    whole_again(world, stranger, require=AMOUNT, exclude=["total"], task=FOREIGN)


@case
def a_reader_follows_a_second_reset_that_nobody_drafted(world):
    """The draft is empty by the commit, and the reset leaves the model as it was."""
    user = with_total_renamed(world)
    stranger = foreign_reader(world, specs.reads(ORDERS, require=AMOUNT, exclude=["total"]))
    reset(world, user)
    draft = user.reset_draft(ORDERS)
    with world.plane.stall(WAREHOUSE) as reached:
        job = draft.submit()
        world.until(reached.is_set, "the validation")
        user.sql("delete from draft_specs where draft_id = %s", draft.id)
    succeeds(job.wait(), "the second reset")
    quiet(world)
    [running] = world.plane.running(FOREIGN)
    equal(running.generation, world.generation(ORDERS), "the generation that is read")
    data(world)
    whole_again(world, stranger, backfill=2, require=AMOUNT, exclude=["total"], task=FOREIGN)


@case
def a_sweep_drops_a_projection_that_collides(world):
    """The source renames its column to the name that the user had given it."""
    user = with_total_renamed(world)
    reset(world, user)
    world.infer(ORDERS, {"id": 1, "amount": 5})
    world.settle()
    world.sweep()
    world.elapse(hours=1)
    quiet(world)
    equal(user.model(ORDERS).get("projections"), None, "the projections")
    check(any('"/total"' in (row.detail or "") for row in user.history(ORDERS)), "it is not quoted")
    whole_again(world, user, require=AMOUNT, exclude=["total"])


@case
def a_sweep_has_a_projection_built_that_a_pause_lost(world):
    user = with_total_renamed(world)
    reset(world, user)
    world.operate("select flowrules.pause()")
    data(world, NO_TOTAL)
    data(world)
    world.operate("select flowrules.resume()")
    for _ in range(2):
        world.sweep()
    quiet(world)
    running = world.plane.running(WAREHOUSE)[0].fields
    check("amount" in running and "total" not in running, f"the columns are {running}")
    at_rest(world)


def an_open_schema(world):
    """Documents may have `total` by it, though it is no projection."""
    schema = specs.schema_of([{"id": 1, "_meta": {"uuid": "", "op": "c"}}])
    world.infer_schema(ORDERS, schema | {"additionalProperties": True})
    quiet(world)


@case
def rows_without_a_required_column_are_backfilled(world):
    user = in_a_hold(world)
    an_open_schema(world)
    data(world)
    history_names(user, "is backfilled")
    whole_again(world, user, backfill=2)


@case
def another_policy_only_tells_of_such_rows(world):
    user = in_a_hold(world)
    succeeds(edit(user, lambda model: model.update(onIncompatibleSchemaChange="abort")), "the edit")
    an_open_schema(world)
    data(world)
    history_names(user, "is not backfilled")
    holds(world, {"total": "restored", "tax_id": "restored"}, "at the end")
    whole_again(world, user)
