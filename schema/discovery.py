"""Finds the specs under paths, and gives each its id."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from .benchmark import BENCH_FILES
from .errors import Fault, Position, SpecError
from .recognition import may_be_spec
from .wording import choices_help, nearest

_BUILTIN = "builtin:"
_EXTERNAL = "external/"
_SUFFIXES = (".yaml", ".yml")
_ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta")


@dataclass(frozen=True)
class SpecFile:
    path: Path
    # A relative POSIX path with no `..`, which is safe to use below the results folder.
    id: str

    @property
    def place(self) -> str | None:
        """Its file, or the folder of a bench.yaml, from the root. None if it is outside."""
        if self.id.startswith(_EXTERNAL):
            return None
        return self.id if self.path.name in BENCH_FILES else str(Path(self.id).with_name(self.path.name).as_posix())


def find_specs(
    paths: Sequence[str], *, root: Path | None = None, exclude: Sequence[Path] = (), substrings: bool = False
) -> list[SpecFile]:
    """The specs in files, folders and `builtin:` suites, or else in the root, each once and sorted by id.

    A file that is named is always taken for a spec. With `substrings`, an argument that is no path selects the
    specs under the root whose id holds it. Raises SpecError.
    """
    root = root or _default_root()
    paths = paths or [_from_here(root)]
    excluded = {_real(folder) for folder in exclude}
    faults: list[Fault] = []
    found: dict[Path, SpecFile] = {}
    for typed in paths:
        try:
            is_builtin = typed.startswith(_BUILTIN)
            for spec in _builtin_specs(typed) if is_builtin else _specs(typed, root, excluded, substrings):
                found.setdefault(_real(spec.path), spec)
        except SpecError as error:
            faults += error.faults
        except OSError as error:
            faults.append(Fault(Position(str(error.filename or typed)), f"cannot be read: {error.strerror}"))
    by_id: dict[str, SpecFile] = {}
    for spec in found.values():
        if (first := by_id.setdefault(spec.id, spec)) is not spec:
            message = f"has the same id as {first.path}: {spec.id}"
            faults.append(Fault(Position(str(spec.path)), message, "rename one of them"))
    if not found and not faults:
        help = "a spec is a .yaml file with a `kind`; builtin:linalg is a suite to start with"
        faults += [Fault(Position(typed), "holds no spec", help) for typed in paths]
    if faults:
        raise SpecError(faults)
    return [by_id[id] for id in sorted(by_id)]


def _default_root() -> Path:
    here = Path.cwd()
    return next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)


def _from_here(folder: Path) -> str:
    # No relative path leads to another drive of Windows.
    return os.path.relpath(folder) if folder.absolute().anchor == Path.cwd().anchor else str(folder)


def _specs(typed: str, root: Path, excluded: set[Path], substrings: bool) -> list[SpecFile]:
    path = Path(typed)
    if not typed or not path.exists():
        under_root = _specs(_from_here(root), root, excluded, False) if substrings and typed else []
        if selected := [spec for spec in under_root if typed in spec.id]:
            return selected
        neighbours = [entry.name for entry in path.parent.iterdir()] if path.parent.is_dir() else []
        match = nearest(path.name, neighbours)
        help = f"did you mean {path.parent / match}?" if match and match != path.name else None
        message = "no such file or folder" + (f", and no spec under {root} has it in its id" if substrings else "")
        raise SpecError([Fault(Position(typed), message, help)])
    found = _walk(path, set(excluded)) if path.is_dir() else [path]
    real_root = _real(root)
    return [SpecFile(file, _id(file, root, real_root)) for file in found]


def _builtin_specs(typed: str) -> list[SpecFile]:
    shipped = Path(str(files("specc.specs")))
    specs = {_stem(file.relative_to(shipped)): file for file in _walk(shipped, set())}
    wanted = _stem(Path(typed.removeprefix(_BUILTIN)))
    chosen = [name for name in specs if Path(name).is_relative_to(wanted)]
    if not chosen:
        suite = wanted.partition("/")[0]
        names = [name for name in specs if name.startswith(f"{suite}/")]
        choices = names or sorted({name.partition("/")[0] for name in specs})
        raise SpecError([Fault(Position(typed), "no such built-in suite or spec", choices_help(wanted, choices))])
    return [SpecFile(specs[name], f"specs/{name}") for name in chosen]


def _walk(folder: Path, passed_over: set[Path]) -> Iterator[Path]:
    """Links to folders are followed; `passed_over` gains each folder, so that a cycle of them ends."""
    passed_over.add(_real(folder))
    for entry in sorted(folder.iterdir()):
        if entry.is_dir():
            if not (entry.name.startswith(".") or _real(entry) in passed_over or _is_environment(entry)):
                yield from _walk(entry, passed_over)
        elif entry.suffix.lower() in _SUFFIXES:
            # A broken link is reported when it is read, unless it is an editor's hidden lock file.
            is_broken_link = not entry.exists() and not entry.name.startswith(".")
            if is_broken_link or (entry.is_file() and may_be_spec(entry)):
                yield entry


def _is_environment(folder: Path) -> bool:
    return folder.name == "node_modules" or any((folder / marker).exists() for marker in _ENVIRONMENT_MARKERS)


def _id(file: Path, root: Path, real_root: Path) -> str:
    real = _real(file)
    for path, base in ((real, real_root), (file.absolute(), root.absolute())):
        if path.is_relative_to(base) and ".." not in (relative := path.relative_to(base)).parts:
            # A bench.yaml in the root itself would have no id at all.
            return _stem(relative) or real_root.name or relative.stem
    digest = hashlib.sha256(os.fsencode(real.parent)).hexdigest()[:8]
    return _EXTERNAL + _stem(Path(f"{real.parent.name}-{digest}", real.name))


def _stem(path: Path) -> str:
    """The path without its YAML suffix, unless that would leave a name such as `..`. A bench.yaml's folder."""
    if path.name in BENCH_FILES:
        return "/".join(path.parts[:-1])
    has_suffix = path.suffix.lower() in _SUFFIXES and path.stem.strip(".")
    return (path.with_suffix("") if has_suffix else path).as_posix()


def _real(path: Path) -> Path:
    # Path.resolve raises on a cycle of links.
    return Path(os.path.realpath(path))
