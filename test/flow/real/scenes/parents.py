"""A pipeline whose table excludes a nested field."""

from rig import quiet, specs, succeeds
from rig.specs import Json
from rig.user import User
from rig.world import World
from scenes.orders import ORDERS, WAREHOUSE, data, pipeline

CUSTOMER: Json = {"id": 1, "customer": {"iban": "x", "name": "y"}}


def with_an_excluded_iban(world: World, declared: Json | None) -> User:
    """`declared` is the write schema of `customer`, if it has one."""
    user = pipeline(world, specs.reads(ORDERS, recommended=False))
    data(world, CUSTOMER)
    if declared is not None:
        collection = user.model(ORDERS)
        collection["writeSchema"].setdefault("properties", {})["customer"] = declared
        succeeds(user.publish({ORDERS: collection}), "set-up: the collection")
    binding = specs.reads(ORDERS, 2, exclude=["customer/iban"])
    binding["resource"] = {"table": "customers"}
    succeeds(user.publish({WAREHOUSE: specs.materialization(binding)}), "set-up: the binding")
    quiet(world)
    return user
