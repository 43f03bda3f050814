kind: expression
name: Gaussian process
group: Estimation
description: >
  The posterior mean and variance at `m` test points, and the log marginal likelihood.
sizes: {n: 800, m: 1000}
operands:
  K: {shape: [n, n], properties: [spd]}      # between training points
  Ks: [n, m]                                 # between training and test points
  Kss: {shape: [m, m], properties: [spd]}    # between test points
  y: [n]
  noise: {value: 0.1, properties: [positive]}
expression: |
  C = K + noise * eye(n)
  mu = Ks.T @ inv(C) @ y
  variance = diag(Kss - Ks.T @ inv(C) @ Ks)
  likelihood = -(y @ inv(C) @ y + logdet(C) + n * log(2 * 3.141592653589793)) / 2
outputs: [mu, variance, likelihood]
