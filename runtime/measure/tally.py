"""What the workers of a case have measured so far, and what they hand to the runner."""

from collections.abc import Collection, Generator, Iterable
from dataclasses import dataclass, field
from typing import Any

from ..experiments.interface import Round
from ..results.model import Key, VariantRecord

# What a worker is about to do: an input and a round. Interleaved workers are let on in the order of these.
Turn = tuple[int, ...]


@dataclass(frozen=True)
class Outcome:
    """The measured fields of one Result."""

    key: Key
    fields: dict[str, Any]
    # Stored in case the run is killed, until later workers have had their turn.
    is_interim: bool = False


def in_turns(rounds: Iterable[Round], stage: Turn = (0,)) -> Generator[Turn, None, list[Round]]:
    """Gives way before each round of this stage."""
    played: list[Round] = []
    yield (*stage, 1)
    for times in rounds:
        played.append(times)
        yield (*stage, len(played) + 1)
    return played


@dataclass
class Tally:
    records: dict[str, VariantRecord] = field(default_factory=dict)
    rounds: list[Round] = field(default_factory=list)
    # The worker of each round.
    workers: list[int] = field(default_factory=list)

    def add(self, worker: int, records: dict[str, VariantRecord], rounds: list[Round]) -> None:
        """A variant's first call, error and memory are those of its first worker."""
        self.rounds += rounds
        self.workers += [worker] * len(rounds)
        for name, record in records.items():
            if (first := self.records.setdefault(name, record)) is not record:
                first.changes_inputs |= record.changes_inputs
                first.crowded |= record.crowded
                first.waited = max(first.waited or 0, record.waited or 0) or None
                first.caveats = list(dict.fromkeys([*first.caveats, *record.caveats]))
                for reading, values in record.readings.items():
                    first.readings.setdefault(reading, []).extend(values)

    def drop(self, name: str) -> None:
        self.records.pop(name, None)
        self.rounds = [{other: times[other] for other in times if other != name} for times in self.rounds]

    def samples(self, name: str) -> list[float]:
        return [times[name] for times in self.rounds if name in times]

    def fields(self, names: Collection[str]) -> dict[str, Any]:
        """Those of a Result that holds these variants."""
        taken = list(zip(self.workers, self.rounds, strict=True))
        return {
            "samples": {name: self.samples(name) for name in names},
            "workers": {name: [worker for worker, times in taken if name in times] for name in names},
            "rounds": [list(times) for times in self.rounds if times],
        }
