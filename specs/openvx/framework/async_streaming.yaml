kind: graph
name: Async_Box3x3_x4
description: >
  A chain of box filters that is scheduled: alone, beside a second, and over a stream of frames.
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
scenarios: [async_streaming]
