"""Runs cases under Flow's real agent."""

import argparse
import contextlib
import signal
import sys
import time
import traceback
from collections import Counter
from pathlib import Path

from rig import suite
from rig.destination import Destinations
from rig.errors import Failure, SetupError
from rig.host import Host
from rig.world import World


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="run", description=__doc__)
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME | FILE.py",
        help="a subject, a case or a glob of them; or a file to take the cases from",
    )
    parser.add_argument("--source", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--agent", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--connectors", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--stock", action="store_true", help="never install the extension")
    parser.add_argument(
        "--logs", type=Path, metavar="DIR", help="keep each case's agent and server logs there"
    )
    return parser.parse_intermixed_args()


def describe(error: Exception, case: suite.Case) -> str:
    """A failed check gives its message and the line of the case. Anything else is a surprise."""
    if not isinstance(error, Failure):
        return "".join(traceback.format_exception(error))
    frames = traceback.extract_tb(error.__traceback__)
    places = [f"{Path(f.filename).name}:{f.lineno}: " for f in frames if f.name == case.title]
    return "".join([*places, str(error)])


def play(case: suite.Case, worlds: list[World], destinations: Destinations | None) -> None:
    world = worlds[0]
    if not case.stock:
        world.install()
    if case.needs_connector and destinations:
        with destinations.open() as destination:
            world.plane.program = destination.program
            case.body(world, destination)
    else:
        case.body(*worlds)


def run(
    host: Host, destinations: Destinations | None, case: suite.Case, logs: Path | None
) -> list[str]:
    """The reasons why the case does not hold."""
    reasons = []
    with contextlib.ExitStack() as stack:
        worlds = [stack.enter_context(host.world())]
        if case.needs_twin:
            worlds.append(stack.enter_context(host.world()))
        try:
            play(case, worlds, destinations)
        except SetupError:
            raise
        except Exception as error:
            reasons.append(describe(error, case))
        for world in worlds:
            reasons += [f"the agent panicked: {line}" for line in world.agent.panics()]
            reasons += [f"the mock has a bug: {fault}" for fault in world.plane.faults]
        if logs:
            logs.mkdir(parents=True, exist_ok=True)
            (logs / f"{case.name}.agent.log").write_text(worlds[0].agent.log.read())
            (logs / f"{case.name}.server.log").write_text(worlds[0].server_log.read())
    return reasons + [f"the server crashed: {line}" for line in host.recover()]


def report(
    host: Host, destinations: Destinations | None, case: suite.Case, logs: Path | None
) -> str:
    """Runs a case if it can, and prints its outcome, which it also returns."""
    if case.needs_connector and not destinations:
        print(f"skipped {case.name} (no FLOW_CONNECTORS)")
        return "skipped"
    start = time.monotonic()
    reasons = run(host, destinations, case, logs)
    print(f"{'FAILED' if reasons else 'ok':8}{case.name} ({time.monotonic() - start:.1f} s)")
    for line in "\n".join(reasons).splitlines():
        print(f"{'':8}{line[:1000]}")
    return "failed" if reasons else "passed"


def main() -> int:
    options = parse_arguments()
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: sys.exit(128 + number))  # so the agent is stopped

    cases = suite.choose(options.names)
    host = Host(options.source, options.agent.resolve(), options.stock)
    host.prepare()
    with contextlib.ExitStack() as stack:
        destinations = None
        if options.connectors:
            destinations = Destinations(options.connectors.resolve())
            stack.callback(destinations.close)
        counts = Counter(report(host, destinations, case, options.logs) for case in cases)
    print(f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")
    return 1 if counts["failed"] or not cases else 0


try:
    sys.exit(main())
except SetupError as problem:
    sys.exit(f"run: {problem}")
