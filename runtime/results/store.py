"""The results folder: one file a result under runs/<run>/, written whole and never overwritten."""

import json
import re
import secrets
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from specc.schema.graph import is_image_length

from ..collector import collector_paused
from ..errors import BadCall
from ..experiments import KINDS
from ..records import from_json
from .model import FORMAT, Result


def write_atomically(path: Path, text: str) -> None:
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    try:
        # As bytes, since Windows would change the line ends that a report's digest covers.
        partial.write_bytes(text.encode(errors="replace"))
        partial.replace(path)
    except OSError as error:
        # That of a full disk names no file.
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)


class RunFolder:
    """A new run, or the named one. Making it shows that results can be written, before anything is timed."""

    def __init__(self, output: Path, name: str | None = None) -> None:
        self.name = name or f"{datetime.now(UTC):%Y%m%dT%H%M%S}-{secrets.token_hex(2)}"
        self.path = output / "runs" / self.name
        try:
            self.path.mkdir(parents=True, exist_ok=name is not None)
            tempfile.TemporaryFile(dir=self.path).close()
        except OSError as error:
            raise BadCall(f"cannot write results to {output}: {error.strerror}") from error

    def save(self, result: Result) -> Path:
        # The random ending keeps writers that share a run apart; the rest is for people who browse it.
        hint = re.sub(r"[^A-Za-z0-9_]+", "-", f"{result.spec}-{result.framework}")[-80:].strip("-")
        path = self.path / f"{hint}-{secrets.token_hex(6)}.json"
        write_atomically(path, json.dumps({"format": FORMAT, **vars(result)}, default=vars, indent=1, allow_nan=False))
        return path


@dataclass(frozen=True)
class Stored:
    results: list[Result]
    # Each file that was passed over, with the reason.
    unreadable: dict[Path, str]


def read_results(output: Path) -> Stored:
    """Every result in the folder, oldest first."""
    return _read_all(output.glob("runs/*/*.json"))


def read_run(run: Path) -> Stored:
    return _read_all(run.glob("*.json"))


@collector_paused()
def _read_all(paths: Iterable[Path]) -> Stored:
    results, unreadable = [], {}
    for path in sorted(paths, key=str):
        try:
            results.append(_read(path))
        except OSError as error:
            unreadable[path] = error.strerror or str(error)
        except (ValueError, RecursionError) as error:
            unreadable[path] = str(error)
    return Stored(sorted(results, key=_age), unreadable)


def _age(result: Result) -> tuple[str, float]:
    """The points of an imported file share one time, and go by their x."""
    x = result.case.get("x")
    return result.created, x if isinstance(x, int | float) else 0


def _read(path: Path) -> Result:
    try:
        document = json.loads(path.read_bytes())
    except ValueError as error:
        raise ValueError(f"it is not JSON ({error})") from error
    version = document.get("format") if isinstance(document, dict) else None
    if version != FORMAT:
        raise ValueError(f"its format is {version!r:.20}, and this specc reads format {FORMAT}")
    result = from_json(Result, document)
    if result.kind not in KINDS:
        raise ValueError(f"this specc has no kind {result.kind!r:.40}")
    if any(not samples or min(samples) <= 0 for samples in result.samples.values()):
        raise ValueError("its samples are not all positive times")
    if any(len(workers) != len(result.samples.get(name, ())) for name, workers in result.workers.items()):
        raise ValueError("its workers do not match its samples")
    if result.kind == "graph" and not all(is_image_length(result.case.get(side, 1)) for side in ("width", "height")):
        raise ValueError("its width or height is no size of an image")
    return result


def newest_on_each_machine(results: Sequence[Result]) -> list[Result]:
    """Both lists are oldest first."""
    last = {(result.identity(), result.provenance.machine): place for place, result in enumerate(results)}
    return [results[place] for place in sorted(last.values())]


def newest(results: Iterable[Result]) -> list[Result]:
    """The last result of each key, from results that come oldest first."""
    return list({result.identity(): result for result in results}.values())
