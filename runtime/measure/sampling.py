"""Rounds in which the variants take turns, until the answer is settled."""

import random
import time
from collections.abc import Callable, Collection, Sequence

from ..experiments.interface import Round
from .timer import Clock

FEWEST_ROUNDS = 3
MOST_ROUNDS = 500
# An answer in doubt gets this many rounds however slow they are, and further ones while there is time.
ASSURED_ROUNDS = 12
EXTRA_SECONDS = 8.0
# Every look at the samples is a chance to stop on a fluke, so looks thin out as rounds add up.
GROWTH_BETWEEN_LOOKS = 0.1


def sample_rounds(
    sample: Callable[[str], float],
    variants: Collection[str],
    in_doubt: Callable[[Sequence[Round]], Collection[str]],
    seed: int,
    repeats: int | None = None,
    clock: Clock = time.monotonic,
) -> list[Round]:
    shuffler = random.Random(seed)

    def play(names: Collection[str], count: int) -> list[Round]:
        orders = (shuffler.sample(sorted(names), len(names)) for _ in range(count))
        return [{name: sample(name) for name in order} for order in orders]

    if repeats is not None:
        return play(variants, repeats)
    rounds = play(variants, FEWEST_ROUNDS)
    deadline = clock() + EXTRA_SECONDS
    while len(rounds) < MOST_ROUNDS and (len(rounds) < ASSURED_ROUNDS or clock() < deadline):
        if not (wanted := in_doubt(rounds)):
            break
        count = max(1, int(len(rounds) * GROWTH_BETWEEN_LOOKS))
        rounds += play(wanted, min(count, MOST_ROUNDS - len(rounds)))
    return rounds
