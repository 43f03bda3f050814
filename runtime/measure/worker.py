"""The worker process: it owns the frameworks, and answers the runner's requests one at a time."""

import ctypes
import faulthandler
import gc
import os
import queue
import signal
import sys
import threading
import time
from collections.abc import Mapping
from dataclasses import asdict
from typing import IO, Any

from specc.compiler.targets import get_target

from ..errors import CaseFailure
from ..experiments import KINDS
from ..experiments.interface import Case, Variant
from ..records import from_json
from . import protocol
from .cache import ColdSampler
from .memory import HostMemoryMeter
from .timer import WarmSampler

SECONDS_TO_EXIT = 3.0
_PR_SET_PDEATHSIG = 1


class Bench:
    """Each public method is a request."""

    def __init__(self) -> None:
        self._variants: Mapping[str, Variant] = {}
        self._samplers: dict[str, WarmSampler | ColdSampler] = {}
        self._on_host = True

    def survey(self, framework: str) -> dict[str, Any]:
        target = get_target(framework)
        return {"devices": list(target.available_devices()), "versions": target.versions()}

    def start(self, case: object) -> dict[str, Any]:
        wanted = from_json(Case, case)
        return asdict(KINDS[wanted.kind].start(wanted))

    def build(self, case: object) -> dict[str, Any]:
        self._variants = {}
        gc.collect()
        wanted = from_json(Case, case)
        self._variants = KINDS[wanted.kind].build(wanted)
        self._on_host = wanted.settings.device == "cpu"
        sampler = ColdSampler if wanted.settings.cache == "cold" else WarmSampler
        self._samplers = {name: sampler() for name in self._variants}
        return {name: asdict(variant.record) for name, variant in self._variants.items()}

    def first_call(self, variant: str) -> float:
        call = self._variants[variant].prepare()
        self._meter = HostMemoryMeter()
        start = time.perf_counter()
        self._output = call()
        seconds = time.perf_counter() - start
        self._meter.call_returned()
        return seconds

    def check(self, variant: str) -> dict[str, Any]:
        """Checks and drops the output of `first_call`. It is a request apart, as it has no time limit."""
        try:
            accuracy = self._variants[variant].finish(self._output)
        finally:
            del self._output
        return {**asdict(accuracy), "peak_memory": self._meter.peak() if self._on_host else None}

    def sample(self, variant: str) -> tuple[float, int]:
        sampler = self._samplers[variant]
        return sampler.sample(self._variants[variant].prepare()), sampler.calls

    def peak_memory(self, variant: str) -> int | None:
        call = self._variants[variant].prepare()
        meter = HostMemoryMeter()
        call()
        meter.call_returned()
        return meter.peak() if self._on_host else None


def answer(bench: Bench, request: dict[str, Any]) -> dict[str, Any]:
    try:
        return {"value": getattr(bench, request["action"])(**request["arguments"])}
    except CaseFailure as failure:
        return {"status": failure.status, "message": str(failure)}
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        variant = request["arguments"].get("variant")
        return {"status": "error", "message": f"{variant} raised {cause}" if variant else cause}


def _take_standard_streams() -> tuple[IO[bytes], IO[bytes]]:
    """Keeps the pipes for messages, so that nothing a framework prints or reads can reach them."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return requests, replies


def _listen(stream: IO[bytes], requests: "queue.SimpleQueue[dict[str, Any] | None]") -> None:
    for request in protocol.receive(stream):
        requests.put(request)
    # The runner is done or dead. A worker that is stuck in a call must go too.
    requests.put(None)
    time.sleep(SECONDS_TO_EXIT)
    os._exit(1)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        # The listener cannot run while native code holds the interpreter's lock.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    incoming, replies = _take_standard_streams()
    faulthandler.enable(all_threads=False)
    requests: queue.SimpleQueue[dict[str, Any] | None] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, requests), daemon=True).start()
    bench = Bench()
    while request := requests.get():
        protocol.send(replies, answer(bench, request))


if __name__ == "__main__":
    main()
