kind: graph
name: ContextLifecycle_Box3x3_x4
description: >
  Creating and releasing a context, and building, verifying and tearing down a chain in one.
group: OpenVX framework
feature_set: framework
category: framework_overhead
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: |
  image = src
  for i in range(4):
      image = box3x3(image)
outputs: [image]
scenarios: [context_lifecycle]
