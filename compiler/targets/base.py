"""What the emitter, `compile_spec` and the runtime need from a framework. It is imported only when used."""

import importlib
import importlib.util
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any, ClassVar

from ..linalg.kernels import Toolkit
from ..linalg.plan import Call
from .library import Library, load_library
from .spelling import SHARED, Code, Spelling, Template

Function = Callable[..., Any]
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class FrameworkUnavailable(RuntimeError):
    """A framework, a device or a mode that was asked for cannot be had here."""


class Target(ABC):
    name: ClassVar[str]
    # What emitted source calls the framework's array module.
    module: ClassVar[str]
    # The first is the default.
    modes: ClassVar[tuple[str, ...]] = ("eager",)
    devices: ClassVar[tuple[str, ...]] = ("cpu", "gpu")
    interfaces: ClassVar[tuple[str, ...]] = ("operator", "matmul", "multi_dot", "einsum")
    toolkit: ClassVar[Toolkit] = Toolkit()
    # A kernel that is in neither this table nor the shared one is a function in the target's kernels.py.
    spellings: ClassVar[Mapping[str, Spelling]] = {}
    # Whether a singular matrix raises by itself. If not, the result is just not finite.
    reports_singularity: ClassVar[bool] = False
    # Whether its compiler takes the choice between a fast plan and its fallback. If not, Python makes it.
    compiles_fallback: ClassVar[bool] = False
    gpu_install_hint: ClassVar[str] = ""

    # Source

    def in_mode(self, mode: str) -> "Target":
        """The target to plan and write source for, where a mode has other kernels."""
        return self

    @property
    def library(self) -> Library:
        return load_library(self.name, self.module)

    def spelling(self, call: Call) -> Template | None:
        spelling = self.spellings.get(call.kernel) or SHARED.get(call.kernel)
        return spelling(call) if callable(spelling) else spelling

    def literal(self, value: float) -> str:
        # A large integer would overflow the integers that frameworks convert literals to.
        return repr(value if abs(value) < 2**24 else float(value))

    def placement(self, operand: str | None) -> str:
        """The device for arrays that the formula makes itself."""
        return ""

    def returned(self, code: Code, call: Call, dtype: str) -> str:
        return code.text

    def fallback_body(self, fast: str, stable: str, outputs: int) -> list[str]:
        """The lines that return the call `fast`, or the call `stable` if one of its guards fails."""
        return ["try:", f"    return {fast}", "except np.linalg.LinAlgError:", f"    return {stable}"]

    def for_dtype(self, source: str, dtype: str) -> str:
        return source

    # Running

    @property
    def install_hint(self) -> str:
        return f'pip install ".[{self.name}]" in a clone of specc'

    def installed(self) -> bool:
        return importlib.util.find_spec(self.name) is not None

    def load(self) -> ModuleType:
        try:
            return importlib.import_module(self.name)
        except Exception as error:
            message = f"{self.name} cannot be imported ({error}); install it with: {self.install_hint}"
            raise FrameworkUnavailable(message) from error

    def checked_mode(self, mode: str | None) -> str:
        chosen = (mode or self.modes[0]).lower()
        if chosen not in self.modes:
            raise ValueError(f"{self.name} has no mode {mode!r}; choose from {', '.join(self.modes)}")
        return chosen

    def environment(self, threads: int, device: str) -> dict[str, str]:
        """Thread pools are sized when their library loads, so a worker starts with these."""
        return dict.fromkeys(_THREAD_VARIABLES, str(threads))

    def start(self, threads: int, device: str, dtype: str) -> None:
        """Take over this process for measuring."""
        import scipy.linalg  # noqa: F401  (its OpenBLAS must be loaded to be limited)
        import threadpoolctl

        self.load()
        self.configure(threads, device)
        self.require_device(device)
        self.use_dtype(dtype)
        threadpoolctl.threadpool_limits(threads)

    def require_device(self, device: str) -> None:
        self.load()
        if device not in self.devices:
            raise FrameworkUnavailable(f"{self.name} runs on {' or '.join(self.devices)}, not on {device}")
        if device == "gpu" and not self.has_gpu():
            raise FrameworkUnavailable(
                f"{self.name} finds no GPU; it needs an NVIDIA driver and: {self.gpu_install_hint}"
            )

    def configure(self, threads: int, device: str) -> None:  # noqa: B027
        """Bind the framework's own threads, and switch off whatever would hide compile time."""

    def use_dtype(self, dtype: str) -> None:  # noqa: B027
        """Make sure that this dtype is the one computed in."""

    def has_gpu(self) -> bool:
        return False

    def available_devices(self) -> tuple[str, ...]:
        self.load()
        return tuple(device for device in self.devices if device == "cpu" or self.has_gpu())

    def device_memory(self, device: str) -> int | None:
        """The free bytes of a GPU."""
        return None

    def memory_meter(self, device: str) -> Callable[[Callable[[], object]], int] | None:
        """Makes a call, and gives the most that the framework's own allocator held for it."""
        return None

    def threads_in_effect(self) -> dict[str, int]:
        return {name: pool["num_threads"] for name, pool in _thread_pools().items()}

    def versions(self) -> dict[str, str]:
        import numpy
        import scipy

        versions = {
            self.name: str(self.load().__version__),
            "numpy": numpy.__version__,
            "scipy": scipy.__version__,
        }
        for name, pool in _thread_pools().items():
            if pool["user_api"] == "blas":
                versions[name] = " ".join(filter(None, (pool["version"], pool.get("architecture"))))
        return versions

    def reset(self) -> None:  # noqa: B027
        """Forget what was compiled for the last case."""

    def compile(self, function: Function, mode: str) -> Function:
        """The function in this mode. It never runs uncompiled in a compiled one."""
        return function

    def waiter(self, device: str) -> Callable[[Any], object] | None:
        """Waits for a call's result, where calls return before they finish."""
        return None

    @abstractmethod
    def array_type(self) -> type: ...

    @abstractmethod
    def to_device(self, array: Any, device: str) -> Any:
        """From a NumPy array."""

    def to_host(self, array: Any) -> Any:
        import numpy

        return numpy.asarray(array)

    def dtype_of(self, dtype: str) -> object:
        """What an array's `dtype` compares equal to."""
        import numpy

        return numpy.dtype(dtype)

    def is_failed_factorisation(self, error: Exception) -> bool:
        """Compiled modes wrap their errors, so only the message tells."""
        return any(words in str(error) for words in ("singular", "not invertible", "positive-definite", "is zero"))

    def is_finite(self, array: Any) -> bool:
        import numpy

        return bool(numpy.isfinite(self.to_host(array)).all())


def _thread_pools() -> dict[str, dict[str, Any]]:
    """Named after the package that brought each, since NumPy and SciPy each load an OpenBLAS."""
    from pathlib import Path

    import threadpoolctl

    pools = {}
    for pool in threadpoolctl.threadpool_info():
        folders = [part.removesuffix(".libs") for part in Path(pool["filepath"]).parts]
        owner = next((part for part in reversed(folders) if part in ("numpy", "scipy", "torch")), None)
        pools[f"{pool['internal_api']} ({owner})" if owner else pool["internal_api"]] = pool
    return pools
