"""Failures that reach the user as a message, never as a traceback."""

import traceback
from pathlib import Path
from typing import Literal

Status = Literal["ok", "skipped", "wrong", "error", "timeout", "crashed"]

LONGEST_TRACEBACK = 6000


class BadCall(ValueError):
    """The run that was asked for makes no sense, and nothing was measured."""


class CaseFailure(Exception):
    """Ends one case with this status. The run goes on."""

    def __init__(self, status: Status, message: str) -> None:
        super().__init__(message)
        self.status: Status = status


def users_traceback(error: BaseException) -> str:
    """The traceback of a benchmark's own code, without the frames that called it."""
    described = traceback.TracebackException.from_exception(error)
    ours = (str(Path(__file__).parent), "<frozen ")
    described.stack[:] = [frame for frame in described.stack if not frame.filename.startswith(ours)]
    text = "".join(described.format()).strip()
    half = LONGEST_TRACEBACK // 2
    return text if len(text) <= LONGEST_TRACEBACK else f"{text[:half]}\n…\n{text[-half:]}"
