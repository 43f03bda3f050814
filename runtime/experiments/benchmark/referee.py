"""The check of the outputs for one input."""

import hashlib
import pickle
import time
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from specc.schema import BenchmarkSpec

from ...errors import CaseFailure, users_traceback
from ...measure.timer import SLOW_CALL
from ..interface import Accuracy
from .agreement import Agreement
from .arguments import Arguments, InputSet, by_name
from .doubts import DOUBTS, IN_PLACE, NO_EQUALITY, OUTPUT_ALONE
from .loading import load_function
from .outputs import on_host
from .waiting import forced


class Referee:
    """Without a validator, it must see the baseline's output first."""

    def __init__(self, spec: BenchmarkSpec, inputs: InputSet) -> None:
        self._spec = spec
        self._inputs = inputs
        self._expected: object = None
        # What the baseline left in its arguments and did not return: part of its answer, or only scratch.
        self._left_behind: dict[str, object] = {}
        # Digests of the input with each output that the validator took long to accept.
        self.accepted: set[str] = set()

    def check(
        self, name: str, output: object, changed: Arguments | None, seen: bytes | None
    ) -> tuple[str | None, Accuracy | None]:
        """What checked it, and its error if that is known.

        `changed` is its arguments, if it changed them, and `seen` the digest of those and the output.
        """
        if self._spec.validator:
            return self._validated(output, changed, seen), None
        # The answer of a function that works in place is in its arguments.
        answer = on_host(changed if output is None else output)
        if name == self._spec.baseline and self._expected is None:
            self._expected = answer
            if changed and output is not None:
                self._left_behind = self._not_returned(changed, answer)
        elif self._expected is not None and len(self._spec.implementations) > 1:
            agreement = self._agreement()
            accuracy = agreement.compare(answer, self._expected)
            if agreement.is_partial:
                return NO_EQUALITY, None
            return "baseline" if self._leaves_the_same(changed) else OUTPUT_ALONE, accuracy
        return None, None

    def _agreement(self) -> Agreement:
        return Agreement(self._spec.tolerance, by_name(self._inputs.original).values())

    def _not_returned(self, changed: Arguments, answer: object) -> dict[str, object]:
        parts = [*answer.values()] if isinstance(answer, dict) else answer if isinstance(answer, list) else []
        before = _held(self._inputs.fresh())
        return {
            argument: value
            for argument, value in _held(changed).items()
            if digest(value) != digest(before[argument])
            and not any(Agreement(0).holds(part, value) for part in (answer, *parts))
        }

    def _leaves_the_same(self, changed: Arguments | None) -> bool:
        own = _held(changed) if changed and self._left_behind else {}
        return all(
            argument in own
            and (digest(own[argument]) == digest(value) or self._agreement().holds(own[argument], value))
            for argument, value in self._left_behind.items()
        )

    def _validated(self, output: object, changed: Arguments | None, seen: bytes | None) -> str:
        assert self._spec.validator
        is_in_place = output is None and changed is not None
        try:
            self._validate(load_function(self._spec.validator), output, seen)
        except CaseFailure as failure:
            raise CaseFailure(failure.status, f"{failure}\n{DOUBTS[IN_PLACE]}") if is_in_place else failure from None
        return IN_PLACE if is_in_place else "validator"

    def _validate(self, validator: Callable[..., Any], output: object, seen: bytes | None) -> None:
        if self.accepted and self._with_input(seen) in self.accepted:
            return
        start = time.perf_counter()
        try:
            # Its own copy: the output may be a view of the shared one.
            # The body of one that yields, or is a coroutine, has yet to run.
            verdict = forced(validator(*self._inputs.fresh(), output))
        except AssertionError as error:
            raise CaseFailure("wrong", f"the validator refused its output\n{users_traceback(error)}") from None
        except (Exception, SystemExit) as error:
            raise CaseFailure("error", f"the validator failed on its output\n{users_traceback(error)}") from None
        if any(map(_is_false, verdict if isinstance(verdict, tuple | list | Iterator) else [verdict])):
            raise CaseFailure("wrong", "the validator returned False")
        if time.perf_counter() - start > SLOW_CALL and (proof := self._with_input(seen)):
            self.accepted.add(proof)

    def _with_input(self, seen: bytes | None) -> str | None:
        """Another worker's input differs if the generator is not seeded."""
        return (self._input_digest + seen).hex() if seen and self._input_digest else None

    @cached_property
    def _input_digest(self) -> bytes | None:
        return digest(self._inputs.original)


def _is_false(verdict: Any) -> bool:
    return (isinstance(verdict, bool) or getattr(verdict, "dtype", None) == np.bool_) and not np.all(verdict)


def _held(arguments: Arguments) -> dict[str, object]:
    """An iterator holds no answer, and may have no end."""
    return {name: on_host(value) for name, value in by_name(arguments).items() if not isinstance(value, Iterator)}


def digest(*values: object) -> bytes | None:
    """Equal only for values that are the same, bit for bit. None if they cannot be pickled."""
    hashed = hashlib.sha1(usedforsecurity=False)
    try:
        hashed.update(pickle.dumps(values, protocol=5, buffer_callback=lambda buffer: hashed.update(buffer.raw())))
    except Exception:
        return None
    return hashed.digest()
