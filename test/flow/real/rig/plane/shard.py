"""A mock shard for a real connector: it has each build applied, and then stores documents."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from rig.plane.messages import Binding, built_bindings
from rig.plane.program import Program, with_bare_config
from rig.plane.server import DataPlane
from rig.plane.sources import ConnectorError
from rig.plane.wire import Fields, Message

Document = dict[str, Any]

APPLY, OPEN, FLUSH, STORE, START_COMMIT, ACKNOWLEDGE = 3, 4, 6, 7, 8, 9
WHOLE_RANGE = b"\x1d\xff\xff\xff\xff\x2d\xff\xff\xff\xff"  # key_end and r_clock_end, as fixed32
PUBLISHED_AT = "2026-01-01T00:00:00Z"


def _packed(value: object) -> bytes:
    """An element of a FoundationDB tuple, in which Flow passes keys and values."""
    match value:
        case None:
            return b"\x00"
        case bool():
            return b"\x27" if value else b"\x26"
        case int() if value >= 0:
            size = (value.bit_length() + 7) // 8
            return bytes([0x14 + size]) + value.to_bytes(size, "big")
        case str():
            return b"\x02" + value.encode() + b"\x00"
        case dict() | list():
            return b"\x01" + json.dumps(value).encode() + b"\x00"
    raise NotImplementedError(f"the mock shard cannot pack {value!r}")


def _value(document: Document, binding: Binding, field: str) -> object:
    if field == "flow_published_at":
        return PUBLISHED_AT
    value: object = document
    for name in binding.projections[field].pointer.split("/")[1:]:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _can_read(binding: Binding, documents: list[Document]) -> bool:
    """A real shard fails on a document that its schema does not know, until its next build."""
    pointers = {projection.pointer for projection in binding.projections.values()}
    return all(f"/{name}" in pointers for document in documents for name in document)


class Shard:
    def __init__(self, plane: DataPlane, program: Program, task: str) -> None:
        self.journals = defaultdict[str, list[Document]](list)  # by generation; keys must differ
        self.error: str | None = None  # why it is failing
        self._plane, self._program, self._task = plane, program, task
        self._seen = 0  # activations
        self._applied: str | None = None  # a build
        self._offsets = defaultdict[str, int](int)  # by state key, which a backfill changes

    def run(self) -> None:
        """Runs each new activation in turn, or else the latest again."""
        activations = self._plane.ran(self._task)
        for activation in activations[self._seen :] or activations[-1:]:
            self.error = None
            if activation.state != "running":
                continue
            try:
                self._apply(activation.build)
                self._store(activation.build)
            except ConnectorError as error:
                self.error = str(error)
        self._seen = len(activations)

    def _spec(self, build: str) -> Message:
        return self._plane.built_spec(build, "materialization", self._task)

    def _apply(self, build: str) -> None:
        if build == self._applied:
            return
        request: Fields = {1: with_bare_config(self._spec(build), 3), 2: build}
        if self._applied:
            request |= {4: self._spec(self._applied).data, 5: self._applied}
        self._program.call(APPLY, request)
        self._applied = build

    def _unread(self, spec: Message) -> Iterator[tuple[str, Fields]]:
        """A Store request for each document that is new to a binding, with its state key."""
        bindings = zip(spec.many(4), built_bindings("materialization", spec), strict=True)
        for index, (message, binding) in enumerate(bindings):
            selection, state_key = message.one(4), message.text(13)
            documents = self.journals[binding.generation][self._offsets[state_key] :]
            if not _can_read(binding, documents):
                continue
            for document in documents:
                key, values = (
                    b"".join(_packed(_value(document, binding, field)) for field in fields)
                    for fields in (selection.texts(1), selection.texts(2))
                )
                yield state_key, {STORE: {1: index, 3: key, 5: values, 6: json.dumps(document)}}

    def _store(self, build: str) -> None:
        """One transaction. Every key is new, so it loads nothing."""
        spec = self._spec(build)
        unread = list(self._unread(spec))
        if not unread:
            return
        with self._program.started() as connector:
            connector.ask({OPEN: {1: with_bare_config(spec, 3), 2: build, 3: WHOLE_RANGE, 4: "{}"}})
            connector.ask({ACKNOWLEDGE: {}})
            connector.ask({FLUSH: {}})
            connector.ask(*(store for _, store in unread), {START_COMMIT: {1: {}}})
            connector.ask({ACKNOWLEDGE: {}})
        for state_key, _ in unread:
            self._offsets[state_key] += 1
