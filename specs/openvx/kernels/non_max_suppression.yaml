kind: graph
name: NonMaxSuppression
description: >
  Keeps the pixels that are the greatest of their 3×3 window.
group: OpenVX kernels
feature_set: enhanced_vision
category: extraction
inputs: {src: S16}
graph: |
  non_max_suppression(src, win_size=3)
