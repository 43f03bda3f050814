kind: graph
name: GaussianPyramid
description: >
  Four levels, each half the size of the last.
group: OpenVX kernels
feature_set: vision
category: multiscale
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: gaussian_pyramid(src, levels=4)
