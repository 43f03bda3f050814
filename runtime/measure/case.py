"""The requests that measure a case in one worker, each held to the time limit."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from ..errors import CaseFailure
from ..experiments.interface import Case, Options, Platform
from ..records import from_json
from ..results.model import VariantRecord
from .client import Worker

# What a request may spend outside its call: batching, flushing caches, and the messages themselves.
GRACE_SECONDS = 2.0


class Measurement:
    """Keeps what it has learnt of the platform and the variants, should the case fail."""

    def __init__(self, worker: Worker, options: Options, on_step: Callable[[str], None]) -> None:
        self.platform = Platform()
        self.variants: dict[str, VariantRecord] = {}
        self._worker = worker
        self._options = options
        self._on_step = on_step

    def start(self, case: Case) -> None:
        self._on_step("loading")
        self.platform = from_json(Platform, self._worker.request("start", case=asdict(case)))

    def build(self, case: Case) -> None:
        built = self._worker.request("build", case=asdict(case))
        self.variants = {name: from_json(VariantRecord, record) for name, record in built.items()}

    def described(self, name: str) -> VariantRecord:
        return from_json(VariantRecord, self._worker.request("describe", variant=name))

    def checked_call(self, name: str) -> float:
        """The first call is both the one that is checked and the warm-up."""
        self._on_step(f"checking {name}")
        seconds = self.first_call(name)
        found, record = self._worker.request("check", variant=name), self.variants[name]
        record.error, record.tolerance = found.get("error"), found.get("tolerance")
        return seconds

    def first_call(self, name: str) -> float:
        return self._within_limit(name, self._call("first_call", name))

    def peak_memory(self, name: str) -> int | None:
        peak: int | None = self._call("peak_memory", name, calls=2)
        return peak

    def sample(self, name: str) -> float:
        seconds, self.variants[name].calls_per_sample = self._call("sample", name)
        return self._within_limit(name, seconds)

    def _call(self, action: str, name: str, calls: int = 1) -> Any:
        try:
            return self._worker.request(action, calls * self._options.timeout + GRACE_SECONDS, variant=name)
        except TimeoutError:
            raise self._too_slow(name) from None

    def _within_limit(self, name: str, seconds: float) -> float:
        if seconds > self._options.timeout:
            raise self._too_slow(name)
        return seconds

    def _too_slow(self, name: str) -> CaseFailure:
        return CaseFailure("timeout", f"a call of {name} took more than {self._options.timeout:g} s")
