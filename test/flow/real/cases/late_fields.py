"""A required field that documents could have had before inference named it."""

from rig import case, quiet, specs, succeeds
from scenes.orders import (
    ORDER,
    ORDERS,
    WAREHOUSE,
    data,
    edit,
    history_names,
    holds,
    in_a_hold,
    reset,
)
from scenes.promises import whole_again
from scenes.renames import a_silent_schema, with_total_renamed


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


@case
def a_postponed_return_still_fills_its_column(world):
    user = in_a_hold(world)
    an_open_schema(world)
    busy = world.apart()
    with world.parked(WAREHOUSE), busy.db.transaction():
        busy.sql("select 1 from live_specs where catalog_name = %s for no key update", WAREHOUSE)
        data(world)
        data(world, ORDER | {"more": 1})
    world.sweep()
    whole_again(world, user, backfill=2)


@case
def rows_without_a_renamed_column_are_backfilled(world):
    user = with_total_renamed(world)
    reset(world, user)
    a_silent_schema(world)
    data(world)
    history_names(user, "is backfilled")
