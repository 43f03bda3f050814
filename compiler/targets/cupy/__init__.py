"""CuPy, from 13, with cuBLAS and cuSOLVER. It also runs every framework's `blas` references on a GPU."""

import importlib
import os
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any, ClassVar

from ...linalg.kernels import Toolkit
from ..base import FrameworkUnavailable
from ..numpy import InPlaceTarget
from ..spelling import Spelling, block_by_concatenation, with_arguments


class CupyTarget(InPlaceTarget):
    name = "cupy"
    module = "cp"
    devices = ("gpu",)
    interfaces = ("operator", "matmul", "einsum")
    # CuPy binds none of potri, trtri and gttrf.
    toolkit = Toolkit(blas=True, in_place=True, raises=True)
    reports_singularity = True
    gpu_install_hint = "pip install cupy-cuda12x nvmath-python (cupy-cuda13x for CUDA 13)"
    spellings: ClassVar[Mapping[str, Spelling]] = {
        "block": block_by_concatenation("cp.concatenate"),
        "copy": '{0:atom}.copy(order="K")',
        "einsum": with_arguments('cp.einsum("{subscripts}", *, optimize=True)'),
        # CuPy's einsum would make this a batch of 1 x 1 products.
        "row_dots": "({0:product} * {1:unary}).sum(axis=1)",
        "inv": "checked(cp.linalg.inv, {0})",
        "solve": "checked(cp.linalg.solve, {0}, {1})",
        "cholesky": "checked(cp.linalg.cholesky, {0})",
    }

    def literal(self, value: float) -> str:
        # CuPy 13 promotes by value, so a large integer could widen a float32 array.
        return repr(float(value))

    def load(self) -> ModuleType:
        cupy = super().load()
        try:
            importlib.import_module("nvmath.bindings.cublas")
        except Exception as error:
            message = f"cupy needs nvmath-python ({error}); install it with: pip install nvmath-python"
            raise FrameworkUnavailable(message) from error
        return cupy

    def environment(self, threads: int, device: str) -> dict[str, str]:
        # The driver keeps compiled kernels on disk too.
        return super().environment(threads, device) | {"CUDA_CACHE_DISABLE": "1"}

    def configure(self, threads: int, device: str) -> None:
        # Not in `environment`, which another framework's worker lacks. CuPy reads both on first use.
        os.environ.update(CUPY_TF32="0", CUPY_CACHE_IN_MEMORY="1")

    def use_dtype(self, dtype: str) -> None:
        if dtype == "float32" and int(os.environ.get("CUPY_TF32") or 0) > 0:
            raise FrameworkUnavailable("cupy would compute in TF32, not float32: unset CUPY_TF32")

    def has_gpu(self) -> bool:
        runtime = self.load().cuda.runtime
        try:
            return bool(runtime.getDeviceCount())
        except runtime.CUDARuntimeError:
            return False

    def device_memory(self, device: str) -> int | None:
        cupy = self.load()
        return int(cupy.cuda.runtime.memGetInfo()[0] + cupy.get_default_memory_pool().free_bytes())

    def memory_meter(self, device: str) -> Callable[[Callable[[], object]], int]:
        pool = self.load().get_default_memory_pool()

        def measure(call: Callable[[], object]) -> int:
            # An emptied pool grows to the most that the call holds, and stays there.
            pool.free_all_blocks()
            before = pool.total_bytes()
            call()
            return int(pool.total_bytes() - before)

        return measure

    def versions(self) -> dict[str, str]:
        versions = super().versions() | {"nvmath-python": importlib.import_module("nvmath").__version__}
        if not self.has_gpu():
            return versions
        cuda = self.load().cuda
        cublas, cusolver = (
            importlib.import_module(f"cupy_backends.cuda.libs.{name}") for name in ("cublas", "cusolver")
        )
        return versions | {
            "gpu": cuda.runtime.getDeviceProperties(cuda.runtime.getDevice())["name"].decode(),
            "cuda": _cuda_version(cuda.runtime.runtimeGetVersion()),
            "cuda driver": _cuda_version(cuda.runtime.driverGetVersion()),
            "cublas": _cublas_version(cublas.getVersion(cuda.device.get_cublas_handle())),
            "cublas (nvmath-python)": _nvmath_cublas_version(),
            "cusolver": ".".join(map(str, cusolver._getVersion())),
        }

    def reset(self) -> None:
        # The framework under test cannot use what CuPy's pool holds on to.
        self.load().get_default_memory_pool().free_all_blocks()

    def waiter(self, device: str) -> Callable[[Any], object]:
        synchronize = self.load().cuda.runtime.deviceSynchronize
        return lambda _: synchronize()

    def array_type(self) -> type:
        return self.load().ndarray  # type: ignore[no-any-return]

    def to_device(self, array: Any, device: str) -> Any:
        return self.load().asarray(array)

    def to_host(self, array: Any) -> Any:
        return self.load().asnumpy(array)


def _cuda_version(number: int) -> str:
    return f"{number // 1000}.{number % 1000 // 10}"


def _cublas_version(number: int) -> str:
    return f"{number // 10000}.{number // 100 % 100}.{number % 100}"


def _nvmath_cublas_version() -> str:
    """It may be another copy than CuPy's."""
    cublas = importlib.import_module("nvmath.bindings.cublas")
    return ".".join(str(cublas.get_property(part)) for part in range(3))
