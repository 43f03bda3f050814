kind: graph
name: TensorTranspose
description: >
  Swaps the two dimensions of a Q7.8 tensor.
group: OpenVX kernels
feature_set: enhanced_vision
category: tensor
inputs: {src: TENSOR_Q78}
graph: |
  tensor_transpose(src, dimension1=0, dimension2=1)
