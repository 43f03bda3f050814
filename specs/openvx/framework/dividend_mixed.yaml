kind: graph
name: GraphDividend_MixedFilters
description: >
  Four different filters in a row, so that fusing takes more than repeating one kernel.
group: OpenVX framework
feature_set: framework
category: framework_dividend
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: erode3x3(median3x3(box3x3(gaussian3x3(src))))
scenarios: [graph_dividend]
