"""One worker's visit to a series: on an input its rivals are checked, then timed."""

import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from ..errors import CaseFailure
from ..experiments.interface import Case, Options, Round
from ..experiments.series import Rival, Series
from ..results.model import Point, VariantRecord
from .case import Measurement
from .client import Seat
from .sampling import Share, outlasting_disturbances, sample_rounds
from .tally import Tally, Turn, in_turns

# Loading, making an input and validating are no calls of a rival, but users' code can hang in them too.
SETUP_SECONDS = 20.0


@dataclass
class Standing:
    """How the rivals stand on one input."""

    index: int
    point: Point
    wanted: Sequence[Rival]
    tally: Tally = field(default_factory=Tally)
    failures: dict[str, CaseFailure] = field(default_factory=dict)
    # See Foreign.accepted.
    accepted: list[str] = field(default_factory=list)
    # Seconds, as first seen: a second attempt would find it loaded and compiled.
    loading: dict[str, float] = field(default_factory=dict)
    first_calls: dict[str, float] = field(default_factory=dict)
    checking: dict[str, float] = field(default_factory=dict)


class _Eliminated(Exception):
    """A rival failed in a way that spoils what was measured of the others on this input."""


class Heat:
    def __init__(
        self,
        seat: Seat,
        share: Share,
        series: Series,
        case: Case,
        options: Options,
        on_step: Callable[[str], None],
        start: Callable[[Measurement], None],
    ) -> None:
        self._seat, self._share, self._series, self._case, self._options = seat, share, series, case, options
        self._on_step, self._start = on_step, start
        self._rivals = sorted(series.rivals(options), key=lambda rival: not rival.is_reference)
        self._measurement: Measurement | None = None
        self._unloadable: dict[str, CaseFailure] = {}

    def seek(self, index: int) -> Point | None:
        if self._measurement is None or not self._seat.is_taken:
            self._worker = self._seat.worker()
            self._measurement = Measurement(self._worker, self._options, self._on_step)
            self._start(self._measurement)
        self._on_step(f"making input {index + 1}")
        point: Point | None = self._setup(f"making input {index + 1}", "seek", case=asdict(self._case), index=index)
        return point

    def compete(self, standing: Standing, names: Sequence[str]) -> Generator[Turn, None, None]:
        """After `seek`. Raises CaseFailure if the input is lost."""
        for name, failure in self._unloadable.items():
            self._fail(standing, name, failure)
        while True:
            try:
                return (yield from self._attempt(standing, names))
            except _Eliminated:
                if not self._seat.is_taken and self.seek(standing.index) != standing.point:
                    raise CaseFailure("error", "the input generator gave other inputs when it was run again") from None

    def _attempt(self, standing: Standing, names: Sequence[str]) -> Generator[Turn, None, None]:
        assert self._measurement is not None
        measurement = self._measurement
        measurement.build(self._case)
        records = measurement.variants = {}
        rounds: list[Round] = []
        together = []
        for place, rival in enumerate(self._rivals):
            name = rival.name
            if (name not in names and not rival.is_reference) or rival.excuse or name in standing.failures:
                continue
            with self._answering_for(standing, name, spoils_others=False):
                record = self._checked(measurement, standing, rival)
                learnt = self._worker.request("after_check", variant=name)
                records[name], standing.accepted = record, learnt["accepted"]
            if name not in records or name not in names or self._options.verify_only:
                continue
            if learnt["takes_fresh_pages"]:
                # A virtual machine's host takes back pages that lie free during the others' turns, and each call
                # would then wait for it: ten times as long as calls in a row.
                rounds += yield from self._timed(measurement, standing, [name], place)
            else:
                together.append(name)
        if together:
            rounds += yield from self._timed(measurement, standing, together, len(self._rivals))
        standing.tally.add(self._share.worker, records, rounds)

    def _timed(
        self, measurement: Measurement, standing: Standing, names: Sequence[str], stage: int
    ) -> Generator[Turn, None, list[Round]]:
        def sample(name: str) -> float:
            with self._answering_for(standing, name):
                return measurement.sample(name)

        self._on_step("timing")
        records, case = measurement.variants, self._case
        in_doubt = self._series.judge(records, replace(case, case=standing.point)).in_doubt
        played = sample_rounds(sample, names, in_doubt, case.seed, self._options.repeats, share=self._share)
        if self._options.repeats is None:
            played = outlasting_disturbances(played, sample, {name: standing.tally.samples(name) for name in names})
        rounds = yield from in_turns(played, (standing.index, stage))
        for name in names:
            with self._answering_for(standing, name):
                records[name].first_call = standing.first_calls[name]
                records[name].peak_memory = None if self._share.worker else measurement.peak_memory(name)
                learnt = measurement.described(name)
                records[name].changes_inputs, records[name].caveats = learnt.changes_inputs, learnt.caveats
                records[name].crowded, records[name].waited = learnt.crowded, learnt.waited
        return rounds

    def _checked(self, measurement: Measurement, standing: Standing, rival: Rival) -> VariantRecord:
        name = rival.name
        self._on_step(f"checking {name}")
        try:
            with _clocked(standing.loading, name):
                self._setup("loading", "load", variant=name, accepted=standing.accepted)
        except CaseFailure as failure:
            self._unloadable[name] = failure
            raise
        standing.first_calls.setdefault(name, measurement.first_call(name))
        with _clocked(standing.checking, name):
            accuracy = self._setup("checking its output", "check", variant=name)
        shown = rival.record
        return replace(measurement.described(name), source=shown.source, description=shown.description, **accuracy)

    def _setup(self, doing: str, action: str, **arguments: object) -> Any:
        limit = self._options.timeout + SETUP_SECONDS
        try:
            return self._worker.request(action, limit, **arguments)
        except TimeoutError:
            raise CaseFailure("timeout", f"{doing} took more than {limit:g} s") from None
        except CaseFailure as failure:
            raise (failure if action == "check" else CaseFailure(failure.status, f"{doing}: {failure}")) from None

    @contextmanager
    def _answering_for(self, standing: Standing, name: str, spoils_others: bool = True) -> Iterator[None]:
        try:
            yield
        except CaseFailure as failure:
            self._fail(standing, name, failure)
            if spoils_others or not self._seat.is_taken:
                raise _Eliminated from None

    @staticmethod
    def _fail(standing: Standing, name: str, failure: CaseFailure) -> None:
        """What is wrong in one worker keeps no time from another."""
        standing.failures.setdefault(name, failure)
        standing.tally.drop(name)


@contextmanager
def _clocked(seconds: dict[str, float], name: str) -> Iterator[None]:
    start = time.monotonic()
    yield
    seconds.setdefault(name, time.monotonic() - start)
