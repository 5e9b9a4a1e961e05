"""What every case starts from: the connectors, and the collections that activation needs."""

import json
from collections.abc import Sequence

from rig import specs
from rig.checks import quiet, succeeds
from rig.plane import warehouse
from rig.plane.sources import S3, SOURCES
from rig.user import User
from rig.world import SYSTEM_USER, World


def provision(world: World) -> None:
    for image, source in SOURCES.items():
        add_connector(world, image, "capture", source.pointers)
    add_connector(world, warehouse.IMAGE, "materialization", warehouse.POINTERS)
    _publish_ops_collections(world)


def add_connector(world: World, image: str, protocol: str, pointers: Sequence[str]) -> None:
    """Registers an image as if the agent had pulled it and asked for its spec."""
    name, colon, tag = (image + specs.TAG).partition(":")  # Flow cuts there, even at a port
    annotations = zip(reversed(pointers), ("x-collection-name", "x-schema-name"), strict=False)
    resource = {
        "type": "object",
        "properties": {
            pointer[1:]: {"type": "string", annotation: True} for pointer, annotation in annotations
        },
    }
    world.sql(
        """with connector as (
               insert into connectors (
                   image_name, external_url, title, short_description, logo_url, recommended)
               select %s, '', text, text, text, false from cast('{"en-US": ""}' as jsonb) text
               returning id)
           insert into connector_tags (
               connector_id, image_tag, protocol, job_status, documentation_url,
               endpoint_spec_schema, resource_spec_schema, resource_path_pointers)
           select id, %s, %s, '{"type": "success"}', '', '{}', %s, %s::text[] from connector""",
        name,
        colon + tag,
        protocol,
        json.dumps(resource),
        list(pointers),
    )


def _publish_ops_collections(world: World) -> None:
    world.map_storage("ops/")
    world.grant("ops/", "ops/", "write")
    names, fields = ["ops/logs", "ops/stats"], ["kind", "name"]
    collection = {
        "schema": {
            "type": "object",
            "required": fields,
            "properties": {field: {"type": "string"} for field in fields},
        },
        "key": ["/name"],
        "projections": {field: {"location": f"/{field}", "partition": True} for field in fields},
    }

    # The agent prunes a new collection that nothing binds, so a capture is there for a moment.
    writer = specs.capture(S3, {}, *(specs.writes(name, name) for name in names))
    system = User(world, SYSTEM_USER)
    succeeds(
        system.publish({"ops/writer": writer, **dict.fromkeys(names, collection)}),
        "the ops collections",
    )
    quiet(world)
    succeeds(system.publish({"ops/writer": None}), "deleting their writer")
    quiet(world)
