kind: expression
name: Repeated in a product
description: Both factors are the same product, so two products are enough, not three.
group: Common sub-expressions
dtype: float32
sizes: {n: 3000}
operands:
  A: [n, n]
  B: [n, n]
expression: (A.T @ B).T @ (A.T @ B)
optimize: [cse, chain]
