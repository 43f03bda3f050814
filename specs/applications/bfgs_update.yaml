kind: expression
name: BFGS update
group: Optimisation
description: >
  The new inverse Hessian after step `s` changed the gradient by `y`: two matrix products as written, none needed.
sizes: {n: 1000}
operands:
  H: {shape: [n, n], properties: [spd]}
  s: [n]
  y: [n]
  rho: {shape: [], properties: [positive]}
expression: (eye(n) - rho * outer(s, y)) @ H @ (eye(n) - rho * outer(y, s)) + rho * outer(s, s)
