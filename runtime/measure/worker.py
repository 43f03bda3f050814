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
from typing import IO, Any

from ..errors import CaseFailure, users_traceback
from . import protocol
from .bench import Bench

SECONDS_TO_EXIT = 3.0
_PR_SET_PDEATHSIG = 1


def answer(bench: Bench, request: dict[str, Any]) -> dict[str, Any]:
    try:
        return {"value": getattr(bench, request["action"])(**request["arguments"])}
    except CaseFailure as failure:
        return {"status": failure.status, "message": str(failure)}
    except BaseException as error:  # Users' code may call sys.exit.
        cause = type(error).__name__ + (f"\n{users_traceback(error)}" if bench.runs_users_code else f": {error}")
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
    # With a compiler loaded, the last collections take longer than measuring a small input.
    gc.freeze()


if __name__ == "__main__":
    main()
