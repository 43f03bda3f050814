"""Measuring a case that is no series: each of its workers checks every variant, then times them in rounds."""

from collections.abc import Callable, Generator, Iterator
from typing import Any

from ..errors import CaseFailure
from ..experiments.interface import Case, Experiment, Options
from ..results.model import Key, Result
from .case import Measurement
from .client import Seat
from .metrics import variant_metrics
from .sampling import Share, sample_rounds
from .tally import Outcome, Tally, Turn, in_turns


class SingleCase:
    def __init__(
        self,
        experiment: Experiment,
        case: Case,
        options: Options,
        workers: int,
        on_step: Callable[[str], None],
        start: Callable[[Measurement], None],
        done_before: Callable[[Key], Result | None],
    ) -> None:
        self.is_finished = False
        self._experiment, self._case, self._options, self._workers = experiment, case, options, workers
        self._on_step, self._start, self._done_before = on_step, start, done_before
        self._tally = Tally()

    def visit(self, seat: Seat, worker: int) -> Iterator[Turn | Outcome]:
        share = Share(worker, self._workers)
        yield 0, 0
        measurement = Measurement(seat.worker(), self._options, self._on_step)
        try:
            self._start(measurement)
            if (done := self._done_before(self._case)) and (done.findings or not self._case.diagnose):
                self.is_finished = True
                return
            yield from self._take(measurement, share)
        except CaseFailure as failure:
            self.is_finished = True
            fields = {"status": failure.status, "message": str(failure), "variants": measurement.variants}
            yield Outcome(self._case, fields)
        if share.is_last:
            yield from self.conclude()

    def conclude(self) -> Iterator[Outcome]:
        """With the workers that it has had."""
        tally, was_finished, self.is_finished = self._tally, self.is_finished, True
        if was_finished or not tally.records:
            return
        fields: dict[str, Any] = {"status": "ok", "variants": tally.records}
        if tally.rounds:
            judge = self._experiment.judge(tally.records, self._case)
            assessment = judge.assess(tally.rounds, fixed_count=self._options.repeats is not None)
            metrics = list(assessment.metrics)
            for name, record in tally.records.items():
                metrics += variant_metrics(name, record, tally.samples(name))
            fields |= vars(assessment) | tally.fields(tally.records) | {"metrics": metrics}
        yield Outcome(self._case, fields)

    def _take(self, measurement: Measurement, share: Share) -> Generator[Turn, None, None]:
        case, options = self._case, self._options
        self._on_step("making inputs")
        measurement.build(case)
        records = measurement.variants
        first_calls = {name: measurement.checked_call(name) for name in records}
        rounds = []
        if not options.verify_only:
            self._on_step("timing")
            in_doubt = self._experiment.judge(records, case).in_doubt
            rounds = yield from in_turns(
                sample_rounds(measurement.sample, records, in_doubt, case.seed, options.repeats, share=share)
            )
            for name, record in records.items():
                record.first_call = first_calls[name]
                record.peak_memory = None if share.worker else measurement.peak_memory(name)
                record.readings = measurement.described(name).readings
        self._tally.add(share.worker, records, rounds)
