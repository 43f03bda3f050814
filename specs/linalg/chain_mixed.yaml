kind: expression
name: Chain, both ends first
description: Both ends give vectors, which then make one outer product.
group: Matrix chains
dtype: float32
sizes: {n: 3000}
operands:
  H: [n, n]
  x: [n, 1]
  y: [n, 1]
expression: H.T @ y @ x.T @ H
optimize: [chain]
interfaces: [operator, multi_dot]
