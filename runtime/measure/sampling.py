"""Rounds in which the variants take turns, until the answer is settled."""

import random
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from ..experiments.interface import Round
from .timer import Clock

FEWEST_ROUNDS = 3
MOST_ROUNDS = 500
# An answer in doubt gets this many rounds however slow they are, and further ones while there is time.
ASSURED_ROUNDS = 12
EXTRA_SECONDS = 8.0
# Every look at the samples is a chance to stop on a fluke, so looks thin out as rounds add up.
GROWTH_BETWEEN_LOOKS = 0.1
# Workers are asked for to compare their medians, so each gets the assured rounds if they take no longer than this.
SECONDS_FOR_A_MEDIAN = 1.0
# A median that is this many times the best sample may be the machine's doing, and gets a few more rounds to show it.
DISTURBED = 1.5
ROUNDS_TO_RECOVER = 4


@dataclass(frozen=True)
class Share:
    """One worker's part in a case."""

    worker: int = 0
    workers: int = 1
    # Whether the workers are to take no more samples between them than one would.
    thrifty: bool = False

    @property
    def is_last(self) -> bool:
        return self.worker + 1 >= self.workers


ALONE = Share()


def sample_rounds(
    sample: Callable[[str], float],
    variants: Collection[str],
    in_doubt: Callable[[Sequence[Round]], Collection[str]],
    seed: int,
    repeats: int | None = None,
    clock: Clock = time.monotonic,
    share: Share = ALONE,
) -> Iterator[Round]:
    """Each round is played when it is asked for, so that another worker's can come between two."""
    shuffler = random.Random(seed + share.worker)
    rounds: list[Round] = []

    def play(names: Collection[str], count: int) -> Iterator[Round]:
        for _ in range(count):
            rounds.append({name: sample(name) for name in shuffler.sample(sorted(names), len(names))})
            yield rounds[-1]

    if repeats is not None:
        yield from play(variants, len(range(share.worker, repeats, share.workers)))
        return
    start = clock()
    yield from play(variants, 1 if share.thrifty and share.worker else FEWEST_ROUNDS)
    wants_a_median = share.workers > 1 and not share.thrifty
    while wants_a_median and len(rounds) < ASSURED_ROUNDS and clock() < start + SECONDS_FOR_A_MEDIAN:
        yield from play(variants, 1)
    # A thrifty worker stops once the answer would be settled if every worker took as many.
    copies = share.workers if share.thrifty else 1
    deadline = clock() + EXTRA_SECONDS / share.workers
    while len(rounds) < MOST_ROUNDS and (len(rounds) * share.workers < ASSURED_ROUNDS or clock() < deadline):
        if not (wanted := in_doubt(rounds * copies)):
            break
        count = max(1, int(len(rounds) * GROWTH_BETWEEN_LOOKS))
        yield from play(wanted, min(count, MOST_ROUNDS - len(rounds)))


def outlasting_disturbances(
    rounds: Iterable[Round], sample: Callable[[str], float], earlier: Mapping[str, Sequence[float]]
) -> Iterator[Round]:
    """These rounds, and more where few samples were taken and most were slow. `earlier` has other workers' samples.

    A disturbed sample uses up a variant's time, so it would otherwise be the very one to end the sampling.
    """
    own: dict[str, list[float]] = {}

    def noted(times: Round) -> Round:
        for name, seconds in times.items():
            own.setdefault(name, []).append(seconds)
        return times

    yield from map(noted, rounds)
    for _ in range(ROUNDS_TO_RECOVER):
        if disturbed := [name for name in own if median(own[name]) > DISTURBED * min([*own[name], *earlier[name]])]:
            yield noted({name: sample(name) for name in disturbed})
