kind: graph
name: TensorMatMul
description: >
  A Q7.8 matrix of the resolution's size times one of 64 columns, plus a third. No sum saturates.
group: OpenVX kernels
feature_set: enhanced_vision
category: tensor
inputs:
  a: {format: TENSOR_Q78, values: [-256, 256]}
  b: {format: TENSOR_Q78, shape: [width, 64], values: [-128, 128]}
  c: {format: TENSOR_Q78, shape: [height, 64], values: [-256, 256]}
graph: |
  tensor_matrix_multiply(a, b, c)
