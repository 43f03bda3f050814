"""Which optimisations a framework misses, and what each is worth.

The framework is handed the best plan in its own operations, and then that plan with one optimisation off.
If the second is no slower, the framework's compiler has made up for it.
"""

import math
from collections.abc import Iterator, Mapping, Sequence

from specc.compiler.programs import OWN_BEST, WITHOUT

from ...results.model import Metric, VariantRecord
from ..interface import Round
from .statistics import Estimate, log_ratio

WORDS = {
    "structure": "use of structure",
    "cse": "sharing of sub-expressions",
    "chain": "chain reordering",
    "rewrite": "factoring or distributing",
    "motion": "code motion",
    "solve": "solving in place of inverting",
}
# A smaller difference is not worth a user's attention.
NOTABLE = 1.1


def is_probe(name: str) -> bool:
    return name == OWN_BEST or name.startswith(WITHOUT)


class Diagnosis:
    def __init__(self, variants: Mapping[str, VariantRecord], rounds: Sequence[Round]) -> None:
        self._variants = variants
        self._best = OWN_BEST if OWN_BEST in variants else "positive"
        self._ratios = {name: self._ratio(rounds, name) for name in variants if name.startswith(WITHOUT)}
        if OWN_BEST in variants:
            self._ratios[OWN_BEST] = self._ratio(rounds, OWN_BEST)

    def _ratio(self, rounds: Sequence[Round], name: str) -> Estimate:
        base = "positive" if name == OWN_BEST else self._best
        return log_ratio([times[name] / times[base] for times in rounds if name in times and base in times])

    def in_doubt(self) -> list[str]:
        doubtful = [name for name, ratio in self._ratios.items() if not _is_settled(ratio)]
        return [*doubtful, self._best, "positive"] if doubtful else []

    def metrics(self) -> list[Metric]:
        return [Metric(f"{name}.cost", math.exp(ratio.value), "×", False) for name, ratio in self._ratios.items()]

    def findings(self) -> Iterator[str]:
        """The costliest first."""
        for name, ratio in sorted(self._ratios.items(), key=lambda item: -item[1].value):
            factor = math.exp(ratio.value)
            times = f"{factor:,.0f}×" if factor >= 10 else f"{factor:.1f}×"
            if name == OWN_BEST:
                yield f"its own operations take {times} the time of the best plan on BLAS and LAPACK"
                continue
            words = WORDS[name.removeprefix(WITHOUT)]
            if not _is_settled(ratio):
                yield f"cannot tell whether {words} matters: about {times}"
            elif factor > NOTABLE:
                yield f"no {words}: {times}"
            else:
                work = (self._variants[name].flops or 0) / (self._variants[self._best].flops or 1)
                yield f"{words}: no slower without it, at {work:,.1f}× the FLOPs"


def _is_settled(ratio: Estimate) -> bool:
    return abs(ratio.value - math.log(NOTABLE)) > ratio.margin
