kind: graph
name: Phase
description: >
  The direction of a gradient, in 256ths of a turn.
group: OpenVX kernels
feature_set: vision
category: misc
resolutions: [VGA, FHD]
inputs: {gx: S16, gy: S16}
graph: phase(gx, gy)
