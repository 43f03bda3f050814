"""Failures that reach the user as a message, never as a traceback."""

from typing import Literal

Status = Literal["ok", "skipped", "wrong", "error", "timeout", "crashed"]


class BadCall(ValueError):
    """The run that was asked for makes no sense, and nothing was measured."""


class CaseFailure(Exception):
    """Ends one case with this status. The run goes on."""

    def __init__(self, status: Status, message: str) -> None:
        super().__init__(message)
        self.status: Status = status
