"""The few parts of Flow's messages that the mocks and the cases look at, as plain values."""

import contextlib
import sqlite3
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rig.plane.wire import Message

MUST_EXIST = 1


@dataclass
class Projection:
    pointer: str
    is_key: bool
    types: list[str]
    format: str
    must_exist: bool
    never_null: bool  # it must exist and is not nullable, or it has a default


@dataclass
class Binding:
    """A binding as a connector sees it: in a Validate request, or in a build that runs."""

    resource: dict[str, Any]
    collection: str
    generation: str
    backfill: int
    projections: dict[str, Projection]
    path: tuple[str, ...] = ()
    config: dict[str, str] = field(default_factory=dict)  # `require`: field -> its config's text
    fields: list[str] = field(default_factory=list)  # the selection; only a build has one


def _projection(message: Message) -> Projection:
    inference = message.one(6)
    types, has_default, exists = inference.texts(1), inference.has(6), inference.number(8)
    return Projection(
        pointer=message.text(1),
        is_key=bool(message.number(5)),
        types=types,
        format=inference.one(3).text(4),
        must_exist=exists == MUST_EXIST,
        never_null=has_default or (exists == MUST_EXIST and "null" not in types),
    )


def _binding(message: Message, collection_at: int, backfill_at: int) -> Binding:
    collection = message.one(collection_at)
    partition_template = collection.one(9)
    return Binding(
        resource=message.json(1),
        collection=collection.text(1),
        generation=partition_template.text(1).rpartition("/")[2],
        backfill=message.number(backfill_at),
        projections={p.text(2): _projection(p) for p in collection.many(6)},
    )


def proposed_bindings(kind: str, validate: Message) -> list[Binding]:
    """Of a capture's or a materialization's Validate request."""
    bindings = []
    for message in validate.many(4):
        binding = _binding(message, collection_at=2, backfill_at=3 if kind == "capture" else 4)
        if kind == "materialization":
            binding.config = message.map(3)
        bindings.append(binding)
    return bindings


def built_bindings(kind: str, spec: Message, inactive: bool = False) -> list[Binding]:
    """Of a built capture or materialization."""
    bindings = []
    for message in spec.many(9 if inactive else 4):
        binding = _binding(message, collection_at=3, backfill_at=4 if kind == "capture" else 12)
        binding.path = tuple(message.texts(2))
        if kind == "materialization":
            selection = message.one(4)
            keys, values, document = selection.texts(1), selection.texts(2), selection.texts(3)
            binding.fields, binding.config = keys + values + document, selection.map(4)
        bindings.append(binding)
    return bindings


def stored_spec(build: Path, kind: str, task: str) -> Message:
    """What a shard runs. As a reactor does, this reads the build's file and not `built_spec`."""
    with contextlib.closing(sqlite3.connect(f"file:{build}?mode=ro", uri=True)) as db:
        [(spec,)] = db.execute(f"select spec from built_{kind}s where {kind} = ?", (task,))
    return Message(spec)
