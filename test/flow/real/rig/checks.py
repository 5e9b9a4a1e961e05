"""What a case asserts with. Each check names its subject, so that a failure reads as a sentence."""

from rig.errors import Failure
from rig.user import Result
from rig.world import World


def check(holds: object, otherwise: str) -> None:
    if not holds:
        raise Failure(otherwise)


def equal(actual: object, expected: object, what: str) -> None:
    check(actual == expected, f"{what}: expected {expected!r}, got {actual!r}")


def succeeds(result: Result, what: str) -> None:
    check(result.ok, f"{what}: {result}")


def quiet(world: World) -> None:
    """Settles, and wants no controller to be failing."""
    world.settle()
    equal(world.errors(), {}, "controller errors")


def show(title: str, value: object) -> None:
    """Prints something that the case saw, above its outcome."""
    if isinstance(value, dict):
        value = ", ".join(f"{name} {figure}" for name, figure in value.items())
    print(f"{'':8}{title}: {value}")
