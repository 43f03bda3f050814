kind: graph
name: CustomConvolution
description: >
  A 3 × 3 convolution that sharpens.
group: OpenVX kernels
feature_set: vision
category: filters
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: convolve(src, matrix=[[0, -1, 0], [-1, 5, -1], [0, -1, 0]])
