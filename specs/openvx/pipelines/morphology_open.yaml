kind: graph
name: MorphologyOpen
description: >
  An erosion, then a dilation.
group: OpenVX pipelines
feature_set: vision
category: pipeline_vision
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: |
  opened = dilate3x3(erode3x3(src))
outputs: [opened]
