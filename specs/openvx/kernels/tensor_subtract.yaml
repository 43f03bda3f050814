kind: graph
name: TensorSub
description: >
  The saturated difference of two Q7.8 tensors.
group: OpenVX kernels
feature_set: enhanced_vision
category: tensor
inputs: {a: TENSOR_Q78, b: TENSOR_Q78}
graph: |
  tensor_subtract(a, b, policy="saturate")
