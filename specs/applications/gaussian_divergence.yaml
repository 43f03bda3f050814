kind: expression
name: Divergence between two Gaussians
group: Estimation
description: >
  The Kullback-Leibler divergence of N(a, A) from N(b, B).
sizes: {n: 900}
operands:
  A: {shape: [n, n], properties: [spd]}
  B: {shape: [n, n], properties: [spd]}
  a: [n]
  b: [n]
expression: (trace(inv(B) @ A) + (b - a) @ inv(B) @ (b - a) - n + logdet(B) - logdet(A)) / 2
