kind: expression
name: Chain, right to left
description: From the right, it is two matrix-vector products.
group: Matrix chains
dtype: float32
sizes: {n: 3000}
operands:
  H: [n, n]
  x: [n, 1]
expression: H.T @ H @ x
optimize: [chain]
interfaces: [operator, multi_dot]
