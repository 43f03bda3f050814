"""From the arguments of `specc compare` to the sets of results that stand side by side."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from ...errors import BadCall
from ..model import Result
from ..store import Stored, newest, read_results, read_run


@dataclass(frozen=True)
class Side:
    name: str
    # The newest of each key.
    results: list[Result]
    unreadable: dict[Path, str]

    def overtaken(self, result: Result) -> str | None:
        """Why a result that is the newest of its key no longer speaks for its spec, if it does not."""
        last = self._latest[result.spec, result.settings, result.framework]
        if not last.case and last.status not in ("ok", "skipped") and last.run != result.run:
            return "a later run failed before it got there: " + (last.message or "").partition("\n")[0]
        digest, newest_digest = (
            each.provenance.digest for each in (result, self._latest[result.spec, result.settings.label])
        )
        return "was not measured since the spec or its files changed" if digest != newest_digest else None

    @cached_property
    def _latest(self) -> dict[Hashable, Result]:
        latest: dict[Hashable, Result] = {}
        for each in sorted(self.results, key=lambda result: result.created):
            latest[each.spec, each.settings, each.framework] = latest[each.spec, each.settings.label] = each
        return latest


def read_sides(
    paths: Sequence[Path],
    frameworks: Sequence[str] = (),
    labels: Sequence[str] = (),
    loaded: Mapping[int, Stored] | None = None,
) -> list[Side]:
    """The first is the baseline. Each list has one item for every side, or one for them all.

    `loaded` has, by their place among the paths, results that were read before: the folder may hold newer ones.
    """
    read_once = cache(read_folder)

    def read(place: int) -> Stored:
        return (loaded or {}).get(place) or read_once(paths[place])

    if len(paths) == 1 and len(frameworks) < 2 and not labels:
        labels = _interleaved_labels(read(0).results)
    count = max(len(paths), len(frameworks), len(labels))
    if count < 2 or not paths:
        raise BadCall("a comparison takes two runs or folders, or one with --framework A,B or --label A --label B")
    for what, given in (("runs or folders", paths), ("frameworks", frameworks), ("labels", labels)):
        if 1 < len(given) < count:
            raise BadCall(f"there are {count} sides but {len(given)} {what}: give one for each, or one for all")

    sides = []
    for index in range(count):
        path = paths[index % len(paths)]
        stored, names = read(index % len(paths)), [str(path)] * (len(paths) > 1)
        results = newest(stored.results)
        for what, wanted, spellings in (("framework", frameworks, _framework_names), ("label", labels, _label_names)):
            if wanted:
                name = wanted[index % len(wanted)]
                results = _selected(results, name, spellings, f"{path} has no results with the {what}")
                names += [name] * (len(wanted) > 1)
        sides.append(Side(" ".join(names), results, stored.unreadable))
    return sides


def read_folder(path: Path) -> Stored:
    """A results folder, or one run of it."""
    if not path.is_dir():
        raise BadCall(f"{path} is no folder: give a results folder, or a run such as out/runs/20270102T120000-4f2a")
    stored = read_results(path) if (path / "runs").is_dir() else read_run(path)
    if not stored.results:
        reasons = "".join(f" ({file.name}: {reason})" for file, reason in list(stored.unreadable.items())[:1])
        raise BadCall(f"{path} holds no results{reasons}")
    return stored


def _interleaved_labels(results: Sequence[Result]) -> list[str]:
    """Those of the newest run that had several interpreters or libraries, in the order they were given."""
    interleaved = [result for result in results if result.provenance.side is not None]
    own = [result for result in interleaved if result.run == interleaved[-1].run]
    own.sort(key=lambda result: result.provenance.side or 0)
    return list(dict.fromkeys(result.settings.label or "" for result in own))


def _framework_names(result: Result) -> list[str]:
    return [result.framework, f"{result.framework}:{result.settings.mode}"]


def _label_names(result: Result) -> list[str]:
    return [result.settings.label or ""]


def _selected(
    results: Sequence[Result], name: str, spellings: Callable[[Result], list[str]], complaint: str
) -> list[Result]:
    if chosen := [result for result in results if name in spellings(result)]:
        return chosen
    known = ", ".join(map(repr, sorted({spellings(result)[0] for result in results})))
    raise BadCall(f"{complaint} {name!r}: choose from {known}")
