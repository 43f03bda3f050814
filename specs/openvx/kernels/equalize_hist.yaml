kind: graph
name: EqualizeHist
description: >
  Histogram equalisation: a count, then a table lookup.
group: OpenVX kernels
feature_set: vision
category: statistical
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: |
  equalized = equalize_hist(src)
outputs: [equalized]
