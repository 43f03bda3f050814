"""JAX."""

import functools
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, ClassVar

from ..base import FrameworkUnavailable, Function, Target
from ..spelling import Spelling, all_finite

# jnp.linalg.cholesky averages the two triangles, where NumPy reads the lower one.
_CHOLESKY = "lax.linalg.cholesky({0}, symmetrize_input=False)"
_TRIANGULAR_SOLVE = "solve_triangular({0}, {1}, lower={lower})"


def _wait(result: Any) -> None:
    if type(result) is tuple:
        for each in result:
            each.block_until_ready()
    else:
        result.block_until_ready()


class JaxTarget(Target):
    name = "jax"
    module = "jnp"
    modes = ("jit", "eager")
    compiles_fallback = True
    gpu_install_hint = 'pip install "jax[cuda12]"'
    spellings: ClassVar[Mapping[str, Spelling]] = {
        "copy": "{0:atom}",
        "add_diagonal": lambda call: f"{{0:atom}}.at[jnp.diag_indices({call.shape[0]})].add({{1}})",
        "cholesky": _CHOLESKY,
        "potrf": _CHOLESKY,
        "trsm": _TRIANGULAR_SOLVE,
        "trsv": _TRIANGULAR_SOLVE,
        "require": "jnp.where({1} <= {2}, {0}, jnp.nan)",
        "getrf": "lu_factor({0})",
        "getrs": "lu_solve({0}, {1}, trans={transposed:d})",
    }

    def fallback_body(self, fast: str, stable: str, outputs: int) -> list[str]:
        finite = all_finite("jnp.isfinite({}).all()", outputs)
        return [f"outcome = {fast}", f"return lax.cond({finite}, lambda: outcome, lambda: {stable})"]

    def environment(self, threads: int, device: str) -> dict[str, str]:
        return super().environment(threads, device) | {
            # XLA sizes its pool from these, and ignores OMP_NUM_THREADS.
            "PJRT_NPROC": str(threads),
            "NPROC": str(threads),
            # The references need their share of a GPU too.
            "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
            **({"JAX_PLATFORMS": "cpu"} if device == "cpu" else {}),
        }

    def configure(self, threads: int, device: str) -> None:
        config = self.load().config
        config.update("jax_enable_compilation_cache", False)
        config.update("jax_default_matmul_precision", "highest")

    def use_dtype(self, dtype: str) -> None:
        if dtype == "float64":
            self.load().config.update("jax_enable_x64", True)

    def has_gpu(self) -> bool:
        return any(device.platform == "gpu" for device in self.load().devices())

    def device_memory(self, device: str) -> int | None:
        stats = self.load().devices(device)[0].memory_stats() if device == "gpu" else None
        return stats["bytes_limit"] - stats["bytes_in_use"] if stats else None

    def threads_in_effect(self) -> dict[str, int]:
        self.load().devices()
        names = Path("/proc/self/task").glob("*/comm")
        # XLA has no call for this. Linux shows its pool; elsewhere there is only what it was told.
        seen = sum(name.read_bytes().startswith(b"tf_XLAEigen") for name in names)
        return super().threads_in_effect() | {"jax": seen or int(os.environ.get("PJRT_NPROC", os.cpu_count() or 1))}

    def versions(self) -> dict[str, str]:
        import jaxlib

        return super().versions() | {"jaxlib": jaxlib.__version__}

    def compile(self, function: Function, mode: str) -> Function:
        jax = self.load()
        if mode == "jit" and jax.config.jax_disable_jit:
            raise FrameworkUnavailable("jax would run uncompiled: JAX_DISABLE_JIT is set")
        if self.has_gpu() and jax.config.jax_default_matmul_precision != "highest":
            # The default on a GPU is TF32.
            function = functools.wraps(function)(jax.default_matmul_precision("highest")(function))
        return jax.jit(function) if mode == "jit" else function

    def waiter(self, device: str) -> Callable[[Any], object]:
        return _wait

    def array_type(self) -> type:
        return self.load().Array  # type: ignore[no-any-return]

    def to_device(self, array: Any, device: str) -> Any:
        jax = self.load()
        return jax.block_until_ready(jax.device_put(array, jax.devices(device)[0]))

    def is_finite(self, array: Any) -> bool:
        jax = self.load()
        # Inside the caller's own jit there is no value to look at.
        return isinstance(array, jax.core.Tracer) or super().is_finite(array)
