"""Which stored results make measuring again needless."""

import hashlib
from collections.abc import Iterable

from .model import Key, Result
from .store import newest_on_each_machine


def _stamp(key: Key, fingerprint: str, seed: int | None) -> str:
    return hashlib.sha256(f"{key.identity()} {fingerprint} {seed}".encode()).hexdigest()[:20]


def stamp_of(result: Result) -> str:
    """Equal for two results if one would make the other needless."""
    return _stamp(result, result.fingerprint, result.provenance.seed)


class Finished:
    """For `--skip-existing`: each key's newest result on each machine, if that is `ok`. Results come oldest first."""

    def __init__(self, existing: Iterable[Result] = ()) -> None:
        newest = newest_on_each_machine(list(existing))
        self.by_stamp = {stamp_of(result): result for result in newest if result.status == "ok"}
        # The stamps that a run has found here.
        self.found: set[str] = set()

    def find(self, key: Key, fingerprint: str, seed: int) -> Result | None:
        if result := self.by_stamp.get(wanted := _stamp(key, fingerprint, seed)):
            self.found.add(wanted)
        return result

    def among(self, stamps: Iterable[str]) -> list[Result]:
        wanted = set(stamps)
        return [result for stamp, result in self.by_stamp.items() if stamp in wanted]
