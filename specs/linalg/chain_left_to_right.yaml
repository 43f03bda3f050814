kind: expression
name: Chain, left to right
description: The order as written is the best one, and should be kept.
group: Matrix chains
dtype: float32
sizes: {n: 3000}
operands:
  y: [n, 1]
  H: [n, n]
expression: y.T @ H.T @ H
optimize: [chain]
interfaces: [operator, multi_dot]
