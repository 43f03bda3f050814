kind: graph
name: WarpAffine
description: >
  A slight turn and zoom, bilinear. These are openvx-mark's numbers in the order that OpenVX reads them: in its own
  order, nearly every pixel lies outside the source.
group: OpenVX kernels
feature_set: vision
category: geometric
resolutions: [VGA, FHD]
border: constant
inputs: {src: U8}
graph: warp_affine(src, matrix=[[0.9, -0.1], [0.1, 0.9], [10, 5]])
