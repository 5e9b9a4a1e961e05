"""A mock data plane: one gRPC server on loopback, which records what the agent asks of it."""

import contextlib
import re
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import grpc

from rig.plane.gazette import Conflict, Store
from rig.plane.messages import Binding, built_bindings, proposed_bindings, stored_spec
from rig.plane.program import Program, with_bare_config
from rig.plane.sources import SOURCES, ConnectorError, Source, Table
from rig.plane.warehouse import Warehouse
from rig.plane.wire import Fields, Message, encode

Method = Callable[[Iterator[Message]], Iterator[Fields]]

# Any connector's Spec response: the protocol, two schemas that admit any config, and its docs.
SPEC: Fields = {1: 3032023, 2: '{"type":"object"}', 3: '{"type":"object"}', 4: "about:blank"}


@dataclass
class Call:
    """A request to a connector."""

    name: str  # validate or discover
    task: str
    config: dict[str, Any]
    bindings: list[Binding]


@dataclass
class Activation:
    """A change to a task's shard, with the bindings of the build that it now runs."""

    task: str
    build: str
    state: str  # running, disabled or deleted
    bindings: list[Binding]


class DataPlane:
    def __init__(self, builds: Path) -> None:
        self.tables: dict[str, Table] = {}  # what the database and batch sources discover
        self.sources = dict(SOURCES)  # by image
        self.warehouse = Warehouse()
        self.program: Program | None = None  # a real connector, in place of the warehouse
        self._journals, self._shards = Store(shards=False), Store(shards=True)
        self.calls: list[Call] = []
        self.activations: list[Activation] = []
        self.hooks: list[Callable[[Call], None]] = []  # may block, or raise ConnectorError
        self.faults: list[str] = []  # bugs of the mock, each of which fails the case
        self._builds = builds
        methods: dict[str, dict[str, Method]] = {
            "runtime.ConnectorProxy": {"ProxyConnectors": self._proxy},
            "capture.Connector": {"Capture": _each(self._capture)},
            "derive.Connector": {"Derive": _each(self._derive)},
            "materialize.Connector": {"Materialize": _each(self._materialize)},
            "protocol.Journal": {
                "List": _each(self._journals.listing),
                "Apply": _each(self._apply_journals),
            },
            "consumer.Shard": {
                "List": _each(self._shards.listing),
                "Apply": _each(self._apply_shards),
                "Unassign": _each(lambda _: {}),
            },
        }
        self._server = grpc.server(
            ThreadPoolExecutor(512),
            [
                grpc.method_handlers_generic_handler(
                    service, {name: self._handler(method) for name, method in named.items()}
                )
                for service, named in methods.items()
            ],
            options=[("grpc.so_reuseport", 0), ("grpc.max_receive_message_length", -1)],
        )
        self.address = f"http://127.0.0.1:{self._server.add_insecure_port('127.0.0.1:0')}"
        self._server.start()

    def close(self) -> None:
        self._server.stop(None).wait()

    # What a case asks.

    def ran(self, task: str) -> list[Activation]:
        """Every activation of the task, oldest first."""
        return [activation for activation in self.activations if activation.task == task]

    def running(self, task: str) -> list[Binding]:
        """The bindings that the task runs now."""
        ran = self.ran(task)
        return ran[-1].bindings if ran else []

    def ever_selected(self, task: str) -> set[str]:
        """The fields of every selection that was ever activated."""
        return {name for a in self.ran(task) for binding in a.bindings for name in binding.fields}

    def built_spec(self, build: str, kind: str, task: str) -> Message:
        return stored_spec(self._builds / build, kind, task)

    def fail(self, message: str, when: Callable[[Call], object]) -> None:
        """Connectors answer such calls with an error, until mend()."""

        def hook(call: Call) -> None:
            if when(call):
                raise ConnectorError(message)

        self.hooks.append(hook)

    def mend(self) -> None:
        self.hooks.clear()

    @contextlib.contextmanager
    def stall(
        self, task: str, name: str = "validate", when: Callable[[Call], bool] = lambda _: True
    ) -> Iterator[threading.Event]:
        """Holds the task's next such call until the block ends. The event says that it came."""
        reached, released, first = threading.Event(), threading.Event(), threading.Lock()

        def hook(call: Call) -> None:
            if (
                (call.task, call.name) == (task, name)
                and when(call)
                and first.acquire(blocking=False)
            ):
                reached.set()
                released.wait()

        self.hooks.append(hook)
        try:
            yield reached
        finally:
            self.hooks.remove(hook)
            released.set()

    # What the agent asks.

    def _handler(self, method: Method) -> "grpc.RpcMethodHandler[Message, Fields]":
        def serve(requests: Iterator[Message], context: grpc.ServicerContext) -> Iterator[Fields]:
            try:
                yield from method(requests)
            except grpc.RpcError:
                pass  # the agent hung up, as it does when a build fails
            except (ConnectorError, Conflict) as error:
                context.abort(grpc.StatusCode.UNKNOWN, str(error))
            except Exception:
                self.faults.append(traceback.format_exc())
                context.abort(grpc.StatusCode.INTERNAL, "the mock data plane has a bug")

        return grpc.stream_stream_rpc_method_handler(serve, Message, encode)

    def _proxy(self, requests: Iterator[Message]) -> Iterator[Fields]:
        yield {1: self.address, 2: "proxy"}
        list(requests)  # the agent closes its side when it is done with the connector

    def _called(self, call: Call) -> None:
        self.calls.append(call)
        for hook in list(self.hooks):
            hook(call)

    def _source(self, endpoint: dict[str, Any]) -> Source:
        image = re.sub(r"(:[^/@]*)?(@.*)?$", "", endpoint["image"], count=1)
        return self.sources[image](self.tables)

    def _capture(self, request: Message) -> Fields:
        """Answers Spec (1), Discover (2) or Validate (3), under the same number."""
        if request.has(1):
            return {1: {**SPEC, 6: list(self._source(request.one(1).json(2)).pointers)}}
        if request.has(2):
            endpoint = request.one(2).json(2)
            self._called(Call("discover", request.one(2).text(3), endpoint["config"], []))
            return {2: {1: self._source(endpoint).discover(endpoint["config"])}}
        validate = request.one(3)
        endpoint, bindings = validate.json(3), proposed_bindings("capture", validate)
        self._called(Call("validate", validate.text(1), endpoint["config"], bindings))
        for binding in bindings:
            binding.path = self._source(endpoint).path(binding.resource)
        return {3: {1: [{1: list(binding.path)} for binding in bindings]}}

    def _derive(self, request: Message) -> Fields:
        """Answers Spec (1) or Validate (2)."""
        if request.has(1):
            return {1: SPEC}
        validate = request.one(2)
        self._called(Call("validate", validate.one(3).text(1), validate.json(2), []))
        return {2: {1: [{} for _ in validate.many(4)]}}

    def _materialize(self, request: Message) -> Fields:
        """Answers Spec (1) or Validate (2)."""
        if request.has(1):
            return {1: SPEC}
        validate = request.one(2)
        task, bindings = validate.text(1), proposed_bindings("materialization", validate)
        config = validate.json(3)["config"]
        self._called(Call("validate", task, config, bindings))
        if self.program:
            return {2: self.program.call(2, with_bare_config(validate, 3)).data}
        last_build = validate.one(5)
        last = {
            binding.path: binding
            for inactive in (True, False)
            for binding in built_bindings("materialization", last_build, inactive)
        }
        for binding in bindings:
            binding.path = self.warehouse.path(binding.resource)
        answers = [self.warehouse.validate(task, config, b, last.get(b.path)) for b in bindings]
        return {2: {1: answers}}

    def _apply_journals(self, request: Message) -> Fields:
        self._journals.apply(request)
        return {}

    def _apply_shards(self, request: Message) -> Fields:
        for spec, deleted in self._shards.apply(request):
            labels = dict(self._shards.labels(spec))
            task, kind, build = (
                labels[f"estuary.dev/{name}"] for name in ("task-name", "task-type", "build")
            )
            disabled = spec.number(8)
            state = "deleted" if deleted else "disabled" if disabled else "running"
            bindings = []
            if state == "running" and kind != "derivation":
                bindings = built_bindings(kind, self.built_spec(build, kind, task))
            self.activations.append(Activation(task, build, state, bindings))
            if kind == "materialization" and not self.program:
                for binding in bindings:
                    self.warehouse.apply(task, binding)
        return {}


def _each(answer: Callable[[Message], Fields]) -> Method:
    """One response for each request. On the wire a unary call is a stream of one."""
    return lambda requests: map(answer, requests)
