kind: graph
name: Magnitude
description: >
  The length of a gradient.
group: OpenVX kernels
feature_set: vision
category: misc
resolutions: [VGA, FHD]
inputs: {gx: S16, gy: S16}
graph: magnitude(gx, gy)
