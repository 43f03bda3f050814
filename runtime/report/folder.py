"""Writing derived files into a results folder that may hold other people's files too."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..results.store import write_atomically

INDEX, GLOSSARY, MARKDOWN, CSV, PLOTLY = "index.html", "glossary.html", "report.md", "results.csv", "plotly.min.js"
SPEC_PAGE, SPEC_JSON = "results.html", "results.json"
# A line for each file ever written: its digest, and a stamp of what it was made from.
# It is only appended to, so renders at the same time cannot lose each other's lines.
LEDGER = ".rendered"

_RENAMED = "renamed"
_TAKEN_AT_THE_TOP = frozenset({"runs", _RENAMED, INDEX, GLOSSARY, MARKDOWN, CSV, PLOTLY, LEDGER})
_NO_FOLDER_NAMES = frozenset({"", ".", "..", SPEC_PAGE, SPEC_JSON})
_REFUSED_BY_WINDOWS = re.compile(r'.*[<>:"|?*].*|.*[. ]|(con|prn|aux|nul|com\d|lpt\d) *(\..*)?')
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
        and not (os.name == "nt" and any(map(_REFUSED_BY_WINDOWS.fullmatch, parts)))
        and max(len(part.encode()) for part in parts) <= _LONGEST_NAME
        and len(spec.encode()) <= _LONGEST_ID
    ):
        return spec
    hint = re.sub(r"[^A-Za-z0-9_]+", "-", spec)[-60:].strip("-")
    return f"{_RENAMED}/{hint}-{hashlib.sha256(spec.encode(errors='surrogatepass')).hexdigest()[:8]}"


class Derived(NamedTuple):
    name: str
    text: str
    # Of what it was made from.
    stamp: str = "-"


class DerivedFiles:
    """Replaces a file only if it still holds what specc wrote, and deletes none."""

    def __init__(self, folder: Path) -> None:
        # Each file that was not written, with the reason.
        self.refused: dict[Path, str] = {}
        self.folder = folder
        self._real_paths = {"": _as_folder(os.path.realpath(folder))}
        self._ledger = folder / LEDGER
        self._ledger_read = 0
        self._digests: set[str] = set()
        self._lines: set[str] = set()
        self._catch_up()

    def is_made_from(self, name: str, stamp: str) -> bool:
        with suppress(OSError):
            return f"{_digest(name, (self.folder / name).read_bytes())} {stamp}" in self._lines
        return False

    def write(self, *files: Derived) -> None:
        lines, changed = [], []
        for file in files:
            path, content = self.folder / file.name, file.text.encode(errors="replace")
            with self._refusing(path):
                if self._old_content(path, file.name, content) != content:
                    changed.append((path, file.text))
                lines.append(f"{_digest(file.name, content)} {file.stamp}")
        # The ledger comes first, so that a kill between the two leaves no file that specc disowns.
        with self._refusing(*(path for path, _ in changed)):
            self._record(lines)
            for path, text in changed:
                with self._refusing(path):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    write_atomically(path, text)

    @contextmanager
    def _refusing(self, *paths: Path) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.refused |= dict.fromkeys(paths, error.strerror or str(error))

    def _old_content(self, path: Path, name: str, new: bytes) -> bytes | None:
        """Raises OSError if the file is not specc's to write."""
        if not self._real(name).startswith(self._real("")):
            raise OSError("a link leads from there out of the results folder")
        old = path.read_bytes() if os.path.lexists(path) else None
        if old not in (None, new) and (path.is_symlink() or not self._wrote(name, old or b"")):
            raise OSError("specc did not write it, or it was edited since; move it away to have it rendered")
        return old

    def _real(self, name: str) -> str:
        """With links resolved, and a separator at the end. Thousands of pages share their upper folders."""
        if name not in self._real_paths:
            parent, _, last = name.rpartition("/")
            path = self._real(parent) + last
            self._real_paths[name] = _as_folder(os.path.realpath(path) if os.path.lexists(path) else path)
        return self._real_paths[name]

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

    def _record(self, lines: list[str]) -> None:
        if not (new := [line for line in lines if line not in self._lines]):
            return
        if self._ledger.is_symlink():
            raise OSError(f"{self._ledger} is a link")
        with self._ledger.open("ab") as ledger:
            # The first newline ends a line that a full disk cut short.
            ledger.write("\n".join(["", *new, ""]).encode())
        self._lines.update(new)


def _as_folder(path: str) -> str:
    return path.rstrip(os.sep) + os.sep


def _digest(name: str, content: bytes) -> str:
    digest = hashlib.sha256(f"{name}\0".encode())
    digest.update(content)
    return digest.hexdigest()[:32]
