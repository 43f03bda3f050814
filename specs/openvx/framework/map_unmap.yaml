kind: graph
name: MapUnmap_U8
description: >
  Mapping the input for the host and unmapping it. The filter shows that the image survives.
group: OpenVX framework
feature_set: framework
category: framework_overhead
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: gaussian3x3(src)
scenarios: [map_unmap]
