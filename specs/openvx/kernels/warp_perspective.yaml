kind: graph
name: WarpPerspective
description: >
  A slight tilt, bilinear. These are openvx-mark's numbers, transposed so that the last two give perspective.
group: OpenVX kernels
feature_set: vision
category: geometric
resolutions: [VGA, FHD]
border: constant
inputs: {src: U8}
graph: warp_perspective(src, matrix=[[1, 0, 0.0001], [0.1, 1, 0.0001], [0, 0, 1]])
