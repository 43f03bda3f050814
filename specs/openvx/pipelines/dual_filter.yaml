kind: graph
name: DualFilter
description: >
  A box filter, then a median.
group: OpenVX pipelines
feature_set: vision
category: pipeline_vision
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: |
  smooth = median3x3(box3x3(src))
outputs: [smooth]
