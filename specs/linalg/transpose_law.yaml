kind: expression
name: Transpose law
description: "`B.T @ A` is the transpose of `A.T @ B`, so two products are enough, not three."
group: Rewrites
dtype: float32
sizes: {n: 3000}
operands:
  A: [n, n]
  B: [n, n]
expression: B.T @ A @ A.T @ B
optimize: [rewrite, chain, cse]
