"""What source emitted for TensorFlow imports, and the kernels that take more than a line there."""

from typing import Any

import tensorflow as tf

Array = Any


def getrs(factors: Array, b: Array, transposed: bool) -> Array:
    """inv(a) @ b, or inv(a.T) @ b, from the LU factors of a"""
    lu, rows = factors
    columns = tf.reshape(b, [b.shape[0], -1])
    unit_lower = tf.linalg.set_diag(lu, tf.ones(lu.shape[0], lu.dtype))
    if transposed:
        columns = tf.linalg.triangular_solve(lu, columns, lower=False, adjoint=True)
        columns = tf.linalg.triangular_solve(unit_lower, columns, adjoint=True)
        columns = tf.gather(columns, tf.argsort(rows))
    else:
        columns = tf.linalg.triangular_solve(unit_lower, tf.gather(columns, rows))
        columns = tf.linalg.triangular_solve(lu, columns, lower=False)
    return tf.reshape(columns, b.shape)
