"""Declares cases, finds them in their files, and chooses among them by name."""

import importlib.util
from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from rig.destination import Destination
from rig.errors import SetupError
from rig.world import World

CASES = Path(__file__).parent.parent / "cases"
FIRST = "faults"
SLOW = ("commits", "load", "chaos")  # subjects that run only when they are named


@dataclass(frozen=True)
class Case:
    subject: str
    title: str
    body: Callable[..., None]
    stock: bool = False  # the host starts out without the extension
    needs_connector: bool = False  # and its body takes a Destination too
    needs_twin: bool = False  # or a second World

    @property
    def name(self) -> str:
        return f"{self.subject}.{self.title}"

    def matches(self, pattern: str) -> bool:
        return any(fnmatchcase(name, pattern) for name in (self.subject, self.title, self.name))


def case(body: Callable[[World], None]) -> Case:
    """Declares a case whose host has the extension."""
    return Case(body.__module__, body.__name__, body)


def stock_case(body: Callable[[World], None]) -> Case:
    """Declares a case whose host is stock until the case calls World.install()."""
    return Case(body.__module__, body.__name__, body, stock=True)


def connector_case(body: Callable[[World, Destination], None]) -> Case:
    """Declares a case with the real connector. It is skipped if the run has none."""
    return Case(body.__module__, body.__name__, body, needs_connector=True)


def twin_case(body: Callable[[World, World], None]) -> Case:
    """Declares a case with a second host, which starts out stock and has an agent of its own."""
    return Case(body.__module__, body.__name__, body, needs_twin=True)


def _load(file: Path) -> list[Case]:
    """A file's cases: its globals that are a case or a list of them. Its name is their subject."""
    spec = importlib.util.spec_from_file_location(file.stem, file)
    if not (file.is_file() and spec and spec.loader):
        raise SetupError(f"there is no file {file}")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return [
        found
        for value in vars(module).values()
        for found in (value if isinstance(value, list) else [value])
        if isinstance(found, Case)
    ]


def choose(arguments: list[str]) -> list[Case]:
    """The cases that the patterns match, from the files among the arguments or else from CASES."""
    files = [Path(argument) for argument in arguments if argument.endswith(".py")]
    patterns = [argument for argument in arguments if not argument.endswith(".py")]
    ours = sorted(CASES.glob("*.py"), key=lambda file: (file.stem != FIRST, file))
    cases = [found for file in files or ours for found in _load(file)]
    for pattern in patterns:
        if not any(found.matches(pattern) for found in cases):
            raise SetupError(f'no subject or case is named "{pattern}"')
    if patterns:
        return [found for found in cases if any(map(found.matches, patterns))]
    return [found for found in cases if files or found.subject not in SLOW]
