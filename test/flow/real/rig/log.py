"""The part of a log file that was written after some moment."""

from pathlib import Path
from typing import Self


class Log:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._start = path.stat().st_size

    def from_now(self) -> Self:
        return type(self)(self.path)

    def read(self) -> str:
        with self.path.open("rb") as file:
            file.seek(self._start)
            return file.read().decode(errors="replace")

    def lines_with(self, *words: str) -> list[str]:
        return [line for line in self.read().splitlines() if any(word in line for word in words)]
