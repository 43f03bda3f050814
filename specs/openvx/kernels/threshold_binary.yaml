kind: graph
name: Threshold_Binary
description: >
  255 above a level, and 0 elsewhere.
group: OpenVX kernels
feature_set: vision
category: misc
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: threshold(src, value=128)
