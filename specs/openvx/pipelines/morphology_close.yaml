kind: graph
name: MorphologyClose
description: >
  A dilation, then an erosion.
group: OpenVX pipelines
feature_set: vision
category: pipeline_vision
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: |
  closed = erode3x3(dilate3x3(src))
outputs: [closed]
