"""Results that are still being computed when a call returns. Only libraries that the benchmark loaded are asked."""

import sys
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import fields, is_dataclass
from types import SimpleNamespace
from typing import Any

Waiter = Callable[[Any], Any]

_DEEPEST = 8
_FINISHED = (int, float, complex, str, bytes)


def waiter_for(output: object, uses_gpu: bool) -> Waiter | None:
    """What finishes outputs like this one and returns them. None if they are finished, so they pay for no waiting."""
    leaves = _leaves(output)
    is_lazy = any(isinstance(leaf, Future | Iterator) for leaf in leaves)
    blocks = any(hasattr(leaf, "block_until_ready") for leaf in leaves)
    synchronisers = _gpu_synchronisers() if uses_gpu or any(map(_is_on_gpu, leaves)) else []
    if not blocks and not synchronisers:
        return _forced if is_lazy else None

    def wait(output: Any) -> Any:
        output = _forced(output) if is_lazy else output
        if blocks:
            for leaf in _leaves(output):
                if block := getattr(leaf, "block_until_ready", None):
                    block()
        for synchronise in synchronisers:
            synchronise()
        return output

    return wait


def _forced(value: Any, depth: int = _DEEPEST) -> Any:
    """With each future replaced by its result, and each iterator by one over its finished items."""
    if isinstance(value, Future):
        return value.result()
    if isinstance(value, Iterator):
        return iter(list(value))
    if depth and type(value) in (tuple, list):
        return type(value)(_forced(item, depth - 1) for item in value)
    if depth and type(value) is dict:
        return {key: _forced(item, depth - 1) for key, item in value.items()}
    return value


def wait_for_inputs(arguments: tuple[Any, ...]) -> None:
    """An iterator among them is the implementation's to consume."""
    finished = [leaf for leaf in _leaves(arguments) if not isinstance(leaf, Future | Iterator)]
    if wait := waiter_for(finished, uses_gpu=False):
        wait(finished)


def _leaves(value: Any, depth: int = _DEEPEST) -> list[Any]:
    parts: Any
    if not depth or hasattr(type(value), "block_until_ready"):
        return [value]
    if isinstance(value, tuple | list):
        # Looking through a million numbers would cost more than many a call.
        is_long = len(value) > 100 and isinstance(value[0], _FINISHED) and isinstance(value[-1], _FINISHED)
        parts = () if is_long else value
    elif isinstance(value, Mapping):
        return _leaves(list(value.values()), depth)
    elif is_dataclass(value):
        parts = [getattr(value, field.name, None) for field in fields(value)]
    elif isinstance(value, SimpleNamespace) or ("jax" in sys.modules and getattr(value, "__dict__", None)):
        return [value, *_leaves(vars(value), min(depth - 1, 2))]
    else:
        return [value]
    return [leaf for part in parts for leaf in _leaves(part, depth - 1)]


def _is_on_gpu(value: Any) -> bool:
    return getattr(value, "is_cuda", None) is True or hasattr(value, "__cuda_array_interface__")


def _gpu_synchronisers() -> list[Callable[[], object]]:
    found = []
    if (cupy := sys.modules.get("cupy")) and cupy.cuda.is_available():
        found.append(cupy.cuda.runtime.deviceSynchronize)
    if (numba_cuda := sys.modules.get("numba.cuda")) and numba_cuda.is_available():
        found.append(numba_cuda.synchronize)
    if (torch := sys.modules.get("torch")) and torch.cuda.is_initialized():
        found.append(torch.cuda.synchronize)
    if tensorflow := sys.modules.get("tensorflow"):
        found.append(tensorflow.test.experimental.sync_devices)
    return found
