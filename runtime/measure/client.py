"""The runner's end of a worker process."""

import os
import queue
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from typing import IO, Any, cast

import psutil

from ..errors import CaseFailure
from . import protocol

SECONDS_TO_EXIT = 5.0
SECONDS_FOR_OWN_SIGNAL = 1.0
LOG_BYTES_TO_READ, LAST_WORDS_LENGTH = 100_000, 1600


def _undertaker(group: int) -> "subprocess.Popen[bytes] | None":
    """Kills the worker's process group when its input closes, which even `kill -9` of the runner does."""
    if os.name != "posix":
        return None
    command = ["/bin/sh", "-c", f"read _; kill -s KILL -- -{group}"]
    quiet = subprocess.DEVNULL
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True)


def _resume(process: psutil.Process) -> None:
    with suppress(psutil.Error):
        process.resume()


class Worker:
    def __init__(self, environment: Mapping[str, str], python: str | None = None) -> None:
        self.environment = {**os.environ, **environment}
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the process)
        # -P keeps a user's `random.py` in the current folder from shadowing a library.
        self._process = subprocess.Popen(
            [python or sys.executable, "-P", "-m", f"{__package__}.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=self.environment,
            process_group=0 if os.name == "posix" else None,
        )
        self._undertaker = _undertaker(self._process.pid)
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies: queue.SimpleQueue[dict[str, Any] | None] = queue.SimpleQueue()
        self._busy = False
        # A thread, because only POSIX can wait on a pipe with a time limit.
        threading.Thread(target=self._listen, daemon=True).start()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def request(self, action: str, timeout: float | None = None, **arguments: object) -> Any:
        """The worker's answer. Raises CaseFailure, or TimeoutError after ending the worker."""
        self._busy = True
        with suppress(OSError):  # The listener reports a dead worker.
            protocol.send(self._requests, {"action": action, "arguments": arguments})
        try:
            reply = self._replies.get(timeout=timeout and min(timeout, threading.TIMEOUT_MAX))
        except queue.Empty:
            self.close()
            raise TimeoutError from None
        self._busy = False
        if reply is None:
            raise CaseFailure("crashed", self._post_mortem(arguments.get("variant")))
        if "status" in reply:
            raise CaseFailure(reply["status"], reply["message"])
        return reply["value"]

    @contextmanager
    def paused(self) -> Iterator[None]:
        with ExitStack() as stack:
            with suppress(psutil.Error):
                worker = psutil.Process(self._process.pid)
                # On Windows, a virtual environment's python only launches the real one.
                for process in (worker, *(worker.children() if os.name == "nt" else ())):
                    process.suspend()
                    stack.callback(_resume, process)
            yield

    def close(self) -> None:
        """Ends the worker and whatever it started. An idle one may first tidy up."""
        descendants = []
        with suppress(psutil.Error):
            descendants = psutil.Process(self._process.pid).children(recursive=True) if self.alive else []
        with suppress(OSError):
            self._requests.close()
        try:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(0 if self._busy else SECONDS_TO_EXIT)
        finally:
            self._process.kill()
            if self._undertaker and self._undertaker.returncode is None:
                self._undertaker.communicate()
            self._process.wait()
            for descendant in descendants:
                with suppress(psutil.Error):
                    descendant.kill()
            self._log.close()

    def _listen(self) -> None:
        with cast(IO[bytes], self._process.stdout) as stream:
            for reply in protocol.receive(stream):
                self._replies.put(reply)
        self._replies.put(None)

    def _post_mortem(self, variant: object) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(SECONDS_TO_EXIT)
        if self._process.returncode == -signal.SIGTERM:
            # A scheduler ends a job's processes one by one, and that is no crash of the case.
            time.sleep(SECONDS_FOR_OWN_SIGNAL)
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - LOG_BYTES_TO_READ))
        # Python ends its report of a crash with this list, which is longer than the traceback.
        log = re.sub(r"^Extension modules: .*", "", self._log.read().decode(errors="replace"), flags=re.MULTILINE)
        last_words = log.strip()[-LAST_WORDS_LENGTH:]
        self.close()
        message = f"the worker {_ending(self._process.returncode)}"
        if variant:
            message += f" while running {variant}"
        return f"{message}; its last output was:\n{last_words}" if last_words else message


class Seat:
    """Holds one worker at a time, and replaces it when it has died."""

    def __init__(self, environment: Mapping[str, str], python: str | None = None) -> None:
        self._environment, self._python = environment, python
        self._worker: Worker | None = None

    @property
    def is_taken(self) -> bool:
        return self._worker is not None and self._worker.alive

    def worker(self) -> Worker:
        if self._worker is None or not self._worker.alive:
            self.close()
            self._worker = Worker(self._environment, self._python)
        return self._worker

    def paused(self) -> AbstractContextManager[None]:
        return self._worker.paused() if self._worker and self._worker.alive else nullcontext()

    def close(self) -> None:
        if self._worker is not None:
            self._worker.close()


def _ending(code: int) -> str:
    if code >= 0:
        return f"exited with status {code}"
    try:
        name = signal.Signals(-code).name
    except ValueError:
        name = f"signal {-code}"
    return f"was killed by {name}" + (" (often a lack of memory)" if name == "SIGKILL" else "")
