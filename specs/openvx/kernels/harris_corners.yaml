kind: graph
name: HarrisCorners
description: >
  Harris's corners, at least five pixels apart.
group: OpenVX kernels
feature_set: vision
category: feature
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: |
  corners, count = harris_corners(src, strength_thresh=0.0005, min_distance=5, sensitivity=0.04)
outputs: [corners, count]
