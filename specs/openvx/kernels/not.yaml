kind: graph
name: Not
description: >
  Every bit inverted.
group: OpenVX kernels
feature_set: vision
category: pixelwise
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: not_(src)
