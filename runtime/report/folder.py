"""Writing derived files into a results folder that may hold other people's files too."""

import hashlib
import os
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

from ..results.store import write_atomically

INDEX, GLOSSARY, MARKDOWN, CSV, PLOTLY = "index.html", "glossary.html", "report.md", "results.csv", "plotly.min.js"
SPEC_PAGE, SPEC_JSON = "results.html", "results.json"
# A line for each file ever written: its digest, and a stamp of what it was made from.
# It is only appended to, so renders at the same time cannot lose each other's lines.
LEDGER = ".rendered"

_RENAMED = "renamed"
_TAKEN_AT_THE_TOP = frozenset({"runs", _RENAMED, INDEX, GLOSSARY, MARKDOWN, CSV, PLOTLY, LEDGER})
_NO_FOLDER_NAMES = frozenset({"", ".", "..", SPEC_PAGE, SPEC_JSON})
_LONGEST_NAME, _LONGEST_ID = 255, 1000


@cache
def spec_folder(spec: str) -> str:
    """A spec's id, unless that would leave the results folder or clash with one of specc's own names."""
    parts = spec.lower().split("/")
    if (
        spec.isprintable()
        and "\\" not in spec
        and parts[0] not in _TAKEN_AT_THE_TOP
        and _NO_FOLDER_NAMES.isdisjoint(parts)
        and max(len(part.encode()) for part in parts) <= _LONGEST_NAME
        and len(spec.encode()) <= _LONGEST_ID
    ):
        return spec
    hint = re.sub(r"[^A-Za-z0-9_]+", "-", spec)[-60:].strip("-")
    return f"{_RENAMED}/{hint}-{hashlib.sha256(spec.encode(errors='surrogatepass')).hexdigest()[:8]}"


class DerivedFiles:
    """Replaces a file only if it still holds what specc wrote, and deletes none."""

    def __init__(self, folder: Path) -> None:
        # Each file that was not written, with the reason.
        self.refused: dict[Path, str] = {}
        self._folder = folder
        self._inside = os.path.join(os.path.realpath(folder), "")  # noqa: PTH118
        self._ledger = folder / LEDGER
        self._ledger_read = 0
        self._digests: set[str] = set()
        self._lines: set[str] = set()
        self._catch_up()

    def is_made_from(self, name: str, stamp: str) -> bool:
        with suppress(OSError):
            return f"{_digest(name, (self._folder / name).read_bytes())} {stamp}" in self._lines
        return False

    def write(self, name: str, text: str, stamp: str = "-") -> None:
        path = self._folder / name
        try:
            if reason := self._write(path, name, text, stamp):
                self.refused[path] = reason
        except OSError as error:
            self.refused[path] = error.strerror or str(error)

    def _write(self, path: Path, name: str, text: str, stamp: str) -> str | None:
        if not os.path.realpath(path).startswith(self._inside):
            return "a link leads from there out of the results folder"
        content = text.encode(errors="replace")
        old = path.read_bytes() if os.path.lexists(path) else None
        if old not in (None, content) and (path.is_symlink() or not self._wrote(name, old or b"")):
            return "specc did not write it, or it was edited since; move it away to have it rendered"
        # The ledger comes first, so that a kill between the two leaves no file that specc disowns.
        self._record(f"{_digest(name, content)} {stamp}")
        if old != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, text)
        return None

    def _wrote(self, name: str, content: bytes) -> bool:
        self._catch_up()
        return _digest(name, content) in self._digests

    def _catch_up(self) -> None:
        with suppress(OSError), self._ledger.open("rb") as ledger:
            ledger.seek(self._ledger_read)
            added = ledger.read()
            self._ledger_read += added.rfind(b"\n") + 1
            lines = added.decode(errors="replace").splitlines()
            self._lines.update(lines)
            self._digests.update(line.partition(" ")[0] for line in lines)

    def _record(self, line: str) -> None:
        if line in self._lines:
            return
        if self._ledger.is_symlink():
            raise OSError(f"{self._ledger} is a link")
        with self._ledger.open("ab", buffering=0) as ledger:
            # The first newline ends a line that a full disk cut short.
            ledger.write(f"\n{line}\n".encode())
        self._lines.add(line)


def _digest(name: str, content: bytes) -> str:
    digest = hashlib.sha256(f"{name}\0".encode())
    digest.update(content)
    return digest.hexdigest()[:32]
