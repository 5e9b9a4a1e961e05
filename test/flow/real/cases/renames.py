"""A collection's renamed columns outlast a reset."""

from rig import case, check, equal, quiet, specs, succeeds
from scenes.orders import (
    FOREIGN,
    NO_TOTAL,
    ORDER,
    ORDERS,
    WAREHOUSE,
    data,
    edit,
    foreign_reader,
    pipeline,
    reset,
    reset_draft,
)
from scenes.promises import at_rest, whole_again
from scenes.renames import AMOUNT, RENAMED, a_silent_schema, with_total_renamed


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


LOCATIONS = {"amount": "/total", "city": "/ship/city", "first": "/lines/0"}


def infer_all_locations(world):
    schema = specs.schema_of([ORDER | {"ship": {"city": "x"}, "lines": [1], "_meta": {"uuid": ""}}])
    world.infer_schema(ORDERS, schema)
    quiet(world)


def only_the_model_names_the_locations(world, user, when):
    live = user.live(ORDERS)
    equal(live.model.get("projections"), LOCATIONS, f"the projections {when}")
    named = live.model["readSchema"]["$defs"]["flow://inferred-schema"]["properties"]
    equal({"total", "ship", "lines"} - named.keys(), set(), f"what the model does not name {when}")
    at_rest(world)


@case
def a_kept_rename_is_named_for_the_dashboard_and_in_no_build(world):
    user = pipeline(world, specs.reads(ORDERS))
    infer_all_locations(world)
    succeeds(edit(user, lambda model: model.update(projections=LOCATIONS), ORDERS), "set-up")
    quiet(world)
    earlier = len(world.commits(ORDERS))

    reset(world, user)
    only_the_model_names_the_locations(world, user, "under the placeholder")
    a_silent_schema(world)
    only_the_model_names_the_locations(world, user, "under a silent schema")
    data(world, {"id": 1})
    only_the_model_names_the_locations(world, user, "under a closed schema")
    succeeds(user.publish({ORDERS: user.model(ORDERS)}), "a save of that model")
    world.elapse(days=21)
    quiet(world)
    only_the_model_names_the_locations(world, user, "after a save and a touch")

    for commit in world.commits(ORDERS)[earlier:]:
        named = {p["field"].partition("/")[0] for p in commit.built["projections"]}
        equal(named & {"total", "ship", "lines"}, set(), f"the locations in build {commit.build}")
    infer_all_locations(world)
    running = world.plane.running(WAREHOUSE)[0].fields
    equal(LOCATIONS.keys() - running, set(), "the renamed columns that do not run")
    at_rest(world)
