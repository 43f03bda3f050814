"""Rivals timed side by side, through specc's own sampler."""

import os
import random
from statistics import median


def use_one_thread(*frameworks):
    """Call before any array library is imported."""
    from specc.compiler.targets import get_target

    for name in frameworks:
        os.environ.update(get_target(name).environment(1, "cpu"))


def race(calls, rounds):
    """For each rival, its time in each round. They take turns in a shuffled order, after one warm-up."""
    from specc.runtime.measure.timer import WarmSampler

    samplers = {name: WarmSampler() for name in calls}
    for call in calls.values():
        call()
    times = {name: [] for name in calls}
    shuffler = random.Random(0)
    for _ in range(rounds):
        for name in shuffler.sample(sorted(calls), len(calls)):
            times[name].append(samplers[name].sample(calls[name]))
    return times


def ratio(times, others):
    """Taken round by round, so that drift cancels."""
    return median(one / other for one, other in zip(times, others, strict=True))
