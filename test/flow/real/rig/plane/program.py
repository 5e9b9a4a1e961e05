"""Runs a real materialization connector, which speaks protobuf on its standard input and output."""

import contextlib
import json
import struct
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from rig.plane.sources import ConnectorError
from rig.plane.wire import Fields, Message, encode

LENGTH = struct.Struct("<I")  # in front of each message

# All that it gets: no proxy or credentials of the caller's, and no cloud library asks who it is.
ENVIRONMENT = {"LOG_FORMAT": "json", "LOG_LEVEL": "warn", "AWS_EC2_METADATA_DISABLED": "true"}


class Conversation:
    def __init__(self, requests: IO[bytes], responses: IO[bytes], log: IO[bytes]) -> None:
        self._requests, self._responses, self._log = requests, responses, log

    def ask(self, *requests: Fields) -> Message:
        """Sends these, and returns the next response."""
        with contextlib.suppress(BrokenPipeError):  # it has failed, and its log says why
            for data in map(encode, requests):
                self._requests.write(LENGTH.pack(len(data)) + data)
            self._requests.flush()
        length = self._responses.read(LENGTH.size)
        if len(length) < LENGTH.size:
            raise ConnectorError(self._last_words())
        return Message(self._responses.read(*LENGTH.unpack(length)))

    def _last_words(self) -> str:
        self._log.seek(0)
        line = self._log.read().decode().strip().rpartition("\n")[2]
        try:
            return str(json.loads(line)["msg"])
        except (ValueError, KeyError):
            return line


class Program:
    def __init__(self, path: Path) -> None:
        self._path = path

    @contextlib.contextmanager
    def started(self) -> Iterator[Conversation]:
        with tempfile.TemporaryFile() as log:
            pipe = subprocess.PIPE
            process = subprocess.Popen(
                [self._path], env=ENVIRONMENT, stdin=pipe, stdout=pipe, stderr=log
            )
            assert process.stdin and process.stdout
            try:
                yield Conversation(process.stdin, process.stdout, log)
            finally:
                process.kill()
                process.communicate()

    def call(self, number: int, request: Fields | bytes) -> Message:
        """One request in a run of its own. The response has the same number."""
        with self.started() as conversation:
            return conversation.ask({number: request}).one(number)


def with_bare_config(message: Message, at: int) -> bytes:
    """A connector gets only the `config` of its endpoint. The last copy of a field counts."""
    return message.data + encode({at: json.dumps(message.json(at)["config"])})
