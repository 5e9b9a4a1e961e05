"""Hand-written bindings outlast every discover: Gate, Keep, Review and recovery."""

from rig import case, equal, quiet, specs, stock_case, succeeds
from rig.plane.sources import S3, Files, Table
from rig.user import Draft
from scenes.lake import LAKE, STREAMS, enabled_streams, lake, never_stopped, older_lake, streams
from scenes.orders import ORDERS, SOURCE, edit, history_names, pipeline
from scenes.promises import at_rest, logged

AUTO = {"addNewBindings": True, "evolveIncompatibleCollections": True}
ROOT = "bucket/"


def discover_calls(world):
    return sum(call.name == "discover" for call in world.plane.calls)


@stock_case
def a_sweep_closes_the_gate(world):
    user = older_lake(world)
    equal(world.sweep(), ["gated"], "what the sweep does")
    world.elapse(hours=3)
    quiet(world)
    equal((discover_calls(world), world.sweep()), (0, []), "discovers, and a second sweep")
    never_stopped(world, user)


@stock_case
def a_sweep_gates_with_a_discover_in_flight(world):
    user = older_lake(world)
    with world.plane.stall(LAKE, "discover") as reached:
        world.elapse(hours=3)
        world.until(reached.is_set, "the auto-discover")
        world.operate("select flowrules.sweep()")
    world.elapse(hours=3)
    never_stopped(world, user)


@stock_case
def a_sweep_gates_while_a_discover_is_built(world):
    user = lake(world)
    succeeds(edit(user, lambda m: m.update(autoDiscover=AUTO), LAKE), "set-up")
    quiet(world)
    world.install()
    with world.plane.stall(LAKE) as reached:
        world.elapse(hours=3)
        world.until(reached.is_set, "the auto-discover's validation")
        world.operate("select flowrules.sweep()")
    quiet(world)
    never_stopped(world, user)


@stock_case
def keep_undoes_a_discover_that_was_in_flight(world):
    user = lake(world)
    with world.plane.stall(LAKE, "discover") as reached:
        world.elapse(hours=3)
        world.until(reached.is_set, "the auto-discover")
        world.install()
    quiet(world)
    logged(world, "bindings_kept")
    history_names(user, "flowrules", LAKE)
    never_stopped(world, user)


@stock_case
def keep_does_not_feed_the_root_to_a_source_capture(world):
    user = lake(world)
    succeeds(edit(user, lambda m: m.update(autoDiscover=AUTO), LAKE), "set-up")
    succeeds(
        user.publish({"acme/mart": specs.materialization(sourceCapture=LAKE)}), "set-up: the reader"
    )
    quiet(world)
    world.install()
    world.elapse(hours=3)
    quiet(world)
    equal(
        [b["source"] for b in user.model("acme/mart")["bindings"]],
        ["acme/x", "acme/y"],
        "the reader's bindings",
    )
    never_stopped(world, user)


@case
def review_twice_keeps_drafted_bindings(world):
    user = lake(world)
    model = user.model(LAKE)
    model["bindings"].append(specs.writes("bucket/a=z/", "acme/z"))
    draft = user.draft({LAKE: model, "acme/z": specs.collection(Files.schema, Files.key)})
    for _ in range(2):
        succeeds(draft.discover(LAKE), "the discover")
        equal(
            [
                (b["resource"]["stream"], b.get("disable", False))
                for b in draft.model(LAKE)["bindings"]
            ],
            [(s, False) for s in [*STREAMS, "bucket/a=z/"]] + [(ROOT, True)],
            "the drafted bindings",
        )
    succeeds(draft.dry_run(), "the test")
    succeeds(draft.publish(), "the save")
    quiet(world)
    equal(len(world.plane.running(LAKE)), 3, "the bindings that run")
    at_rest(world)


def discovered(world):
    user = world.tenant()
    draft = user.draft()
    succeeds(draft.discover(LAKE, S3, {"bucket": "bucket"}), "set-up: the discover")
    return user, draft


@case
def review_lets_the_root_move(world):
    user, draft = discovered(world)
    succeeds(draft.publish(), "set-up")
    draft = user.draft()
    succeeds(draft.discover(LAKE, config={"bucket": "elsewhere"}), "the discover")
    succeeds(draft.publish(), "the save")
    quiet(world)
    equal(enabled_streams(user.model(LAKE)), ["elsewhere/"], "the bindings")
    at_rest(world)


@case
def a_refresh_keeps_the_bindings_after_a_disabled_root_was_saved(world):
    user = lake(world)
    for _ in range(2):
        draft = user.draft()
        succeeds(draft.discover(LAKE), "the discover")
        succeeds(draft.publish(), "the save")
        quiet(world)
    never_stopped(world, user)


@case
def a_users_removal_sticks(world):
    user = lake(world)
    model = user.model(LAKE)
    del model["bindings"][1]
    draft = user.draft({LAKE: model})
    succeeds(draft.discover(LAKE), "the discover")
    equal(enabled_streams(draft.model(LAKE)), STREAMS[:1], "the drafted bindings")
    succeeds(
        draft.publish(detail="auto-discover changes (0 added, 0 modified, 1 removed)"),
        "the publication",
    )
    quiet(world)
    equal(streams(world.plane.running(LAKE)), STREAMS[:1], "what runs")
    equal(world.operate("select * from flowrules.lost_bindings()"), [], "lost bindings")
    at_rest(world)


@case
def a_dropped_table_still_loses_its_binding(world):
    user = pipeline(world, specs.reads(ORDERS))
    world.plane.tables = {"refunds": Table()}
    world.elapse(hours=3)
    quiet(world)
    equal(enabled_streams(user.model(SOURCE)), ["refunds"], "the bindings")
    at_rest(world)


def recovery_draft(world, user):
    [(draft_id,)] = world.sql("select flowrules.draft_recovery(%s, %s)", LAKE, user.id)
    return Draft(user, draft_id)


@stock_case
def lost_bindings_are_recovered(world):
    user = lake(world)
    succeeds(edit(user, lambda m: m["bindings"][0].update(backfill=3), LAKE), "set-up")
    world.elapse(hours=3)
    quiet(world)
    equal(world.plane.running(LAKE), [], "set-up: what a stock auto-discover leaves running")
    world.install()
    world.sweep()
    equal(
        [r.target for r in world.sql("select target from flowrules.lost_bindings('acme/')")],
        ["acme/x", "acme/y"],
        "the lost bindings",
    )
    draft = recovery_draft(world, user)
    succeeds(draft.publish(), "the recovery")
    world.elapse(hours=3)
    quiet(world)
    equal(
        [(b.resource["stream"], b.backfill) for b in world.plane.running(LAKE)],
        [(STREAMS[0], 3), (STREAMS[1], 0)],
        "what runs",
    )
    equal(world.sql("select * from flowrules.lost_bindings()"), [], "lost bindings afterwards")
    at_rest(world)
