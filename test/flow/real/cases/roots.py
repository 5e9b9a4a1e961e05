"""A file source's lone binding follows its config if a discover made it, and otherwise stays."""

from rig import case, check, equal, quiet, specs, stock_case, succeeds
from rig.plane.sources import S3, Files
from scenes.lake import LAKE, STREAMS, discover_calls, enabled_streams, lake, streams
from scenes.orders import edit, history_names
from scenes.promises import at_rest

PREFIXES = [("2025/", ""), ("logs/2025/", "logs/"), ("old/", "new/")]


def config(prefix, secret="old"):
    return {"bucket": "b", "secret": secret} | ({"prefix": prefix} if prefix else {})


def creating(user, name, prefix):
    draft = user.draft()
    succeeds(draft.discover(name, S3, config(prefix)), "set-up: the discover")
    return draft


def hours_pass(world):
    world.elapse(hours=3)
    quiet(world)


def created(world, user, name, prefix):
    """A discover made its root, and it has had its auto-discover since."""
    succeeds(creating(user, name, prefix).publish(), "set-up")
    hours_pass(world)


def save_config(user, name, new):
    succeeds(edit(user, lambda m: m["endpoint"]["connector"].update(config=new), name), "the edit")


def refresh(draft, name, new=None):
    succeeds(draft.discover(name, config=new), "the refresh")
    succeeds(draft.publish(), "the save")


def reads(world, name):
    return streams(world.plane.running(name))


def moves(world):
    """Yields a user, a capture's name and two prefixes. It must then read the second."""
    user = world.tenant()
    for n, (old, new) in enumerate(PREFIXES):
        yield user, f"acme/{n}/lake", old, new
        quiet(world)
        equal(reads(world, f"acme/{n}/lake"), [f"b/{new}"], f"what runs after a move from {old}")
    equal(world.operate("select * from flowrules.lost_bindings()"), [], "lost bindings")
    at_rest(world)


@case
def a_refresh_moves_the_root_while_creating(world):
    for user, name, old, new in moves(world):
        refresh(creating(user, name, old), name, config(new))


@case
def a_refresh_moves_the_root(world):
    for user, name, old, new in moves(world):
        created(world, user, name, old)
        refresh(user.draft(), name, config(new))


@case
def a_refresh_after_a_save_moves_the_root(world):
    for user, name, old, new in moves(world):
        created(world, user, name, old)
        with world.parked(name):
            save_config(user, name, config(new))
            refresh(user.draft(), name)


@case
def an_auto_discover_after_a_save_moves_the_root(world):
    for user, name, old, new in moves(world):
        created(world, user, name, old)
        save_config(user, name, config(new))
        hours_pass(world)


def auto_discovers_in_a_day(world):
    quiet(world)
    for _ in range(3):
        world.elapse(hours=8)
        quiet(world)
    return discover_calls(world) - 1


@case
def auto_discover_runs_once_for_each_config(world):
    user = world.tenant()
    succeeds(creating(user, LAKE, "old/").publish(), "set-up")
    equal(auto_discovers_in_a_day(world), 1, "auto-discovers of the first config")
    succeeds(edit(user, lambda m: m.update(interval="9m"), LAKE), "another edit")
    equal(auto_discovers_in_a_day(world), 1, "auto-discovers after an edit of something else")
    save_config(user, LAKE, config("old/", secret="new"))
    equal(auto_discovers_in_a_day(world), 2, "auto-discovers after a new secret")
    save_config(user, LAKE, config("new/"))
    equal(auto_discovers_in_a_day(world), 3, "auto-discovers after a new prefix")
    at_rest(world)


@case
def an_auto_discover_of_the_old_config_does_not_close_the_gate(world):
    user = world.tenant()
    succeeds(creating(user, LAKE, "old/").publish(), "set-up")
    with world.plane.stall(LAKE, "discover") as reached:
        world.elapse(hours=3)
        world.until(reached.is_set, "the auto-discover")
        save_config(user, LAKE, config("new/"))
    equal(auto_discovers_in_a_day(world), 2, "auto-discovers")
    equal(reads(world, LAKE), ["b/new/"], "what runs")
    at_rest(world)


@case
def a_running_controller_does_not_close_an_opened_gate(world):
    user = world.tenant()
    created(world, user, LAKE, "old/")
    with world.plane.stall(LAKE) as reached:
        world.elapse(days=21)
        world.until(reached.is_set, "the periodic touch")
        save_config(user, LAKE, config("new/"))
    world.elapse(hours=3)
    world.settle()
    hours_pass(world)
    equal(reads(world, LAKE), ["b/new/"], "what runs")


@stock_case
def a_root_from_before_flowrules_moves(world):
    user = world.tenant()
    created(world, user, LAKE, "old/")
    world.install()
    save_config(user, LAKE, config("new/"))
    hours_pass(world)
    equal(reads(world, LAKE), ["b/new/"], "what runs")
    at_rest(world)


@case
def a_narrowed_root_outlasts_a_rotated_secret(world):
    """The edit leaves the root's path in the binding, and a discover goes by that."""
    user = world.tenant()
    created(world, user, LAKE, "events")
    model = user.model(LAKE)
    model["bindings"][0]["resource"]["stream"] = "b/events-eu/"
    refresh(user.draft({LAKE: model}), LAKE)
    refresh(user.draft(), LAKE, config("events", secret="new"))
    hours_pass(world)
    equal(reads(world, LAKE), ["b/events-eu/"], "what runs")
    at_rest(world)


@case
def the_history_names_bindings_that_stay_in_the_old_bucket(world):
    user = lake(world)
    refresh(user.draft(), LAKE, {"bucket": "elsewhere"})
    equal(enabled_streams(user.model(LAKE)), STREAMS, "the bindings")
    history_names(user, f'still name the old one: "{STREAMS[0]}", "{STREAMS[1]}"', LAKE)


@case
def detaching_gives_auto_discover_back_where_that_is_safe(world):
    user = lake(world)
    created(world, user, "acme/other/lake", "old/")
    check(
        world.status("acme/other/lake")["auto_discover"].get("interval"), "set-up: the gate is open"
    )
    world.operate("select flowrules.detach()")
    save_config(user, "acme/other/lake", config("new/"))
    hours_pass(world)
    equal(reads(world, "acme/other/lake"), ["b/new/"], "what the discovered capture reads")
    equal(reads(world, LAKE), STREAMS, "what the hand-written capture reads")


@stock_case
def a_root_that_moved_before_flowrules_is_not_lost(world):
    user = world.tenant()
    created(world, user, LAKE, "old/")
    save_config(user, LAKE, config("new/"))
    hours_pass(world)
    equal(
        (specs.config(user.model(LAKE))["prefix"], reads(world, LAKE)),
        ("new/", ["b/new/"]),
        "set-up",
    )
    world.install()
    equal(world.operate("select * from flowrules.lost_bindings()"), [], "lost bindings")


@case
def a_root_that_was_typed_into_a_file_follows_its_prefix(world):
    user = world.tenant()

    def push(prefix, **more):
        root = specs.writes("b/old/", "acme/typed")
        capture = specs.capture(S3, config(prefix), root, autoDiscover={"addNewBindings": True})
        succeeds(user.push({LAKE: capture, **more}), f"the file with prefix {prefix}")
        hours_pass(world)

    push("old/", **{"acme/typed": specs.collection(Files.schema, Files.key)})
    for prefix in ("new/", "newer/"):
        push(prefix)
        equal(reads(world, LAKE), [f"b/{prefix}"], "what runs")
    at_rest(world)


@case
def a_root_whose_secret_changed_before_its_publication_follows_its_prefix(world):
    user = world.tenant()
    draft = creating(user, LAKE, "old/")
    capture = draft.model(LAKE)
    target = capture["bindings"][0]["target"]
    specs.config(capture)["secret"] = "new"
    succeeds(user.push({LAKE: capture, target: draft.model(target)}), "the files")
    save_config(user, LAKE, config("new/", secret="new"))
    hours_pass(world)
    equal(reads(world, LAKE), ["b/new/"], "what runs")
    at_rest(world)
