"""The file source that the cases about discovers start from."""

from collections.abc import Iterable

from rig import quiet, specs, succeeds
from rig.plane.messages import Binding
from rig.plane.sources import S3, Files
from rig.specs import Json
from rig.user import User
from rig.world import World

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
