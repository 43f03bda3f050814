kind: graph
name: DeterminismUnderLoad_Box3x3_x4
description: >
  How much a chain's time varies while three copies of it are scheduled.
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
scenarios: [determinism_under_load]
