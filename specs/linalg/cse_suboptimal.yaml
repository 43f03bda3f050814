kind: expression
name: Sharing is not best
description: "Sharing `A.T @ B` is a trap: from right to left, no matrix product is needed."
group: Common sub-expressions
dtype: float32
sizes: {n: 3000}
operands:
  A: [n, n]
  B: [n, n]
  y: [n, 1]
expression: A.T @ B @ A.T @ B @ y
negative: |
  S = A.T @ B
  S @ S @ y
optimize: [cse, chain]
