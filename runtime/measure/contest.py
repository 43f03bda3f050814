"""Measuring a series: on each input its rivals are checked, then take turns. A failure costs one rival one input."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from itertools import count
from typing import Any

from ..errors import CaseFailure
from ..experiments.interface import Case, Options, Round
from ..experiments.series import Rival, Series
from ..records import from_json
from ..results.model import Key, Point, VariantRecord
from .case import Measurement
from .client import Seat
from .metrics import variant_metrics
from .sampling import sample_rounds

# Loading, making an input and validating are no calls of a rival, but users' code can hang in them too.
SETUP_SECONDS = 20.0


@dataclass(frozen=True)
class Outcome:
    """The measured fields of one Result."""

    key: Key
    fields: dict[str, Any]


class _Eliminated(Exception):
    """A rival failed in a way that spoils what was measured of the others on this input."""


class Contest:
    def __init__(
        self,
        seat: Seat,
        series: Series,
        case: Case,
        options: Options,
        on_step: Callable[[str], None],
        start: Callable[[Measurement], None],
    ) -> None:
        self._start = start
        self._measurement: Measurement | None = None
        self._seat, self._series, self._case, self._options, self._on_step = seat, series, case, options, on_step
        self._rivals = series.rivals(options)
        self._unloadable: dict[str, CaseFailure] = {}
        self._failures: dict[str, CaseFailure] = {}
        self._first_calls: dict[str, float] = {}

    def outcomes(self, is_done: Callable[[Key], bool]) -> Iterator[Outcome]:
        wanted = [rival for rival in self._rivals if rival.wanted]
        if all(rival.excuse for rival in wanted):
            self._on_step("skipping")
            yield from (self._ended(rival, {}, None) for rival in wanted)
            return
        for index in count():
            try:
                if (point := self._seek(index)) is None:
                    if index == 0:
                        raise CaseFailure("error", "the input generator yields nothing")
                    return
                missing = [rival for rival in wanted if not is_done(self._key(rival, point))]
                if any(not rival.excuse for rival in missing):
                    yield from self._compete(missing, index, point)
            except CaseFailure as failure:
                # No input, so nobody is to blame, and the generator cannot go on.
                yield from (self._ended(rival, {}, failure) for rival in wanted)
                return

    def _seek(self, index: int) -> Point | None:
        if self._measurement is None or not self._seat.is_taken:
            self._worker = self._seat.worker()
            self._measurement = Measurement(self._worker, self._options, self._on_step)
            self._start(self._measurement)
        self._on_step(f"making input {index + 1}")
        point: Point | None = self._setup(f"making input {index + 1}", "seek", case=asdict(self._case), index=index)
        return point

    def _setup(self, doing: str, action: str, **arguments: object) -> Any:
        limit = self._options.timeout + SETUP_SECONDS
        try:
            return self._worker.request(action, limit, **arguments)
        except TimeoutError:
            raise CaseFailure("timeout", f"{doing} took more than {limit:g} s") from None
        except CaseFailure as failure:
            raise (failure if action == "check" else CaseFailure(failure.status, f"{doing}: {failure}")) from None

    def _compete(self, wanted: Sequence[Rival], index: int, point: Point) -> Iterator[Outcome]:
        self._failures, self._first_calls = dict(self._unloadable), {}
        while True:
            try:
                records, rounds = self._attempt(wanted, point)
                break
            except _Eliminated:
                if not self._seat.is_taken and self._seek(index) != point:
                    raise CaseFailure("error", "the input generator gave other inputs when it was run again") from None
        for rival in wanted:
            if rival.name in records:
                yield Outcome(self._key(rival, point), self._measured(rival.name, point, records, rounds))
            else:
                yield self._ended(rival, point, self._failures.get(rival.name))

    def _attempt(self, wanted: Sequence[Rival], point: Point) -> tuple[dict[str, VariantRecord], list[Round]]:
        """The records of the rivals that passed, and the rounds of those that are wanted."""
        assert self._measurement is not None
        measurement = self._measurement
        measurement.build(self._case)
        records = measurement.variants = {}
        for rival in sorted(self._rivals, key=lambda rival: not rival.is_reference):
            if (rival in wanted or rival.is_reference) and not rival.excuse and rival.name not in self._failures:
                with self._answering_for(rival.name, spoils_others=False):
                    records[rival.name] = self._checked(measurement, rival)
        timed = [rival.name for rival in wanted if rival.name in records]
        if self._options.verify_only or not timed:
            return records, []

        def sample(name: str) -> float:
            with self._answering_for(name):
                return measurement.sample(name)

        self._on_step("timing")
        in_doubt = self._series.judge(records, replace(self._case, case=point)).in_doubt
        rounds = sample_rounds(sample, timed, in_doubt, self._case.seed, self._options.repeats)
        for name in timed:
            with self._answering_for(name):
                records[name].first_call = self._first_calls[name]
                records[name].peak_memory = measurement.peak_memory(name)
                learnt = self._described(name)
                records[name].changes_inputs, records[name].caveats = learnt.changes_inputs, learnt.caveats
        return records, rounds

    def _checked(self, measurement: Measurement, rival: Rival) -> VariantRecord:
        name = rival.name
        self._on_step(f"checking {name}")
        try:
            self._setup("loading", "load", variant=name)
        except CaseFailure as failure:
            self._unloadable[name] = failure
            raise
        # A second attempt would find it compiled.
        self._first_calls.setdefault(name, measurement.first_call(name))
        accuracy = self._setup("checking its output", "check", variant=name)
        shown = rival.record
        return replace(self._described(name), source=shown.source, description=shown.description, **accuracy)

    def _described(self, name: str) -> VariantRecord:
        return from_json(VariantRecord, self._worker.request("describe", variant=name))

    @contextmanager
    def _answering_for(self, name: str, spoils_others: bool = True) -> Iterator[None]:
        try:
            yield
        except CaseFailure as failure:
            self._failures[name] = failure
            if spoils_others or not self._seat.is_taken:
                raise _Eliminated from None

    def _measured(
        self, name: str, point: Point, records: dict[str, VariantRecord], rounds: Sequence[Round]
    ) -> dict[str, Any]:
        record, doubt = records[name], self._series.why_unchecked(name, records)
        message = "; ".join([*([f"unchecked: {doubt}"] if doubt else []), *record.caveats]) or None
        fields = {"status": "ok", "checked": not doubt, "message": message, "variants": {name: record}}
        if not rounds:
            return fields
        samples = [times[name] for times in rounds if name in times]
        assessment = self._series.judge(records, replace(self._case, case=point)).assess(
            rounds, self._options.repeats is not None
        )
        metrics = [
            replace(metric, name=figure)
            for metric in [*variant_metrics(name, record, samples), *assessment.metrics]
            for owner, _, figure in [metric.name.rpartition(".")]
            if owner == name
        ]
        return fields | {"samples": {name: samples}, "rounds": [list(times) for times in rounds], "metrics": metrics}

    def _ended(self, rival: Rival, point: Point, failure: CaseFailure | None) -> Outcome:
        status, message = (failure.status, str(failure)) if failure and not rival.excuse else ("skipped", rival.excuse)
        fields = {"status": status, "message": message, "variants": {rival.name: rival.record}}
        return Outcome(self._key(rival, point), fields)

    def _key(self, rival: Rival, point: Point) -> Key:
        case = self._case
        return Key(case.spec, case.kind, rival.name, point, replace(case.settings, device=rival.device))
