kind: expression
name: Triangular product
description: With a triangular factor, `trmm` does half the work of `gemm`.
group: Matrix multiplications
dtype: float32
sizes: {n: 3000}
operands:
  L: {shape: [n, n], properties: [lower_triangular]}
  B: [n, n]
expression: L @ B
optimize: [structure]
interfaces: [operator, matmul]
