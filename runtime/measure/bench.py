"""What a worker can be asked to do."""

import gc
import time
from contextlib import nullcontext
from dataclasses import asdict
from typing import Any

from specc.compiler.targets import get_target

from ..experiments import KINDS
from ..experiments.interface import Case, Variant
from ..records import from_json
from .cache import ColdSampler
from .memory import PeakMemory, wait_for_frees
from .timer import SLOW_CALL, WarmSampler


class _Station:
    """A variant with its instruments."""

    def __init__(self, variant: Variant, cache: str) -> None:
        self.variant = variant
        self.sampler = ColdSampler() if cache == "cold" else WarmSampler()
        self.memory = PeakMemory(variant.memory_is_visible)
        self.first_output: object = None
        self.slow = False


class Bench:
    """Each public method is a request. Those that take a variant refer to the case last built."""

    def __init__(self) -> None:
        self._stations: dict[str, _Station] = {}

    def survey(self, framework: str) -> dict[str, Any]:
        target = get_target(framework)
        return {"devices": list(target.available_devices()), "versions": target.versions()}

    def start(self, case: object) -> dict[str, Any]:
        wanted = from_json(Case, case)
        return asdict(KINDS[wanted.kind].start(wanted))

    def build(self, case: object) -> dict[str, Any]:
        self._stations = {}
        gc.collect()
        wanted = from_json(Case, case)
        variants = KINDS[wanted.kind].build(wanted)
        self._stations = {name: _Station(variant, wanted.settings.cache) for name, variant in variants.items()}
        return {name: asdict(variant.record) for name, variant in variants.items()}

    def first_call(self, variant: str) -> float:
        station = self._stations[variant]
        call = station.variant.prepare()
        with station.memory.first_call():
            start = time.perf_counter()
            station.first_output = call()
            return time.perf_counter() - start

    def check(self, variant: str) -> dict[str, Any]:
        """Checks the output of `first_call`. It is a request apart, as it has no time limit."""
        station = self._stations[variant]
        with station.memory.dropping_first_output():
            accuracy = station.variant.finish(station.first_output)
            station.first_output = None
        return asdict(accuracy)

    def sample(self, variant: str) -> tuple[float, int]:
        """Seconds a call, and the number of calls."""
        station = self._stations[variant]
        call = station.variant.prepare()
        with station.memory.slow_sample() if station.slow else nullcontext():
            seconds = station.sampler.sample(call)
        station.slow = seconds > SLOW_CALL
        if station.slow:
            wait_for_frees()
        return seconds, station.sampler.calls

    def peak_memory(self, variant: str) -> int | None:
        station = self._stations[variant]
        if meter := station.variant.memory_meter:
            return meter(station.variant.prepare())
        return station.memory.result(station.variant.prepare)
