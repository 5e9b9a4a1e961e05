"""Mock capture connectors: a database, batch SQL sources, a file source and one for webhooks."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from rig.plane.wire import Fields

DATABASE = "ghcr.io/estuary/source-postgres"
BATCH = "ghcr.io/estuary/source-postgres-batch"
OLDER_BATCH = "ghcr.io/estuary/source-mysql-batch"
WEBHOOKS = "ghcr.io/estuary/source-http-ingest"
S3 = "ghcr.io/estuary/source-s3"


class ConnectorError(Exception):
    """What a connector would tell the user."""


@dataclass(frozen=True)
class Table:
    """A table of the source database. Its other columns are known only to inference."""

    columns: Mapping[str, str] = field(default_factory=lambda: {"id": "integer"})
    key: Sequence[str] = ("id",)

    def schema(self, meta: dict[str, Any]) -> dict[str, Any]:
        return _document({**self.columns, "_meta": meta}, [*self.key, "_meta"])

    def key_pointers(self) -> list[str]:
        return [f"/{column}" for column in self.key]


def _object(properties: dict[str, Any], required: list[str]) -> dict[str, Any]:
    """A property is a schema, or just the name of its type."""
    schemas = {name: {"type": p} if isinstance(p, str) else p for name, p in properties.items()}
    return {"type": "object", "required": required, "properties": schemas}


def _document(properties: dict[str, Any], required: list[str]) -> dict[str, Any]:
    return _object(properties, required) | {"x-infer-schema": True}


class Source(ABC):
    pointers: tuple[str, ...]  # to the parts of a resource that make its path

    def __init__(self, tables: dict[str, Table]) -> None:
        self.tables = tables

    @abstractmethod
    def discover(self, config: dict[str, Any], /) -> list[Fields]:
        """The bindings of a Discovered response."""

    def path(self, resource: dict[str, Any]) -> tuple[str, ...]:
        """Validates a binding's resource."""
        for pointer in self.pointers:
            if not resource.get(pointer[1:]):
                raise ConnectorError(f"the resource has no {pointer[1:]}")
        return tuple(resource[pointer[1:]] for pointer in self.pointers)

    def _found(
        self,
        name: str,
        resource: dict[str, Any],
        schema: dict[str, Any],
        key: Sequence[str],
        is_fallback_key: bool = False,
    ) -> Fields:
        return {
            1: name,
            2: json.dumps(resource, separators=(",", ":")),
            3: json.dumps(schema),
            4: list(key),
            6: list(self.path(resource)),
            7: is_fallback_key,
        }


class Database(Source):
    pointers = ("/namespace", "/stream")

    def path(self, resource: dict[str, Any]) -> tuple[str, ...]:
        if resource.get("stream") not in self.tables:
            raise ConnectorError(f"there is no table {resource.get('stream')}")
        return super().path(resource)

    def discover(self, _config: dict[str, Any], /) -> list[Fields]:
        meta = _object({"op": {"enum": ["c", "d", "u"]}}, ["op"])
        return [
            self._found(
                name,
                {"namespace": "public", "stream": name},
                table.schema(meta),
                table.key_pointers(),
            )
            for name, table in self.tables.items()
        ]


class Batch(Source):
    """Discovers the tables, but also accepts a hand-written query under any name."""

    pointers = ("/name",)

    def resource(self, table: str) -> dict[str, Any]:
        return {"name": table, "schema": "public", "table": table}

    def discover(self, _config: dict[str, Any], /) -> list[Fields]:
        meta = _object({"polled": "string", "row_id": "integer"}, ["polled", "row_id"])
        return [
            self._found(
                name,
                self.resource(name),
                table.schema(meta),
                table.key_pointers() or ["/_meta/row_id"],
                is_fallback_key=not table.key,
            )
            for name, table in self.tables.items()
        ]


class OlderBatch(Batch):
    """As the batch connectors were until 2025: each discovered table has a query, and no table."""

    def resource(self, table: str) -> dict[str, Any]:
        return {"name": table, "template": f"SELECT * FROM public.{table}"}


class Webhooks(Source):
    """Discovers a binding for each path of its config."""

    pointers = ("/path",)
    key = ("/_meta/webhookId",)
    schema = _document({"_meta": _object({"webhookId": "string"}, ["webhookId"])}, ["_meta"])

    def discover(self, config: dict[str, Any], /) -> list[Fields]:
        return [
            self._found(path[1:], {"path": path, "idFromHeader": None}, self.schema, self.key)
            for path in config["paths"]
        ]


class Files(Source):
    """Discovers one root, whatever the bucket holds."""

    pointers = ("/stream",)
    key = ("/_meta/file", "/_meta/offset")
    schema = _document(
        {"_meta": _object({"file": "string", "offset": "integer"}, ["file", "offset"])}, ["_meta"]
    )

    def discover(self, config: dict[str, Any], /) -> list[Fields]:
        root = f"{config['bucket']}/{config.get('prefix', '')}"
        return [self._found(root, {"stream": root}, self.schema, self.key)]


SOURCES: dict[str, type[Source]] = {
    DATABASE: Database,
    BATCH: Batch,
    OLDER_BATCH: OlderBatch,
    S3: Files,
    WEBHOOKS: Webhooks,
}
