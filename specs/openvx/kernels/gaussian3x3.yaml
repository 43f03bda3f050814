kind: graph
name: Gaussian3x3
description: >
  A blur with the weights 1 2 1 both ways.
group: OpenVX kernels
feature_set: vision
category: filters
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: gaussian3x3(src)
