kind: graph
name: Histogram
description: >
  The count of each of the 256 levels.
group: OpenVX kernels
feature_set: vision
category: statistical
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: |
  counts = histogram(src)
outputs: [counts]
