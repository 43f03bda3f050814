"""PyTorch, from 2.1."""

import atexit
import os
import shutil
import sys
import tempfile
import warnings
from collections.abc import Callable, Mapping
from types import FunctionType
from typing import Any, ClassVar

from ...linalg.plan import Call
from ..base import FrameworkUnavailable, Function, Target
from ..spelling import (
    Spelling,
    Template,
    all_finite,
    block_by_concatenation,
    eye,
    fallback_unless_finite,
    on_columns,
    reduction,
    subscript,
)


def _index(call: Call) -> Template:
    """PyTorch has no negative step: it takes the same elements forwards, and flips them."""
    indices = call.options["indices"]
    forwards = [each[::-1] if isinstance(each, range) and each.step < 0 else each for each in indices]
    kept = [each for each in indices if isinstance(each, range)]
    flipped = [axis for axis, each in enumerate(kept) if each.step < 0]
    text = f"{{0:atom}}[{subscript(forwards, call.arguments[0].shape)}]"
    return f"{text}.flip({flipped})" if flipped else text


def _triangular_solve(call: Call) -> Template:
    return on_columns(f"torch.linalg.solve_triangular({{0}}, {{1}}, upper={not call.options['lower']})")(call)


class TorchTarget(Target):
    name = "torch"
    module = "torch"
    modes = ("compile", "eager", "script")
    gpu_install_hint = "pip install torch (a CUDA build, not a +cpu one)"
    spellings: ClassVar[Mapping[str, Spelling]] = {
        "index": _index,
        "full": lambda call: (
            f"torch.full({list(call.shape)}, {float(call.options['value'])!r}, dtype={{dtype}}{{device}})"
        ),
        "eye": eye("{device}"),
        "block": block_by_concatenation("torch.cat"),
        "copy": "{0:atom}.clone()",
        "add_diagonal": "torch.diagonal_scatter({0}, torch.diagonal({0}) + {1:product})",
        "sum": reduction("torch.sum", "dim"),
        "mean": reduction("torch.mean", "dim"),
        "norm": reduction("torch.linalg.vector_norm", "dim"),
        "potrf": "torch.linalg.cholesky({0})",
        "trsm": _triangular_solve,
        "trsv": _triangular_solve,
        "require": "torch.where({1} <= {2}, {0}, torch.nan)",
        "getrf": "torch.linalg.lu_factor({0})",
        "getrs": on_columns("torch.linalg.lu_solve({0}[0], {0}[1], {1}, adjoint={transposed})"),
    }

    def placement(self, operand: str | None) -> str:
        return f", device={operand}.device" if operand else ""

    def fallback_body(self, fast: str, stable: str, outputs: int) -> list[str]:
        finite = all_finite("torch.isfinite({}).all()", outputs)
        return fallback_unless_finite(fast, stable, finite, "RuntimeError")

    def environment(self, threads: int, device: str) -> dict[str, str]:
        return super().environment(threads, device) | {
            # Two variants often generate the same kernel, and each must pay for compiling it.
            "TORCHINDUCTOR_FORCE_DISABLE_CACHES": "1",
            # A pool of compiler processes would outlive a case, and disturb the next one's samples.
            "TORCHINDUCTOR_COMPILE_THREADS": "1",
        }

    def configure(self, threads: int, device: str) -> None:
        torch = self.load()
        torch.set_num_threads(threads)
        torch.set_num_interop_threads(threads)
        torch.set_float32_matmul_precision("highest")
        # Kernels that an earlier run left on disk would hide the compile time.
        cache = tempfile.mkdtemp(prefix="specc-inductor-")
        os.environ.update(TORCHINDUCTOR_CACHE_DIR=cache, TRITON_CACHE_DIR=cache)
        atexit.register(shutil.rmtree, cache, ignore_errors=True)

    def has_gpu(self) -> bool:
        return bool(self.load().cuda.is_available())

    def device_memory(self, device: str) -> int | None:
        return int(self.load().cuda.mem_get_info()[0]) if device == "gpu" else None

    def memory_meter(self, device: str) -> Callable[[Callable[[], object]], int] | None:
        cuda = self.load().cuda

        def measure(call: Callable[[], object]) -> int:
            cuda.reset_peak_memory_stats()
            before = cuda.memory_allocated()
            call()
            return int(cuda.max_memory_allocated() - before)

        return measure if device == "gpu" else None

    def threads_in_effect(self) -> dict[str, int]:
        return super().threads_in_effect() | {"torch": self.load().get_num_threads()}

    def reset(self) -> None:
        if "torch._dynamo" in sys.modules:
            self.load().compiler.reset()

    def compile(self, function: Function, mode: str) -> Function:
        torch = self.load()
        if mode == "script":
            if not hasattr(torch.jit, "script"):
                raise FrameworkUnavailable(f"torch {torch.__version__} no longer has TorchScript")
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "`torch.jit.script` is deprecated")
                scripted = torch.jit.script(function)
            if scripted is function:
                raise FrameworkUnavailable("torch would run uncompiled: PYTORCH_JIT is 0")
            return scripted  # type: ignore[no-any-return]
        return _strictly_compiled(torch, function) if mode == "compile" else function

    def waiter(self, device: str) -> Callable[[Any], object] | None:
        synchronize = self.load().cuda.synchronize
        return (lambda _: synchronize()) if device == "gpu" else None

    def array_type(self) -> type:
        return self.load().Tensor  # type: ignore[no-any-return]

    def to_device(self, array: Any, device: str) -> Any:
        # A copy: PyTorch cannot share an array that is read-only or runs backwards.
        return self.load().from_numpy(array.copy(order="K")).to("cuda" if device == "gpu" else "cpu")

    def to_host(self, array: Any) -> Any:
        return array.detach().cpu().numpy()

    def dtype_of(self, dtype: str) -> object:
        return getattr(self.load(), dtype)


def _strictly_compiled(torch: Any, function: Function) -> Function:
    import torch._dynamo as dynamo

    is_compiling = getattr(torch.compiler, "is_compiling", None) or dynamo.is_compiling

    def traced(*operands: Any) -> Any:
        if not is_compiling():
            raise FrameworkUnavailable("torch.compile fell back to running uncompiled")
        return function(*operands)

    # Dynamo counts recompiles for each code object, and each memory order of the operands is one.
    own = FunctionType(traced.__code__.replace(), traced.__globals__, closure=traced.__closure__)
    dynamo.config.cache_size_limit = max(dynamo.config.cache_size_limit, 64)
    return torch.compile(own, fullgraph=True, dynamic=False)  # type: ignore[no-any-return]
