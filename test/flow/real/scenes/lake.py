"""The file source that the cases about discovers start from."""

from collections.abc import Iterable

from rig import equal, quiet, specs, succeeds
from rig.plane.messages import Binding
from rig.plane.sources import S3, Files
from rig.specs import Json
from rig.user import User
from rig.world import World
from scenes.promises import at_rest

LAKE = "acme/lake"
TARGETS = {"bucket/a=x/": "acme/x", "bucket/a=y/": "acme/y"}  # by stream
STREAMS = list(TARGETS)


def lake(world: World) -> User:
    """An S3 capture with hand-written bindings and no root, whose auto-discover adds none."""
    user = world.tenant()
    capture = specs.capture(
        S3,
        {"bucket": "bucket"},
        *(specs.writes(*binding) for binding in TARGETS.items()),
        autoDiscover={"addNewBindings": False, "evolveIncompatibleCollections": True},
    )
    collections = dict.fromkeys(TARGETS.values(), specs.collection(Files.schema, Files.key))
    succeeds(user.publish({LAKE: capture, **collections}), "set-up: the capture")
    quiet(world)
    return user


def older_lake(world: World) -> User:
    """For a stock case: the capture is not gated yet, because it was there before the extension."""
    user = lake(world)
    world.install()
    return user


def discover_calls(world: World) -> int:
    return sum(call.name == "discover" for call in world.plane.calls)


def enabled_streams(model: Json) -> list[str]:
    return [b["resource"]["stream"] for b in model["bindings"] if not b.get("disable")]


def streams(bindings: Iterable[Binding]) -> list[str]:
    return [binding.path[-1] for binding in bindings]


def never_stopped(world: World, user: User) -> None:
    """Each build that was committed or activated has had just the hand-written bindings."""
    for commit in world.commits(LAKE):
        built = [b["resourceConfig"]["stream"] for b in commit.built.get("bindings", [])]
        equal(built, STREAMS, f"committed build {commit.build}")
        equal(enabled_streams(commit.spec), STREAMS, f"the model of build {commit.build}")
    for activation in world.plane.ran(LAKE):
        equal(streams(activation.bindings), STREAMS, f"activated build {activation.build}")
    equal(streams(world.plane.running(LAKE)), STREAMS, "what runs")
    equal(enabled_streams(user.model(LAKE)), STREAMS, "the model's bindings")
    [row] = world.sql("select writes_to from live_specs where catalog_name = %s", LAKE)
    equal(row.writes_to, list(TARGETS.values()), "writes_to")
    at_rest(world)
