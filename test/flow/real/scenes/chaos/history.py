"""One history's platform, and the record of what its authors asked for.

Every edit writes its number into the task's endpoint config, under its author's name. So each
build says which wishes it has to meet.
"""

import os
import random
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterable

from rig import specs, succeeds
from rig.plane.sources import Table
from rig.specs import Json
from rig.user import Result, User
from rig.world import World
from scenes.chaos.entries import Entries, change_entries
from scenes.lake import older_lake
from scenes.meter import gist
from scenes.orders import FOREIGN, TWO_KEYS, WAREHOUSE, capture_tables, neighbour

TABLES = ["acme/t0", "acme/t1", "acme/t2"]
GIT = "acme/git"
TASKS = [WAREHOUSE, GIT, FOREIGN]

# Each author edits one task, and has one field to require and one to exclude that nobody else uses.
AUTHORS = {"first": WAREHOUSE, "second": WAREHOUSE, "foreign": FOREIGN, "git": GIT}
FIELDS = ["total", "tax_id", "note", *(f"{author}_{kind}" for author in AUTHORS for kind in "rx")]

STANDING: Entries = {
    (name, field): config
    for name in TABLES
    for field, config in [("total", {"DDL": "money"}), ("tax_id", None)]
}


class History:
    def __init__(self, world: World, seed: int) -> None:
        self.world, self.seed = world, seed
        choice = random.Random(seed)
        policy = choice.choice(["backfill", "backfill", "backfill", "disableBinding"])
        self.policy = os.environ.get("CHAOS_POLICY", policy)
        self.grace = choice.choice(["0", "72 hours"])
        self.pace = choice.choice([0.3, 0.8, 1.5])  # the longest pause between turns, in seconds
        latency = choice.choice([0, 0.05, 0.2])

        self.wishes = defaultdict[tuple[str, int], Entries](dict)  # by author and edit
        self.saved = Counter[str]()  # the number of each author's last successful edit
        self.outcomes = Counter[str]()
        self._captured = defaultdict[tuple[str, str], Json](dict)  # by collection and generation

        self.owner = older_lake(world)  # so that its first auto-discover may run
        world.operate("select flowrules.set_grace('', %s::interval)", self.grace)
        self._neighbour = neighbour(world)
        tables = {name.removeprefix("acme/"): Table(TWO_KEYS.columns) for name in TABLES}
        for name in capture_tables(world, self.owner, tables):
            self.capture(world, name, FIELDS)
        world.settle()
        for task in TASKS:
            succeeds(
                self.admin_of(task).publish({task: self._first_model(task)}), f"set-up: {task}"
            )
        world.settle()
        world.plane.hooks.append(lambda _: time.sleep(random.uniform(0, 2 * latency)))

    def admin_of(self, task: str) -> User:
        return self._neighbour if task == FOREIGN else self.owner

    def file(self, wish: Entries) -> Json:
        model = specs.materialization(
            *map(specs.reads, TABLES), onIncompatibleSchemaChange=self.policy
        )
        change_entries(model, {}, STANDING | wish)
        return model

    def _first_model(self, task: str) -> Json:
        """Each author starts with requirements, so that the first reset gives them some to edit."""
        model = self.file({})
        for author in (author for author in AUTHORS if AUTHORS[author] == task):
            self.wishes[author, 0] = {(name, f"{author}_r"): {"edit": 0} for name in TABLES}
            change_entries(model, {}, self.wishes[author, 0])
            specs.config(model)[author] = self.saved[author] = 0
        return model

    def capture(self, world: World, collection: str, fields: Iterable[str]) -> None:
        """A document with these fields arrives. Within a generation, the schema only grows."""
        generation = world.generation(collection)
        document = self._captured[collection, generation]
        document.update(dict.fromkeys(["id", "line", *fields], 1))
        world.infer(collection, document, generation=generation)

    def count(self, what: str, result: Result) -> bool:
        """Tallies a job's result. Returns whether it succeeded."""
        self.outcomes[f"{what} {gist(re.sub('|'.join(FIELDS), '_', str(result)))}"] += 1
        return result.ok

    def last_wish(self, author: str) -> Entries:
        return self.wishes[author, self.saved[author]]

    def wanted(self, edits: dict[str, int]) -> Entries:
        """The entries of a task that has this edit of each author."""
        wishes = [self.wishes[edit] for edit in edits.items()]
        return STANDING | {key: config for wish in wishes for key, config in wish.items()}
