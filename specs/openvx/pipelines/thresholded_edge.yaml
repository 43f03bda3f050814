kind: graph
name: ThresholdedEdge
description: >
  The pixels whose gradient is longer than 100.
group: OpenVX pipelines
feature_set: vision
category: pipeline_feature
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: |
  gx, gy = sobel3x3(src)
  edges = threshold(convert_depth(magnitude(gx, gy), to="U8", policy="saturate"), value=100)
outputs: [edges]
