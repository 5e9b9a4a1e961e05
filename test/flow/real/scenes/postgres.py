"""The pipeline of orders.py with the real connector, whose table is in a real database."""

from typing import Any

from rig import equal, specs, succeeds
from rig.destination import Destination
from rig.plane import warehouse
from rig.plane.shard import Shard
from rig.plane.sources import Table
from rig.specs import Json
from rig.user import Draft
from rig.world import World
from scenes.orders import ORDERS, WAREHOUSE, capture_tables, reset_draft


class Dataflow:
    def __init__(self, world: World, destination: Destination, *documents: Json) -> None:
        """ORDERS has these documents, and no reader yet."""
        self.world, self.sql, self._config = world, destination.sql, destination.config
        self.user = world.tenant()
        self.shard = Shard(world.plane, destination.program, WAREHOUSE)
        capture_tables(world, self.user, {"orders": Table()})
        self.arrive(*documents)

    def materialize(self, binding: Json, policy: str = "backfill", **advanced: object) -> None:
        config = self._config | {"advanced": advanced}
        model = specs.capture(warehouse.IMAGE, config, binding, onIncompatibleSchemaChange=policy)
        succeeds(self.user.publish({WAREHOUSE: model}), "set-up: the materialization")
        self.run()

    def run(self) -> None:
        """The controllers come to rest, and the shard runs what they have activated."""
        self.world.settle()
        self.shard.run()
        equal(self.shard.error, None, "the shard's error")

    def capture(self, *documents: Json) -> None:
        """These join the collection's documents, and inference reports on them all."""
        journal = self.shard.journals[self.world.generation(ORDERS)]
        journal += [document | {"_meta": {"uuid": "", "op": "c"}} for document in documents]
        self.world.infer(ORDERS, *journal)

    def arrive(self, *documents: Json) -> None:
        self.capture(*documents)
        self.run()

    def reset(self, draft: Draft | None = None) -> None:
        succeeds((draft or reset_draft(self.user)).publish(), "the reset")
        self.run()

    def columns(self) -> dict[str, str]:
        """With their types, but for those that Flow adds to every table."""
        rows = self.sql(
            """select attname, format_type(atttypid, atttypmod) from pg_attribute
               where attrelid = 'orders'::regclass and attnum > 0 and not attisdropped
               and attname !~ '^(_meta|flow_)'"""
        )
        return dict(rows)

    def rows(self, columns: str) -> list[tuple[Any, ...]]:
        return self.sql(f"select {columns} from orders order by id")

    def add_dependents(self) -> None:
        """What a database's owner adds to a table, and would lose with it."""
        self.sql("grant select on orders to public")
        self.sql("create index by_note on orders (note)")
        self.sql("create view report as select id, total::text from orders")

    def has_dependents(self) -> None:
        found = self.sql(
            """select has_table_privilege('public', 'orders', 'select'),
                      to_regclass('by_note') is not null, to_regclass('report') is not null"""
        )
        equal(found, [(True, True, True)], "whether the grant, the index and the view are there")
