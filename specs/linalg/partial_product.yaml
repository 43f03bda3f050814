kind: expression
name: One element of a product
description: One dot product is enough; the product need not be formed.
group: Code motion
dtype: float32
sizes: {n: 3000}
operands:
  A: [n, n]
  B: [n, n]
expression: (A @ B)[2, 2]
optimize: [motion]
