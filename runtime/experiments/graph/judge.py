"""How many rounds a graph's case gets, and its scenario's reading of them."""

import time
from collections.abc import Mapping, Sequence

from ...measure.timer import Clock
from ...results.model import Key, Metric, VariantRecord
from ..expression.statistics import log_ratio
from ..interface import Assessment, Round
from .scenarios import Scenario
from .scenarios.base import Timings
from .variants import FINDING

# Rounds go on until every time is known this well, or they have taken so many seconds.
PRECISION = 0.02
SECONDS_TO_SPEND = 3.0
MOST_ROUNDS = 100


class ScenarioJudge:
    def __init__(
        self, scenario: Scenario, key: Key, variants: Mapping[str, VariantRecord], clock: Clock = time.monotonic
    ) -> None:
        self._scenario, self._key, self._variants = scenario, key, variants
        self._clock, self._start = clock, clock()

    def in_doubt(self, rounds: Sequence[Round]) -> list[str]:
        """All or none, so that both sides of a ratio meet the same disturbances."""
        spent = self._clock() - self._start
        if len(rounds) >= MOST_ROUNDS or (spent >= SECONDS_TO_SPEND and len(rounds) >= self._scenario.assured_rounds):
            return []
        is_settled = len(rounds) >= self._scenario.rounds_to_trust and all(
            log_ratio(samples).margin <= PRECISION for samples in self._samples(rounds).values()
        )
        return [] if is_settled else list(self._variants)

    def assess(self, rounds: Sequence[Round], fixed_count: bool) -> Assessment:
        caveats = [caveat for record in self._variants.values() for caveat in record.caveats]
        readings = (name for record in self._variants.values() for name in record.readings)
        caveats += [name.removeprefix(FINDING) for name in readings if name.startswith(FINDING)]
        found = list(
            self._scenario.read(
                Timings(self._key.case, self._key.settings.threads, self._samples(rounds), self._variants)
            )
        )
        return Assessment(
            metrics=[each for each in found if isinstance(each, Metric)],
            findings=[*dict.fromkeys(caveats), *(each for each in found if isinstance(each, str))],
        )

    def _samples(self, rounds: Sequence[Round]) -> dict[str, list[float]]:
        return {name: [times[name] for times in rounds] for name in self._variants}
