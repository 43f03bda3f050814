kind: graph
name: Threshold_Range
description: >
  255 between two levels, and 0 elsewhere.
group: OpenVX kernels
feature_set: vision
category: misc
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: threshold(src, lower=80, upper=200)
