"""What source emitted for PyTorch imports."""

import torch  # noqa: F401
