kind: graph
name: MinMaxLoc
description: >
  The least and the greatest pixel, one place of each, and their counts.
group: OpenVX kernels
feature_set: vision
category: statistical
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: |
  least, most, least_at, most_at, least_count, most_count = min_max_loc(src, capacity=1)
outputs: [least, most, least_at, most_at, least_count, most_count]
