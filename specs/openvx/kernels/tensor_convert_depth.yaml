kind: graph
name: TensorConvertDepth
description: >
  From Q7.8 to bytes.
group: OpenVX kernels
feature_set: enhanced_vision
category: tensor
inputs: {src: TENSOR_Q78}
graph: |
  tensor_convert_depth(src, to="TENSOR_U8", policy="saturate", norm=1, offset=0)
