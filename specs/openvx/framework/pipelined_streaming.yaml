kind: graph
name: PipelinedStreaming_Box3x3_x4
description: >
  Frames queued through a chain of box filters. It needs `vx_khr_pipelining`.
group: OpenVX framework
feature_set: framework
category: framework_async
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: |
  image = src
  for i in range(4):
      image = box3x3(image)
outputs: [image]
scenarios: [pipelined_streaming]
