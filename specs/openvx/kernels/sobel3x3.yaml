kind: graph
name: Sobel3x3
description: >
  Both of Sobel's gradients, as S16.
group: OpenVX kernels
feature_set: vision
category: filters
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: sobel3x3(src)
