"""Shares the specs' pages of a large folder among processes.

Each is started as a module and given its whole share, so it needs no fork, and ends by itself if the command is killed.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ..results.machine import usable_cores
from .folder import DerivedFiles
from .pages import Pages
from .spec_files import SpecResults, write_spec_files

# Fewer results than this take less time than starting a process for them.
RESULTS_FOR_A_WRITER = 2_000
MOST_WRITERS = 7
# The command's own process has the front page, the Markdown and the CSV to write too.
_OWN_SHARE = 0.6


@contextmanager
def writing_spec_files(specs: Sequence[SpecResults], pages: Pages, derived: DerivedFiles) -> Iterator[None]:
    """The other processes write while the body runs."""
    own, *others = _shares(specs)
    with ExitStack() as stack:
        writers = [stack.enter_context(_writer(share, pages, derived.folder)) for share in others if share]
        write_spec_files(own, pages, derived)
        yield
        for writer in writers:
            answer, _ = writer.communicate()
            if writer.returncode:
                raise OSError(f"a process that was writing pages ended with status {writer.returncode}")
            derived.refused |= pickle.loads(answer)


def _shares(specs: Sequence[SpecResults]) -> list[list[SpecResults]]:
    total = sum(len(spec.shown) for spec in specs)
    writers = min(usable_cores() - 1, MOST_WRITERS, total // RESULTS_FOR_A_WRITER)
    shares: list[list[SpecResults]] = [[] for _ in range(1 + writers)]
    before = 0
    for spec in specs:
        shares[int(before / total * (_OWN_SHARE + writers) + 1 - _OWN_SHARE)].append(spec)
        before += len(spec.shown)
    return shares


@contextmanager
def _writer(share: Sequence[SpecResults], pages: Pages, folder: Path) -> Iterator["subprocess.Popen[bytes]"]:
    with tempfile.TemporaryFile() as work:
        pickle.dump((share, pages, folder), work)
        work.seek(0)
        process = subprocess.Popen([sys.executable, "-P", "-m", __name__], stdin=work, stdout=subprocess.PIPE)
    with process:
        try:
            yield process
        finally:
            process.kill()


def _main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()
    share, pages, folder = pickle.load(sys.stdin.buffer)
    derived = DerivedFiles(folder)
    write_spec_files(share, pages, derived)
    pickle.dump(derived.refused, sys.stdout.buffer)
    # Freeing the results one by one would only keep the command waiting.
    sys.stdout.flush()
    os._exit(0)


if __name__ == "__main__":
    _main()
