"""Measuring a series, in one fresh worker after another. A failure costs one rival one input."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count
from statistics import median
from typing import Any

from ..errors import CaseFailure
from ..experiments.interface import Case, Options, Round
from ..experiments.series import Rival, Series
from ..results.model import Key, Point, Result, own_metrics
from .case import Measurement
from .client import Seat
from .heat import Heat, Standing
from .metrics import variant_metrics
from .sampling import Share
from .spread import MOST_WORKERS, Cost, Entry, Spread, plan_spread
from .tally import Outcome, Turn
from .timer import SLOW_CALL


class Contest:
    def __init__(
        self,
        series: Series,
        case: Case,
        options: Options,
        workers: int | None,
        on_step: Callable[[str], None],
        start: Callable[[Measurement], None],
        done_before: Callable[[Key], Result | None],
    ) -> None:
        """With no number of workers, the first one shows how many the series can afford."""
        self.is_finished = False
        self._series, self._case, self._options, self._workers = series, case, options, workers
        self._on_step, self._start, self._done_before = on_step, start, done_before
        self._rivals = series.rivals(options)
        self._wanted = [rival for rival in self._rivals if rival.wanted]
        self._pending: deque[Standing] = deque()
        self._spread: Spread | None = None
        self._seconds_seeking = 0.0
        # Those that belong to no input.
        self._closing: list[Outcome] = []

    def visit(self, seat: Seat, worker: int) -> Iterator[Turn | Outcome]:
        workers = self._spread.workers if self._spread else self._workers or MOST_WORKERS
        share = Share(worker, workers, thrifty=self._workers is None)
        heat = Heat(seat, share, self._series, self._case, self._options, self._on_step, self._start)
        yield from self._revisit(heat, share) if worker else self._explore(heat, share)
        if share.thrifty and not worker:
            self._spread = plan_spread(self._costs(), self._seconds_seeking)
        if share.is_last or not any(map(self._entrants, self._pending)):
            yield from self.conclude()

    def conclude(self) -> Iterator[Outcome]:
        """With the workers that it has had."""
        self.is_finished = True
        while self._pending:
            yield from self._outcomes(self._pending.popleft())
        while self._closing:
            yield self._closing.pop(0)

    def _explore(self, heat: Heat, share: Share) -> Iterator[Turn | Outcome]:
        if all(rival.excuse for rival in self._wanted):
            self._on_step("skipping")
            self._closing = [self._ended(rival, {}, None) for rival in self._wanted]
            return
        try:
            for index in count():
                yield index, 0
                start = time.monotonic()
                if (point := heat.seek(index)) is None:
                    if index == 0:
                        raise CaseFailure("error", "the input generator yields nothing")
                    return
                self._seconds_seeking += time.monotonic() - start
                missing = [rival for rival in self._wanted if not self._done_before(self._key(rival, point))]
                if any(not rival.excuse for rival in missing):
                    standing = Standing(index, point, missing)
                    yield from heat.compete(standing, [rival.name for rival in missing])
                    self._pending.append(standing)
                    if share.is_last:
                        yield from self._outcomes(self._pending.popleft())
                    else:
                        yield from (replace(each, is_interim=True) for each in self._outcomes(standing))
        except CaseFailure as failure:
            # No input, so nobody is to blame, and the generator cannot go on.
            self._closing = [self._ended(rival, {}, failure) for rival in self._wanted]

    def _revisit(self, heat: Heat, share: Share) -> Iterator[Turn | Outcome]:
        try:
            for standing in list(self._pending):
                if names := self._entrants(standing):
                    yield standing.index, 0
                    if heat.seek(standing.index) != standing.point:
                        raise CaseFailure("error", "the input generator gave other inputs when it was run again")
                    yield from heat.compete(standing, names)
                if share.is_last:
                    yield from self._outcomes(self._pending.popleft())
        except CaseFailure as failure:
            # What the earlier workers measured stands.
            for standing in self._pending:
                for record in standing.tally.records.values():
                    record.caveats = [*record.caveats, f"worker {share.worker + 1} could not go on: {failure}"]
            yield from self.conclude()

    def _entrants(self, standing: Standing) -> list[str]:
        timed = [rival.name for rival in standing.wanted if standing.tally.samples(rival.name)]
        return [name for name in timed if self._spread is None or (standing.index, name) in self._spread.entries]

    def _costs(self) -> dict[Entry, Cost]:
        costs = {}
        reference = next((rival.name for rival in self._rivals if rival.is_reference), None)
        for standing in self._pending:
            seconds = {name: median(standing.tally.samples(name)) for name in self._entrants(standing)}
            for name, own in seconds.items():
                # The checked call and a sample. A quick one is also warmed up.
                calling = own * (3 if own < SLOW_CALL else 2) + standing.checking[name]
                if reference and reference != name:
                    calling += standing.first_calls.get(reference, 0)
                preparing = standing.loading[name] + max(0.0, standing.first_calls[name] - own)
                costs[standing.index, name] = Cost(preparing, calling)
        return costs

    def _outcomes(self, standing: Standing) -> Iterator[Outcome]:
        for rival in standing.wanted:
            if rival.name in standing.tally.records:
                yield Outcome(self._key(rival, standing.point), self._measured(rival.name, standing))
            else:
                yield self._ended(rival, standing.point, standing.failures.get(rival.name))

    def _measured(self, name: str, standing: Standing) -> dict[str, Any]:
        tally = standing.tally
        record, doubt = tally.records[name], self._series.why_unchecked(name, tally.records)
        message = "; ".join([*([f"unchecked: {doubt}"] if doubt else []), *record.caveats]) or None
        fields = {"status": "ok", "checked": not doubt, "message": message, "variants": {name: record}}
        if not tally.rounds:
            return fields
        judge = self._series.judge(tally.records, replace(self._case, case=standing.point))
        assessment = judge.assess([*tally.rounds, *self._stored_rounds(standing)], self._options.repeats is not None)
        metrics = own_metrics(name, [*variant_metrics(name, record, tally.samples(name)), *assessment.metrics])
        return fields | tally.fields([name]) | {"metrics": metrics}

    def _stored_rounds(self, standing: Standing) -> Iterator[Round]:
        """Of the rivals that were not run again, one of which may be what the others are rated against."""
        for rival in self._rivals:
            if rival not in standing.wanted and (stored := self._done_before(self._key(rival, standing.point))):
                yield from ({rival.name: seconds} for seconds in stored.samples.get(rival.name, ()))

    def _ended(self, rival: Rival, point: Point, failure: CaseFailure | None) -> Outcome:
        status, message = (failure.status, str(failure)) if failure and not rival.excuse else ("skipped", rival.excuse)
        fields = {"status": status, "message": message, "variants": {rival.name: rival.record}}
        return Outcome(self._key(rival, point), fields)

    def _key(self, rival: Rival, point: Point) -> Key:
        case = self._case
        return Key(case.spec, case.kind, rival.name, point, replace(case.settings, device=rival.device))
