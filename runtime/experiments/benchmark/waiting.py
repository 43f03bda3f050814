"""Results that are still being computed when a call returns. Only libraries that the benchmark loaded are asked."""

import sys
from collections.abc import Callable, Coroutine, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import fields, is_dataclass
from functools import cache
from io import IOBase
from types import SimpleNamespace
from typing import Any

Waiter = Callable[[Any], Any]

_DEEPEST = 8
_FINISHED = (int, float, complex, str, bytes)
# Their arrays hold values, or are waited for in their own way. Anything else with `__array__` may only compute then.
_EAGER_LIBRARIES = frozenset(
    {
        "PIL",
        "cudf",
        "cupy",
        "jax",
        "jaxlib",
        "numba",
        "numpy",
        "pandas",
        "polars",
        "pyarrow",
        "tensorflow",
        "torch",
        "xarray",
    }
)


def waiter_for(output: object, uses_gpu: bool) -> Waiter | None:
    """What finishes outputs like this one and returns them. None if they are finished, so they pay for no waiting."""
    parts = leaves(output)
    is_lazy = any(map(_is_pending, parts))
    blocks = any(map(_blocker, parts))
    synchronisers = _gpu_synchronisers() if uses_gpu or any(map(_is_on_gpu, parts)) else []
    if not blocks and not synchronisers:
        return forced if is_lazy else None

    def wait(output: Any) -> Any:
        output = forced(output) if is_lazy else output
        if blocks:
            for leaf in leaves(output):
                if block := _blocker(leaf):
                    block()
        for synchronise in synchronisers:
            synchronise()
        return output

    return wait


def _is_pending(value: object) -> bool:
    return isinstance(value, Future | Coroutine | Iterator) and not isinstance(value, IOBase)


def _blocker(value: Any) -> Callable[[], object] | None:
    kind: type = type(value)
    if isinstance(value, type):
        return None
    if hasattr(value, "block_until_ready"):
        return value.block_until_ready  # type: ignore[no-any-return]
    if hasattr(kind, "__dask_graph__") and value.__dask_graph__() is not None:
        return value.compute  # type: ignore[no-any-return]
    return value.__array__ if _may_compute_on_conversion(kind) else None


@cache
def _may_compute_on_conversion(kind: type) -> bool:
    libraries = {base.__module__.partition(".")[0] for base in kind.__mro__}
    return hasattr(kind, "__array__") and libraries.isdisjoint(_EAGER_LIBRARIES)


@cache
def _event_loop() -> Any:
    import asyncio

    return asyncio.new_event_loop()


def forced(value: Any, depth: int = _DEEPEST) -> Any:
    """With each future and coroutine replaced by its result, and each iterator by one over its finished items."""
    if isinstance(value, Future):
        return value.result()
    if isinstance(value, Coroutine):
        return _event_loop().run_until_complete(value)
    if _is_pending(value):
        return iter(list(value))
    if depth and type(value) in (tuple, list):
        return type(value)(forced(item, depth - 1) for item in value)
    if depth and type(value) is dict:
        return {key: forced(item, depth - 1) for key, item in value.items()}
    return value


def wait_for_inputs(arguments: tuple[Any, ...]) -> None:
    """What is lazy among them is the implementation's to compute."""
    begun = [leaf for leaf in leaves(arguments) if hasattr(leaf, "block_until_ready") or _is_on_gpu(leaf)]
    if wait := waiter_for(begun, uses_gpu=False):
        wait(begun)


def leaves(value: Any, depth: int = _DEEPEST) -> list[Any]:
    parts: Any
    if not depth or _blocker(value):
        return [value]
    if isinstance(value, tuple | list):
        # Looking through a million numbers would cost more than many a call.
        is_long = len(value) > 100 and isinstance(value[0], _FINISHED) and isinstance(value[-1], _FINISHED)
        parts = () if is_long else value
    elif isinstance(value, Mapping):
        return leaves(list(value.values()), depth)
    elif is_dataclass(value):
        parts = [getattr(value, field.name, None) for field in fields(value)]
    elif isinstance(value, SimpleNamespace) or ("jax" in sys.modules and getattr(value, "__dict__", None)):
        return [value, *leaves(vars(value), min(depth - 1, 2))]
    else:
        return [value]
    return [leaf for part in parts for leaf in leaves(part, depth - 1)]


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
