"""The pipeline of orders.py, with a column that its collection renames."""

from rig import quiet, specs, succeeds
from rig.user import User
from rig.world import World
from scenes.orders import ORDERS, WAREHOUSE, pipeline

RENAMED = {"amount": "/total"}
AMOUNT = {"amount": {"castToString": True}}


def with_total_renamed(world: World) -> User:
    """WAREHOUSE requires `amount`, and excludes `total`."""
    user = pipeline(world, specs.reads(ORDERS, exclude=["total"]))
    model = user.model(WAREHOUSE)
    model["bindings"][0]["fields"]["require"] = AMOUNT
    collection = user.model(ORDERS) | {"projections": RENAMED}
    succeeds(user.publish({ORDERS: collection, WAREHOUSE: model}), "set-up: the rename")
    quiet(world)
    return user


def a_silent_schema(world: World) -> None:
    """It neither names nor forbids other fields, so the agent deletes their projections."""
    schema = specs.schema_of([{"id": 1, "_meta": {"uuid": "", "op": "c"}}])
    del schema["additionalProperties"]
    world.infer_schema(ORDERS, schema)
    quiet(world)
