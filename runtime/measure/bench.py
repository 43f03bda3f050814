"""What a worker can be asked to do."""

import gc
import time
from contextlib import nullcontext
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from specc.compiler.targets import get_target

from ..collector import collector_paused
from ..experiments import KINDS
from ..experiments.interface import Case, Instrumented, Variant
from ..experiments.series import Foreign, SeriesKind
from ..records import from_json
from ..results.model import Point
from .cache import ColdSampler
from .crowding import CrowdWatch
from .memory import PeakMemory, settle_allocator, wait_for_frees
from .timer import SLOW_CALL, FreshSampler, WarmSampler, time_calls

CROWDED = "its threads had to wait for a core, so this time may be too long"


class _Station:
    """A variant with its instruments."""

    def __init__(self, variant: Variant, cache: str) -> None:
        self.variant = variant
        self.sampler = ColdSampler() if cache == "cold" else WarmSampler()
        self.memory = PeakMemory(variant.memory_is_visible)
        self.first_output: object = None
        self.slow = False
        self.crowd = CrowdWatch()
        self._fresh_sampler = FreshSampler()
        self.instrumented = variant if isinstance(variant, Instrumented) else None

    def sample(self) -> tuple[float, int]:
        """Seconds a call, and the number of calls."""
        variant = self.variant
        if self.instrumented and self.instrumented.single_use and isinstance(self.sampler, WarmSampler):
            return time_calls(variant.prepare(), 1), 1
        is_warm_and_fresh = variant.record.changes_inputs and isinstance(self.sampler, WarmSampler)
        if is_warm_and_fresh and not self.slow:
            return self._fresh_sampler.sample(variant.prepare), self._fresh_sampler.calls
        call = variant.prepare()
        with self.memory.slow_sample() if self.slow else nullcontext():
            return (time_calls(call, 1), 1) if is_warm_and_fresh else (self.sampler.sample(call), self.sampler.calls)


class Bench:
    """Each public method is a request. Those that take a variant refer to the case last built."""

    def __init__(self) -> None:
        self._stations: dict[str, _Station] = {}
        self.runs_users_code = False
        self._has_built = False

    def survey(self, framework: str) -> dict[str, Any]:
        target = get_target(framework)
        return {"devices": list(target.available_devices()), "versions": target.versions()}

    def start(self, case: object) -> dict[str, Any]:
        wanted = from_json(Case, case)
        # Users' own code is timed with malloc as any program of theirs would find it.
        if not isinstance(KINDS[wanted.kind], SeriesKind):
            settle_allocator()
        with collector_paused():
            return asdict(KINDS[wanted.kind].start(wanted))

    def seek(self, case: object, index: int) -> Point | None:
        self._stations = {}
        self.runs_users_code = True
        wanted = from_json(Case, case)
        kind = KINDS[wanted.kind]
        assert isinstance(kind, SeriesKind)
        return kind.seek(wanted, index)

    def build(self, case: object) -> dict[str, Any]:
        self._stations = {}
        if not self.runs_users_code:  # A series has dropped its last input by now.
            self._collect_last_case()
        wanted = from_json(Case, case)
        variants = KINDS[wanted.kind].build(wanted)
        self._stations = {name: _Station(variant, wanted.settings.cache) for name, variant in variants.items()}
        return {name: asdict(variant.record) for name, variant in variants.items()}

    def _collect_last_case(self) -> None:
        if self._has_built:
            gc.collect()
        else:
            # All there is so far is the libraries, and walking those would take longer than a small case.
            gc.freeze()
        self._has_built = True

    def load(self, variant: str, accepted: list[str]) -> None:
        if isinstance(foreign := self._stations[variant].variant, Foreign):
            foreign.accepted.update(accepted)
            foreign.load()

    def describe(self, variant: str) -> dict[str, Any]:
        station = self._stations[variant]
        record = station.variant.record
        if waited := station.crowd.waited:
            record = replace(record, caveats=[*record.caveats, CROWDED], crowded=True, waited=waited)
        return asdict(record)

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
        return asdict(accuracy) if accuracy else {}

    def after_check(self, variant: str) -> dict[str, Any]:
        station = self._stations[variant]
        accepted = sorted(station.variant.accepted) if isinstance(station.variant, Foreign) else []
        return {"takes_fresh_pages": station.memory.takes_fresh_pages, "accepted": accepted}

    def sample(self, variant: str) -> tuple[float, int]:
        """Seconds a call, and the number of calls."""
        station = self._stations[variant]
        # Whether users' code runs threads is not known beforehand.
        take = partial(station.crowd.sample, station.sample) if self.runs_users_code else station.sample
        seconds, calls = take()
        if isinstance(station.variant, Foreign) and station.variant.begins_to_change_inputs():
            seconds, calls = take()
        if isinstance(station.variant, Foreign):
            station.variant.check_again()
        if station.instrumented:
            for name, value in station.instrumented.after_sample().items():
                station.variant.record.readings.setdefault(name, []).append(value)
        station.slow = seconds > SLOW_CALL
        if station.slow:
            wait_for_frees()
        return seconds, calls

    def peak_memory(self, variant: str) -> int | None:
        station = self._stations[variant]
        if meter := station.variant.memory_meter:
            return meter(station.variant.prepare())
        return station.memory.result(station.variant.prepare)
