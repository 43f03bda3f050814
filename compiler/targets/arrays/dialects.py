"""How each array framework spells the few things that differ between them."""

from collections.abc import Mapping
from typing import ClassVar


class Dialect:
    """NumPy's, which the others override."""

    module = "np"
    imports: tuple[str, ...] = ("import numpy as np",)
    # Types that the framework stores but cannot compute in.
    widened: ClassVar[Mapping[str, str]] = {}
    renamed: ClassVar[Mapping[str, str]] = {}
    # A decorator that makes one kernel of a function of whole arrays.
    fuser: str | None = None

    def function(self, name: str) -> str:
        return f"{self.module}.{self.renamed.get(name, name)}"

    def cast(self, array: str, dtype: str) -> str:
        return f"{array}.astype({self.module}.{dtype})"

    def scalar(self, value: float, dtype: str) -> str:
        return f"np.{dtype}({value!r})"

    def count_up(self, extent: int) -> str:
        return f"{self.module}.arange({extent}, dtype={self.module}.int32)"

    def padded(self, array: str, extents: tuple[int, int], down: int, across: int, fill: int | None) -> str:
        mode = '"edge"' if fill is None else f'"constant", constant_values={fill}'
        return f"{self.module}.pad({array}, (({down}, {down}), ({across}, {across})), {mode})"

    def full(self, array: str, extents: tuple[int, int]) -> str:
        return f"{self.module}.broadcast_to({self.module}.asarray({array}), {extents}).copy()"

    def histogram(self, array: str, bins: int) -> str:
        return f"{self.module}.bincount({array}.ravel(), minlength={bins})"


class JaxDialect(Dialect):
    module = "jnp"
    imports = ("import jax.numpy as jnp", "import numpy as np")

    def histogram(self, array: str, bins: int) -> str:
        return f"jnp.bincount({array}.ravel(), length={bins})"


class CupyDialect(Dialect):
    module = "cp"
    imports = ("import cupy as cp", "import numpy as np")
    fuser = "@cp.fuse()"


class TorchDialect(Dialect):
    module = "torch"
    imports = ("import torch",)
    widened: ClassVar[Mapping[str, str]] = {"uint16": "int32", "uint32": "int64"}
    renamed: ClassVar[Mapping[str, str]] = {"rint": "round"}

    def cast(self, array: str, dtype: str) -> str:
        return f"{array}.to(torch.{dtype})"

    def scalar(self, value: float, dtype: str) -> str:
        return f"torch.tensor({value!r}, dtype=torch.{dtype})"

    def count_up(self, extent: int) -> str:
        return f"torch.arange({extent}, dtype=torch.int32, device=in0.device)"

    def padded(self, array: str, extents: tuple[int, int], down: int, across: int, fill: int | None) -> str:
        if fill is not None:
            return f"torch.nn.functional.pad({array}, ({across}, {across}, {down}, {down}), value={fill})"
        # Not every version pads integers by replication.
        rows, columns = (
            f"({self.count_up(extent + 2 * reach)} - {reach}).clamp(0, {extent - 1})"
            for extent, reach in zip(extents, (down, across), strict=True)
        )
        return f"{array}.index_select(0, {rows}).index_select(1, {columns})"

    def full(self, array: str, extents: tuple[int, int]) -> str:
        return f"{array}.to(in0.device).expand{extents}.clone()"

    def histogram(self, array: str, bins: int) -> str:
        # The size of `bincount`'s result depends on the data, which torch.compile refuses.
        indices = f"{array}.flatten().long()"
        return f"({self.count_up(bins)} * 0).index_add(0, {indices}, torch.ones_like({indices}, dtype=torch.int32))"
