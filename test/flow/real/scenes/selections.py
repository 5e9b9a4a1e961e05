"""What a build selects, in one shape whether it was committed or activated."""

import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Self

from rig import specs
from rig.plane.messages import Binding
from rig.specs import Json
from rig.world import World


@dataclass
class Selection:
    build: str  # names the build in a message
    collection: str
    projections: Collection[str]  # but for those that cannot exist
    fields: list[str]
    configs: Json

    @classmethod
    def of_running(cls, build: str, binding: Binding) -> Self:
        configs = {field: json.loads(text) for field, text in binding.config.items()}
        projections = [field for field, known in binding.projections.items() if known.types]
        return cls(build, binding.collection, projections, binding.fields, configs)

    @classmethod
    def of_built(cls, build: str, binding: Json) -> Self:
        collection = binding["collection"]
        projections = [p["field"] for p in collection["projections"] if p["inference"].get("types")]
        configs = binding["fieldSelection"].get("fieldConfig", {})
        return cls(build, collection["name"], projections, specs.selected(binding), configs)

    def breaches(self, require: Mapping[str, Json], exclude: Collection[str]) -> Iterator[str]:
        """A build selects no excluded field, and each required one that it sees with its config."""
        for field in exclude:
            if field in self.fields:
                yield f"{self.build} selects the excluded {field} of {self.collection}"
        for field, config in require.items():
            if field not in self.projections:
                continue
            if field not in self.fields:
                yield f"{self.build} sees {field} of {self.collection}, and does not select it"
            elif (found := self.configs.get(field, {})) != config:
                yield f"{self.build} has {field} of {self.collection} with {found}, not {config}"


def activated(world: World, task: str) -> list[Selection]:
    return [
        Selection.of_running(f"activated build {activation.build} of {task}", binding)
        for activation in world.plane.ran(task)
        for binding in activation.bindings
    ]


def committed(world: World, task: str) -> Iterator[tuple[Selection, Json]]:
    """Each with the endpoint config that it was built from."""
    for commit in world.commits(task):
        for binding in (commit.built or {}).get("bindings", []):
            build = f"committed build {commit.build} of {task}"
            yield Selection.of_built(build, binding), commit.built["config"]["config"]
