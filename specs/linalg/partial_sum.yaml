kind: expression
name: One element of a sum
description: Two elements are enough; the sum need not be formed.
group: Code motion
dtype: float32
sizes: {n: 3000}
operands:
  A: [n, n]
  B: [n, n]
expression: (A + B)[2, 2]
optimize: [motion]
