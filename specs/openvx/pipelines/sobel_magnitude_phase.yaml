kind: graph
name: SobelMagnitudePhase
description: >
  The gradient's length and direction.
group: OpenVX pipelines
feature_set: vision
category: pipeline_vision
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: |
  gx, gy = sobel3x3(src)
  length = magnitude(gx, gy)
  angle = phase(gx, gy)
outputs: [length, angle]
