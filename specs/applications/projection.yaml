kind: expression
name: Projection away from a subspace
group: Structure
description: >
  Removes from each column of `Y` its part in the span of the orthonormal columns of `Q`.
sizes: {n: 1500, k: 50, m: 400}
operands:
  Q: {shape: [n, k], properties: [orthogonal]}
  Y: [n, m]
expression: (eye(n) - Q @ inv(Q.T @ Q) @ Q.T) @ Y
