kind: graph
name: BilateralFilter
description: >
  Smoothing that keeps edges, over a disc five pixels wide.
group: OpenVX kernels
feature_set: enhanced_vision
category: filters
inputs: {src: TENSOR_U8}
graph: |
  bilateral_filter(src, diameter=5, sigma_space=10, sigma_values=20)
