"""The pipeline that the cases about resets start from, and the steps of their stories.

A capture writes ORDERS, whose fields beside the key are known only to inference. WAREHOUSE reads
it, requires `total` and excludes `tax_id`.
"""

from collections.abc import Callable

from rig import check, equal, quiet, specs, succeeds
from rig.plane.sources import DATABASE, Table
from rig.specs import Json
from rig.user import Draft, Result, User
from rig.world import World

SOURCE, ORDERS, WAREHOUSE = "acme/source", "acme/orders", "acme/warehouse"
REFUNDS, FOREIGN = "acme/refunds", "other/warehouse"

ORDER: Json = {"id": 1, "total": 5, "tax_id": "x", "note": "y"}
NO_TOTAL = {name: value for name, value in ORDER.items() if name != "total"}
TWO_KEYS = Table({"id": "integer", "line": "integer"}, ["id", "line"])

REQUIRE = {"total": {"castToString": True}}
EXCLUDE = ["tax_id"]
ENTRIES = {"recommended": True, "require": REQUIRE, "exclude": EXCLUDE}
RUNNING_CONFIG = {"total": specs.compact(REQUIRE["total"])}  # REQUIRE, as the connector gets it
IN_A_HOLD = {"total": "held", "tax_id": "kept"}


def capture_tables(world: World, user: User, tables: dict[str, Table]) -> list[str]:
    """Discovers and publishes SOURCE. Returns its collections."""
    world.plane.tables.update(tables)
    draft = user.draft()
    succeeds(draft.discover(SOURCE, DATABASE, {}), "set-up: the discover")
    succeeds(draft.publish(), "set-up: the capture")
    return [f"acme/{name}" for name in tables]


def reader(source: str = ORDERS) -> Json:
    """A binding with both entries."""
    return specs.reads(source, require=REQUIRE, exclude=EXCLUDE)


def pipeline(world: World, binding: Json | None = None, **task: object) -> User:
    """WAREHOUSE has this binding, else reader(), and the members in `task`."""
    user = world.tenant()
    capture_tables(world, user, {"orders": Table()})
    data(world)
    model = specs.materialization(binding or reader(), **task)
    succeeds(user.publish({WAREHOUSE: model}), "set-up: the materialization")
    quiet(world)
    return user


def two_tables(world: World, *bindings: Json, **task: object) -> User:
    """The capture also writes REFUNDS. WAREHOUSE has these bindings, else a reader() of each."""
    user = world.tenant()
    for name in capture_tables(world, user, {"orders": Table(), "refunds": Table()}):
        data(world, collection=name)
    model = specs.materialization(*bindings or [reader(), reader(REFUNDS)], **task)
    succeeds(user.publish({WAREHOUSE: model}), "set-up: the materialization")
    quiet(world)
    return user


def in_a_hold(world: World, **task: object) -> User:
    user = pipeline(world, None, **task)
    reset(world, user)
    holds(world, IN_A_HOLD, "after the reset")
    return user


def neighbour(world: World, name: str = "other") -> User:
    """The admin of another tenant, which may read the pipeline's collections."""
    admin = world.tenant(name)
    world.grant(f"{name}/", "acme/", "read")
    return admin


def foreign_reader(world: World, binding: Json | None = None) -> User:
    """The neighbour publishes FOREIGN with this binding, else reader()."""
    admin = neighbour(world)
    model = specs.materialization(binding or reader())
    succeeds(admin.publish({FOREIGN: model}), "set-up: the other tenant")
    quiet(world)
    return admin


def reset_draft(user: User) -> Draft:
    return user.reset_draft(ORDERS, capture=SOURCE)


def reset(world: World, user: User) -> None:
    succeeds(reset_draft(user).publish(), "the reset")
    quiet(world)


def reset_and_backfill(world: World, user: User) -> None:
    """Raising `backfill` in the same draft is the way past every policy."""
    draft, model = reset_draft(user), user.model(WAREHOUSE)
    model["bindings"][0]["backfill"] = 1
    draft.put(WAREHOUSE, model)
    succeeds(draft.publish(), "the reset")
    quiet(world)


def past_the_grace_period(world: World, policy: str) -> User:
    """`total` has not come back, and the next sweep applies the policy."""
    user = pipeline(world, onIncompatibleSchemaChange=policy)
    reset_and_backfill(world, user)
    data(world, NO_TOTAL)
    equal(world.sweep(), [], "what a sweep does within the grace period")
    world.operate("select flowrules.set_grace('acme/', '0')")
    return user


def save_unforeseen_return(world: World, user: User) -> None:
    """The fields are inferred while a Save of ORDERS is queued, so WAREHOUSE is unprepared."""
    with world.parked(ORDERS):
        with world.queued(user.draft({ORDERS: user.model(ORDERS)})) as job:
            world.infer(ORDERS, ORDER)
        succeeds(job.wait(), "the save that brings the fields back")


def save_across(world: World, draft: Draft, meanwhile: Callable[[], object]) -> Result:
    """Saves the draft, and calls a function while the agent validates it."""
    with world.plane.stall(WAREHOUSE) as reached:
        job = draft.submit()
        world.until(reached.is_set, "the validation")
        meanwhile()
    return job.wait()


def change_the_key(world: World) -> None:
    """The table gets another key, so the next auto-discover resets ORDERS."""
    world.plane.tables["orders"] = TWO_KEYS
    world.elapse(hours=3)
    world.settle()


def data(world: World, *documents: Json, collection: str = ORDERS) -> None:
    """These documents arrive, else ORDER, and the controllers catch up."""
    world.infer(collection, *documents or [ORDER])
    quiet(world)


def edit(user: User, change: Callable[[Json], object], name: str = WAREHOUSE) -> Result:
    """Publishes the live model after `change` has altered it in place."""
    model = user.model(name)
    change(model)
    return user.publish({name: model})


def debugging(user: User) -> Draft:
    """An open editor on WAREHOUSE, with a change that concerns no binding."""
    return user.draft({WAREHOUSE: user.model(WAREHOUSE) | {"shards": {"logLevel": "debug"}}})


def declare_total(user: User) -> Json:
    """ORDERS, with `total` in its write schema."""
    model = user.model(ORDERS)
    model["writeSchema"].setdefault("properties", {})["total"] = {"type": "integer"}
    return model


def fields(user: User) -> Json:
    found: Json = user.model(WAREHOUSE)["bindings"][0].get("fields", {})
    return found


def held(user: User, task: str = WAREHOUSE, binding: int = 0) -> Json | None:
    """What a binding carries in `resource._meta.held`."""
    found: Json | None = (
        user.model(task)["bindings"][binding]["resource"].get("_meta", {}).get("held")
    )
    return found


def table(world: World, name: str = "orders") -> dict[str, str]:
    """The mock warehouse's columns, with their types."""
    return world.plane.warehouse.tables[WAREHOUSE, (name,)].columns


def holds(world: World, expected: dict[str, str], when: str, task: str = WAREHOUSE) -> None:
    """Checks the state of each field's latest hold."""
    query = "select field, state::text from flowrules.holds where materialization = %s order by id"
    if not world.stock:
        equal(dict(world.sql(query, task)), expected, f"the holds {when}")


def history_names(user: User, words: str, name: str = WAREHOUSE) -> None:
    detail = user.history(name)[-1].detail or ""
    check(words in detail, f"the latest history of {name} does not name {words}: {detail!r}")
