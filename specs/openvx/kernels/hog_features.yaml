kind: graph
name: HOGFeatures
description: >
  Normalised blocks of 2×2 cells, in windows of 64×128 pixels that are 32 apart.
group: OpenVX kernels
feature_set: enhanced_vision
category: extraction
inputs:
  src: U8
  magnitudes: {format: TENSOR_Q78, shape: [height/8, width/8], values: [60, 200]}
  bins: {format: TENSOR_Q78, shape: [9, height/8, width/8], values: [0, 60]}
graph: |
  hog_features(src, magnitudes, bins, window_width=64, window_height=128, window_stride=32, threshold=0.2)
