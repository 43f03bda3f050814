"""TensorFlow."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from ...linalg.kernels import Toolkit
from ...linalg.plan import Call
from ..base import FrameworkUnavailable, Function, Target
from ..spelling import (
    MATMUL,
    Binding,
    Code,
    Spelling,
    Template,
    all_finite,
    block_by_concatenation,
    by_columns,
    fallback_unless_finite,
    on_columns,
    reduction,
)


def _product(of_matrices: Template) -> Callable[[Call], Template]:
    """TensorFlow's products take only matrices."""

    def spell(call: Call) -> Template:
        match [len(argument.shape) for argument in call.arguments]:
            case [2, 1]:
                return "tf.linalg.matvec({0}, {1})"
            case [1, 2]:
                return "tf.linalg.matvec({1}, {0}, transpose_a=True)"
            case [1, 1]:
                return "tf.tensordot({0}, {1}, 1)"
        return of_matrices

    return spell


_TRIANGULAR_SOLVE = on_columns("tf.linalg.triangular_solve({0}, {1}, lower={lower})")


class TensorflowTarget(Target):
    name = "tensorflow"
    module = "tf"
    modes = ("function", "xla", "eager")
    interfaces = ("operator", "matmul", "einsum", "tridiagonal_matmul")
    gpu_install_hint = 'pip install "tensorflow[and-cuda]"'
    spellings: ClassVar[Mapping[str, Spelling]] = {
        "transpose": "tf.transpose({0})",
        "diagonal": "tf.linalg.diag_part({0})",
        "full": "tf.fill({shape}, tf.constant({value!r}, {dtype}))",
        "diag": "tf.linalg.diag({0})",
        "block": block_by_concatenation("tf.concat"),
        "copy": "{0:atom}",
        "log": "tf.math.log({0})",
        "add_diagonal": "tf.linalg.set_diag({0}, tf.linalg.diag_part({0}) + {1:product})",
        "sum": reduction("tf.reduce_sum"),
        "mean": reduction("tf.reduce_mean"),
        "norm": reduction("tf.norm"),
        "trace": "tf.linalg.trace({0})",
        "matmul": _product(MATMUL),
        "matmul_function": _product("tf.matmul({0}, {1})"),
        "outer": Code("{0:atom}[:, None] * {1:atom}[None, :]", Binding.product),
        "solve": on_columns("tf.linalg.solve({0}, {1})"),
        "tridiagonal_matmul": on_columns('tf.linalg.tridiagonal_matmul({0}, {1}, diagonals_format="matrix")'),
        "matmul_by_columns": by_columns("tf.linalg.matvec(a, b[:, j])"),
        "potrf": "tf.linalg.cholesky({0})",
        "trsm": _TRIANGULAR_SOLVE,
        "trsv": _TRIANGULAR_SOLVE,
        "require": 'tf.where({1} <= {2}, {0}, tf.constant(float("nan"), {dtype}))',
        "largest": "tf.reduce_max(tf.abs({0}))",
        "smallest": "tf.reduce_min(tf.abs({0}))",
        "probe": "tf.cos(tf.range({shape[0]}, dtype={dtype}) ** 2)",
        "getrf": "tf.linalg.lu({0})",
        "lu_diagonal": "tf.linalg.diag_part({0}[0])",
    }

    def in_mode(self, mode: str) -> Target:
        return _XlaTarget() if mode == "xla" else self

    def fallback_body(self, fast: str, stable: str, outputs: int) -> list[str]:
        finite = all_finite("tf.reduce_all(tf.math.is_finite({}))", outputs)
        return fallback_unless_finite(fast, stable, finite, "tf.errors.InvalidArgumentError")

    def environment(self, threads: int, device: str) -> dict[str, str]:
        return super().environment(threads, device) | {
            "TF_CPP_MIN_LOG_LEVEL": "2",
            "TF_NUM_INTRAOP_THREADS": str(threads),
            "PJRT_NPROC": str(threads),
            "TF_NUM_INTEROP_THREADS": "1",
            "TF_FORCE_GPU_ALLOW_GROWTH": "true",
            **({"CUDA_VISIBLE_DEVICES": "-1"} if device == "cpu" else {}),
        }

    def configure(self, threads: int, device: str) -> None:
        threading = self.load().config.threading
        threading.set_intra_op_parallelism_threads(threads)
        # Operations side by side would each bring threads of their own.
        threading.set_inter_op_parallelism_threads(1)

    def use_dtype(self, dtype: str) -> None:
        if dtype == "float32" and self.has_gpu():
            self.load().config.experimental.enable_tensor_float_32_execution(False)

    def has_gpu(self) -> bool:
        return bool(self.load().config.list_physical_devices("GPU"))

    def memory_meter(self, device: str) -> Callable[[Callable[[], object]], int]:
        config, name = self.load().config.experimental, f"{device.upper()}:0"

        def measure(call: Callable[[], object]) -> int:
            config.reset_memory_stats(name)
            before = config.get_memory_info(name)["current"]
            call()
            return max(0, int(config.get_memory_info(name)["peak"] - before))

        return measure

    def threads_in_effect(self) -> dict[str, int]:
        threads = self.load().config.threading.get_intra_op_parallelism_threads()
        return super().threads_in_effect() | {"tensorflow": threads}

    def compile(self, function: Function, mode: str) -> Function:
        tf = self.load()
        if mode == "eager":
            return function
        if tf.config.functions_run_eagerly():
            raise FrameworkUnavailable("tensorflow would run uncompiled: run_functions_eagerly is on")
        return tf.function(function, autograph=False, jit_compile=mode == "xla")  # type: ignore[no-any-return]

    def waiter(self, device: str) -> Callable[[Any], object] | None:
        synchronize = self.load().test.experimental.sync_devices
        return (lambda _: synchronize()) if device == "gpu" else None

    def array_type(self) -> type:
        tf = self.load()
        return tf.Tensor | tf.Variable  # type: ignore[no-any-return]

    def to_device(self, array: Any, device: str) -> Any:
        tf = self.load()
        with tf.device(f"/{device.upper()}:0"):
            return tf.identity(tf.constant(array))

    def dtype_of(self, dtype: str) -> object:
        return self.load().as_dtype(dtype)

    def is_finite(self, array: Any) -> bool:
        # Inside the caller's own tf.function there is no value to look at.
        return self.load().is_symbolic_tensor(array) or super().is_finite(array)


class _XlaTarget(TensorflowTarget):
    """XLA compiles neither TensorFlow's LU nor its slogdet."""

    toolkit = Toolkit(lu=False)
    spellings: ClassVar[Mapping[str, Spelling]] = {
        **TensorflowTarget.spellings,
        "logdet": "tf.reduce_sum(tf.math.log(tf.abs(tf.linalg.diag_part(tf.linalg.qr({0})[1]))))",
    }
