kind: expression
name: Repeated in a sum
description: The same product stands twice; one is enough.
group: Common sub-expressions
dtype: float32
sizes: {n: 3000}
operands:
  A: [n, n]
  B: [n, n]
expression: A.T @ B + A.T @ B
optimize: [cse, chain]
