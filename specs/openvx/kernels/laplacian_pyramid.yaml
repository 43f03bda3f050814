kind: graph
name: LaplacianPyramid
description: >
  Three levels of detail, and the small image that remains.
group: OpenVX kernels
feature_set: vision
category: multiscale
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: laplacian_pyramid(src, levels=3)
