"""Hand-written bindings outlast every discover: Gate, Keep, Review and recovery."""

import json

from rig import case, check, equal, quiet, specs, stock_case, succeeds
from rig.plane.sources import S3, Files
from rig.provision import add_connector
from rig.user import Draft
from scenes.lake import LAKE, STREAMS, discover_calls, enabled_streams, lake, older_lake, streams
from scenes.orders import edit, history_names
from scenes.promises import at_rest, logged, never_stopped

AUTO = {"addNewBindings": True, "evolveIncompatibleCollections": True}
ROOT = "bucket/"
MART = "acme/mart"


def is_gated(world, user):
    check(user.model(LAKE).get("autoDiscover"), "the model has lost its autoDiscover")
    check(world.status(LAKE)["auto_discover"].get("interval"), "the gate is open")


@case
def a_publication_closes_the_gate_and_leaves_the_model(world):
    user = lake(world)
    is_gated(world, user)
    history_names(user, "autoDiscover", LAKE)
    world.elapse(days=21)
    world.infer("acme/x", {"a": 1, "_meta": {"file": "f", "offset": 0}})
    quiet(world)
    equal(discover_calls(world), 0, "discovers")
    check(
        "a" in [p["field"] for p in user.live("acme/x").built["projections"]], "inference stopped"
    )
    never_stopped(world, user)


@stock_case
def a_touch_closes_the_gate_and_leaves_the_model(world):
    user = older_lake(world)
    world.infer("acme/x", {"a": 1, "_meta": {"file": "f", "offset": 0}})
    quiet(world)
    is_gated(world, user)
    history_names(user, "autoDiscover", LAKE)
    never_stopped(world, user)


@stock_case
def a_token_refresh_closes_the_gate(world):
    user = older_lake(world)
    config = {"bucket": "bucket", "token": "new"}
    world.refresh_token(LAKE, config)
    quiet(world)
    equal(specs.config(user.model(LAKE)), config, "the endpoint config")
    is_gated(world, user)
    never_stopped(world, user)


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
def gate_ends_an_auto_discover_alert(world):
    user = lake(world)
    world.plane.fail("listing is denied", when=lambda call: call.name == "discover")
    for _ in range(4):
        world.elapse(hours=12)
    world.settle()
    equal(world.firing(LAKE), ["auto_discover_failed"], "set-up: the alerts")
    world.install()
    world.sweep()
    world.plane.mend()  # which ends the alert on a stock host
    world.elapse(days=2)
    quiet(world)
    equal(world.firing(LAKE), [], "the alerts, two days after the cause was mended")
    never_stopped(world, user)


def discovered(world):
    user = world.tenant()
    draft = user.draft()
    succeeds(draft.discover(LAKE, S3, {"bucket": "bucket"}), "set-up: the discover")
    return user, draft


def key_by_id(draft):
    """The user gives the discovered binding's collection a key of their own. Returns its name."""
    target = draft.model(LAKE)["bindings"][0]["target"]
    collection = draft.model(target)
    collection["writeSchema"] |= specs.KEYED
    draft.put(target, collection | {"key": ["/id"]})
    return target


def identity(world, user, collection):
    return user.model(collection)["key"], world.generation(collection)


@case
def a_new_secret_leaves_a_roots_collection_alone(world):
    user, draft = discovered(world)
    target = key_by_id(draft)
    succeeds(draft.publish(), "set-up")
    quiet(world)
    before = user.live(target)
    for secret in ("new", "newer"):
        model = user.model(LAKE)
        specs.config(model)["secret"] = secret
        succeeds(user.publish({LAKE: model}), "the edit")
        world.elapse(hours=3)
        quiet(world)
    equal(discover_calls(world), 3, "discovers")
    equal(user.live(target), before, "the collection")
    running = [(b.backfill, b.generation) for b in world.plane.running(LAKE)]
    equal(running, [(0, world.generation(target))], "what runs")
    at_rest(world)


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
    world.settle()
    world.sweep()  # the two rebuilds may have deadlocked
    quiet(world)
    equal(
        [b["source"] for b in user.model("acme/mart")["bindings"]],
        ["acme/x", "acme/y"],
        "the reader's bindings",
    )
    never_stopped(world, user)


# Makes the rebuilds of both tasks take their locks in the order that deadlocks. The reader has the
# collections by the time that the capture wants them, and the loser is the first to find out.
CROSSED_LOCKS = """
    create function rig.cross_locks() returns trigger language plpgsql security definer as $$
    begin
        if new.catalog_name = 'acme/mart' then
            perform from live_specs where catalog_name = 'acme/x' for update;
        elsif old.dependency_hash is null or old.dependency_hash not like 'flowrules:%' then
            return null;
        end if;
        perform set_config('deadlock_timeout',
                           case new.catalog_name when tg_argv[0] then '1s' else '1min' end, true);
        perform pg_advisory_xact_lock_shared(1);
        return null;
    end $$"""


def a_sweep_ends_the_back_off(world, loser):
    user = lake(world)
    succeeds(user.publish({MART: specs.materialization(sourceCapture=LAKE)}), "set-up: the reader")
    quiet(world)
    world.install()
    world.sql(CROSSED_LOCKS)
    world.sql(
        f"""create trigger cross_locks after update of last_build_id on live_specs for each row
            when (new.spec_type <> 'collection' and new.last_build_id > old.last_build_id)
            execute function rig.cross_locks('{loser}')"""
    )
    world.sql("select pg_advisory_lock(1)")
    world.elapse(hours=3)
    waiting = "select from pg_locks where locktype = 'advisory' and not granted"
    world.until(lambda: world.db.execute(waiting).rowcount == 2, "both commits")
    world.sql("select pg_advisory_unlock(1)")
    world.settle()
    equal(list(world.errors()), [loser], "set-up: the controllers that fail")
    check("deadlock detected" in world.errors()[loser], f"set-up: {world.errors()}")
    world.sql("drop trigger cross_locks on live_specs")
    equal(world.sweep(), ["woken"], "what the sweep does")
    never_stopped(world, user)


@stock_case
def a_sweep_ends_the_captures_back_off_after_a_deadlock(world):
    a_sweep_ends_the_back_off(world, LAKE)


@stock_case
def a_sweep_ends_the_readers_back_off_after_a_deadlock(world):
    a_sweep_ends_the_back_off(world, MART)


def narrowed(world):
    """The user narrows the stream of the discovered binding, and keeps its target."""
    user, draft = discovered(world)
    model = draft.model(LAKE)
    model["bindings"][0]["resource"]["stream"] = STREAMS[0]
    draft.put(LAKE, model)
    return user, draft


def collection_is_untouched(world, user, target, before):
    equal(identity(world, user, target), before, "the key and the generation of the collection")
    running = [(b.resource["stream"], b.generation) for b in world.plane.running(LAKE)]
    equal(running, [(STREAMS[0], world.generation(target))], "what runs")


@stock_case
def keep_leaves_a_kept_bindings_collection_alone(world):
    user, draft = narrowed(world)
    target = key_by_id(draft)
    succeeds(draft.publish(), "set-up")
    quiet(world)
    before = identity(world, user, target)
    world.install()
    world.elapse(hours=3)
    quiet(world)
    collection_is_untouched(world, user, target, before)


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


@case
def review_leaves_a_kept_bindings_collection_alone(world):
    user, draft = narrowed(world)
    target = key_by_id(draft)
    succeeds(draft.publish(), "set-up")
    quiet(world)
    before, draft = identity(world, user, target), user.draft()
    succeeds(draft.discover(LAKE, update_only=True), "the refresh")
    succeeds(draft.publish(), "the save")
    quiet(world)
    collection_is_untouched(world, user, target, before)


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
def the_root_does_not_share_a_kept_target(world):
    """On Save, the dashboard deletes from the draft the target of every disabled binding."""
    _, draft = narrowed(world)
    succeeds(draft.discover(LAKE), "the refresh")
    bindings = draft.model(LAKE)["bindings"]
    for binding in bindings:
        if binding.get("disable"):
            draft.remove(binding["target"])
    succeeds(draft.publish(), f"the dashboard's Save of {bindings}")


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
def an_image_in_a_registry_with_a_port_is_protected(world):
    image = "registry.invalid:5000/source-s3"  # only a name: nothing is pulled
    world.plane.sources[image] = Files
    add_connector(world, image, "capture", Files.pointers)
    world.operate("insert into flowrules.connectors values (%s)", image)
    user = lake(world)
    model = json.loads(user.live(LAKE).text.replace(S3, image)) | {"autoDiscover": AUTO}
    succeeds(user.publish({LAKE: model}), "set-up: the image")
    world.sweep()
    world.elapse(hours=3)
    quiet(world)
    never_stopped(world, user)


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


@stock_case
def a_recovery_drafted_before_the_sweep_publishes(world):
    user = lake(world)
    world.elapse(hours=3)
    quiet(world)
    world.install()
    draft = recovery_draft(world, user)
    world.sweep()
    succeeds(draft.publish(), "the recovery")
