kind: graph
name: EdgeDetection
description: >
  Canny's edges in the smoothed luma of a colour image.
group: OpenVX pipelines
feature_set: vision
category: pipeline_vision
resolutions: [VGA, FHD]
inputs: {src: RGB}
graph: |
  yuv = color_convert(src, to="IYUV")
  luma = channel_extract(yuv, channel="Y")
  edges = canny_edge_detector(gaussian3x3(luma), lower=80, upper=100)
outputs: [edges]
