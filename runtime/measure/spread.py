"""How many fresh workers share a case. Each has a speed of its own, which no number of samples from one can show."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from ..experiments.interface import Options

FEWEST_WORKERS, MOST_WORKERS = 3, 5
# Every worker compiles and checks anew. So unless workers are asked for, those after the first are held to these:
# the seconds that one may spend compiling a rival, those that it may spend on calls and checks,
# and those for all of them, beyond which there are only the fewest.
SECONDS_TO_COMPILE = 3.0
SECONDS_TO_CALL = 1.0
SECONDS_IN_ALL = 4.0

# A rival on an input, by its index.
Entry = tuple[int, str]


def fixed_workers(options: Options, is_series: bool, is_interleaved: bool) -> int | None:
    """None leaves it to `plan_spread`."""
    if options.verify_only:
        return 1
    if is_series and not (options.workers or options.repeats or is_interleaved):
        return None
    workers = options.workers or (MOST_WORKERS if is_series or is_interleaved else 1)
    return min(workers, options.repeats or workers)


@dataclass(frozen=True)
class Cost:
    """The seconds that an entry would take in another worker."""

    # Loading and compiling, which the rival's other inputs profit from.
    preparing: float
    calling: float


@dataclass(frozen=True)
class Spread:
    workers: int
    entries: frozenset[Entry]


def plan_spread(costs: Mapping[Entry, Cost], start_up: float) -> Spread:
    """The quickest entries, for as long as there is time. The others stay with the first worker."""
    preparing: dict[str, float] = defaultdict(float)
    for (_, name), cost in costs.items():
        preparing[name] += cost.preparing
    entries, calling = set(), 0.0
    for entry in sorted(costs, key=lambda entry: costs[entry].calling):
        if preparing[entry[1]] <= SECONDS_TO_COMPILE and calling + costs[entry].calling <= SECONDS_TO_CALL:
            entries.add(entry)
            calling += costs[entry].calling
    if not entries:
        return Spread(1, frozenset())
    each = start_up + calling + sum(preparing[name] for name in {name for _, name in entries})
    return Spread(max(FEWEST_WORKERS, min(MOST_WORKERS, 1 + int(SECONDS_IN_ALL / each))), frozenset(entries))
