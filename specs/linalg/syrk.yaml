kind: expression
name: Symmetric product
description: The result is symmetric, so `syrk` computes half of it.
group: Matrix multiplications
dtype: float32
sizes: {n: 3000}
operands:
  A: [n, n]
expression: A @ A.T
optimize: [structure]
interfaces: [operator, matmul]
