kind: graph
name: GraphDividend_Box3x3_x4
description: >
  Four box filters in a row: the plainest chain that a graph runtime could fuse.
group: OpenVX framework
feature_set: framework
category: framework_dividend
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: |
  image = src
  for i in range(4):
      image = box3x3(image)
outputs: [image]
scenarios: [graph_dividend]
