"""The two faults that flowrules fixes: each on a stock host, and then with the extension."""

from rig import case, check, equal, quiet, show, specs, stock_case, succeeds
from scenes.lake import LAKE, STREAMS, enabled_streams, lake, older_lake, streams
from scenes.orders import (
    EXCLUDE,
    ORDERS,
    REQUIRE,
    WAREHOUSE,
    data,
    fields,
    pipeline,
    reset,
    reset_draft,
)
from scenes.promises import never_stopped, whole_again


@stock_case
def stock_refuses_the_reset_of_a_required_field(world):
    user = pipeline(world, specs.reads(ORDERS, recommended=False, require=REQUIRE))
    result = reset_draft(user).publish()
    show("the reset", result)
    check(not result.ok and "total" in str(result), "the reset was not refused for the field")


@case
def flowrules_lets_the_reset_through_and_the_requirement_returns(world):
    user = pipeline(world, specs.reads(ORDERS, recommended=False, require=REQUIRE))
    before, generation = user.live(WAREHOUSE), world.generation(ORDERS)

    draft = reset_draft(user)
    succeeds(draft.dry_run(), "the test of the reset")
    succeeds(draft.publish(), "the reset")
    quiet(world)
    [running] = world.plane.running(WAREHOUSE)
    check(running.generation != generation, "the materialization still reads the old generation")
    check("total" not in running.fields, "the field outlived the reset")

    data(world)
    [running] = world.plane.running(WAREHOUSE)
    show("required in the end", running.config)
    equal(fields(user), before.model["bindings"][0]["fields"], "the model's fields")
    equal(user.live(WAREHOUSE).selection(), before.selection(), "the built selection")
    equal(running.fields, before.selection(), "the selection that runs")
    whole_again(world, user, exclude=[])


def columns_after_a_reset(world):
    user = pipeline(world, specs.reads(ORDERS, exclude=EXCLUDE))
    reset(world, user)
    data(world)
    columns = world.plane.running(WAREHOUSE)[0].fields
    show("with tax_id excluded, the columns after a reset", columns)
    return user, columns


@stock_case
def stock_materializes_an_excluded_field_after_a_reset(world):
    user, columns = columns_after_a_reset(world)
    check("tax_id" in columns, "the excluded field is not materialized")
    equal(fields(user).get("exclude"), None, "the exclusions")


@case
def flowrules_keeps_the_exclusion(world):
    user, columns = columns_after_a_reset(world)
    check("note" in columns, "the other fields did not return")
    whole_again(world, user, require={})


def streams_after_three_hours(world):
    world.elapse(hours=3)
    quiet(world)
    running = streams(world.plane.running(LAKE))
    show("the streams that run three hours later", running)
    return running


@stock_case
def stock_auto_discover_deletes_hand_written_bindings(world):
    lake(world)
    equal(streams_after_three_hours(world), [], "what runs")


@case
def flowrules_keeps_them_past_auto_discover(world):
    user = lake(world)
    equal(streams_after_three_hours(world), STREAMS, "what runs")
    never_stopped(world, user)


@stock_case
def flowrules_keeps_those_of_an_older_capture(world):
    user = older_lake(world)
    equal(streams_after_three_hours(world), STREAMS, "what runs")
    check(any(call.name == "discover" for call in world.plane.calls), "no auto-discover ran")
    never_stopped(world, user)


def refreshed(user):
    draft = user.draft()
    succeeds(draft.discover(LAKE, update_only=True), "the discover")
    show("the streams in the draft after Refresh", enabled_streams(draft.model(LAKE)))
    return draft


@stock_case
def stock_refresh_deletes_hand_written_bindings(world):
    draft = refreshed(lake(world))
    equal(enabled_streams(draft.model(LAKE)), [], "the drafted bindings")


@case
def flowrules_keeps_them_past_refresh(world):
    user = lake(world)
    draft = refreshed(user)
    equal(enabled_streams(draft.model(LAKE)), STREAMS, "the drafted bindings")
    succeeds(draft.publish(), "publishing the discover")
    quiet(world)
    never_stopped(world, user)
