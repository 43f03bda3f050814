kind: expression
name: Crank-Nicolson steps
group: Structure
description: >
  Five steps of a diffusion equation in one dimension. One tridiagonal factorisation serves them all.
sizes: {n: 600}
operands:
  T: {shape: [n, n], properties: [tridiagonal, spd]}
  u: [n]
  dt: {value: 0.1, properties: [positive]}
expression: |
  for step in range(5):
      u = solve(eye(n) + dt / 2 * T, (eye(n) - dt / 2 * T) @ u)
