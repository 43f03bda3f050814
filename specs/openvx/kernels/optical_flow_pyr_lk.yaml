kind: graph
name: OpticalFlowPyrLK
description: >
  Two pyramids of four levels, and a hundred points tracked through a scene that moves.
group: OpenVX kernels
feature_set: vision
category: feature
resolutions: [VGA, FHD]
inputs:
  before: {format: U8, pattern: scene}
  after: {format: U8, pattern: scene}
graph: |
  points = keypoint_grid(before, columns=10, rows=10)
  old = gaussian_pyramid(before, levels=4)
  new = gaussian_pyramid(after, levels=4)
  tracked = optical_flow_pyr_lk(old, new, points, points, epsilon=0.01, num_iterations=5, window_dimension=9)
outputs: [tracked]
