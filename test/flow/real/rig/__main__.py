"""Runs cases under Flow's real agent."""

import argparse
import signal
import sys
import time
import traceback
from pathlib import Path

from rig import suite
from rig.errors import Failure, SetupError
from rig.host import Host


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


def run(host: Host, case: suite.Case, logs: Path | None) -> list[str]:
    """The reasons why the case does not hold."""
    reasons = []
    with host.world() as world:
        try:
            if not case.stock:
                world.install()
            case.body(world)
        except SetupError:
            raise
        except Exception as error:
            reasons.append(describe(error, case))
        reasons += [f"the agent panicked: {line}" for line in world.agent.panics()]
        reasons += [f"the mock has a bug: {fault}" for fault in world.plane.faults]
        if logs:
            logs.mkdir(parents=True, exist_ok=True)
            (logs / f"{case.name}.agent.log").write_text(world.agent.log.read())
            (logs / f"{case.name}.server.log").write_text(world.server_log.read())
    return reasons + [f"the server crashed: {line}" for line in host.recover()]


def main() -> int:
    options = parse_arguments()
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: sys.exit(128 + number))  # so the agent is stopped

    cases = suite.choose(options.names)
    host = Host(options.source, options.agent.resolve(), options.stock)
    host.prepare()
    failed = 0
    for case in cases:
        start = time.monotonic()
        reasons = run(host, case, options.logs)
        failed += bool(reasons)
        print(f"{'FAILED' if reasons else 'ok':8}{case.name} ({time.monotonic() - start:.1f} s)")
        for line in "\n".join(reasons).splitlines():
            print(f"{'':8}{line[:1000]}")
    print(f"{len(cases) - failed} passed, {failed} failed")
    return 1 if failed or not cases else 0


try:
    sys.exit(main())
except SetupError as problem:
    sys.exit(f"run: {problem}")
