kind: graph
name: TensorMul
description: >
  The elementwise product of two Q7.8 tensors, small enough that few products saturate.
group: OpenVX kernels
feature_set: enhanced_vision
category: tensor
inputs:
  a: {format: TENSOR_Q78, values: [-3500, 3500]}
  b: {format: TENSOR_Q78, values: [-3500, 3500]}
graph: |
  tensor_multiply(a, b, scale=1, policy="saturate", rounding="to_zero")
