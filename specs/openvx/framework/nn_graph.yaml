kind: graph
name: NeuralNetwork_ConvReluPool
description: >
  A convolution, ReLU and pooling. It needs `vx_khr_nn`, and brings its own graph, so this one is not run.
group: OpenVX framework
feature_set: framework
category: framework_nn
inputs: {src: U8}
graph: not_(src)
scenarios: [nn_graph]
