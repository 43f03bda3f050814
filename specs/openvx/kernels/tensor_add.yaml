kind: graph
name: TensorAdd
description: >
  The saturated sum of two Q7.8 tensors.
group: OpenVX kernels
feature_set: enhanced_vision
category: tensor
inputs: {a: TENSOR_Q78, b: TENSOR_Q78}
graph: |
  tensor_add(a, b, policy="saturate")
