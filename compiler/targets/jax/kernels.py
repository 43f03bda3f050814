"""What source emitted for JAX imports."""

import jax.numpy as jnp  # noqa: F401
from jax import lax  # noqa: F401
from jax.scipy.linalg import lu_factor, lu_solve, solve_triangular  # noqa: F401
