kind: expression
name: General product
description: Does a plain product reach the speed of BLAS `gemm`?
group: Matrix multiplications
dtype: float32
sizes: {n: 3000}
operands:
  A: [n, n]
  B: [n, n]
expression: A.T @ B
optimize: [structure]
interfaces: [operator, matmul]
