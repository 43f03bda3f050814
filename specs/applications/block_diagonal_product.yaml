kind: expression
name: Block-diagonal product
group: Structure
description: >
  Half of the left factor is zeros.
sizes: {n: 600, m: 600}
operands:
  A: [n, n]
  B: [n, n]
  X: [2 * n, m]
expression: block([[A, 0 * eye(n)], [0 * eye(n), B]]) @ X
