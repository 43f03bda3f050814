"""A small network for vx_khr_nn: a 3×3 convolution, ReLU and 2×2 max pooling, in Q7.8 fixed point."""

from ctypes import byref, c_float, c_size_t, c_void_p, sizeof

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from . import abi, objects
from .context import Scope
from .graphs import VxGraph
from .images import Array

FRACTION_BITS = 8
INPUT_MAPS, OUTPUT_MAPS, SIDE, WINDOW, POOL = 3, 8, 66, 3, 2
MULTIPLY_ADDS = OUTPUT_MAPS * (SIDE - WINDOW + 1) ** 2 * INPUT_MAPS * WINDOW**2
# Weights are whole eighths and inputs multiples of eight steps, so no product is rounded and every library must agree.
_EIGHTH = 2**FRACTION_BITS // 8


class Network:
    def __init__(self, scope: Scope, random: np.random.Generator) -> None:
        # Asked for first, as the reason for a library that lacks the extension.
        scope.library.function("vxConvolutionLayer", c_void_p)
        self._weights = random.integers(-8, 9, (OUTPUT_MAPS, INPUT_MAPS, WINDOW, WINDOW)) * _EIGHTH
        self._biases = random.integers(-256, 257, OUTPUT_MAPS)

        def tensor(*shape: int) -> objects.Block:
            return objects.tensor(scope, "int16", shape, FRACTION_BITS)

        side = SIDE - WINDOW + 1
        self.input = tensor(INPUT_MAPS, SIDE, SIDE)
        weights, biases = (tensor(*values.shape).holding(values).handle for values in (self._weights, self._biases))
        self.output = tensor(OUTPUT_MAPS, side // POOL, side // POOL)

        self.graph = graph = VxGraph(scope)
        sums, rectified = (
            objects.tensor(scope, "int16", (OUTPUT_MAPS, side, side), FRACTION_BITS, graph.handle).handle
            for _ in range(2)
        )
        layer = abi.ConvolutionLayerParameters(0, 0, abi.SATURATE, abi.ROUND_TO_ZERO, abi.NN_SIZE_FLOOR, 0, 0)
        graph.add("vxConvolutionLayer", self.input.handle, weights, biases, byref(layer), c_size_t(sizeof(layer)), sums)
        graph.add("vxActivationLayer", sums, abi.NN_RELU, c_float(), c_float(), rectified)
        window = map(c_size_t, (POOL, POOL, 0, 0))
        graph.add("vxPoolingLayer", rectified, abi.NN_MAX_POOLING, *window, abi.NN_SIZE_FLOOR, self.output.handle)
        graph.verify()

    @staticmethod
    def random_input(random: np.random.Generator) -> Array:
        return random.integers(-64, 65, (INPUT_MAPS, SIDE, SIDE)) * 8

    def expected(self, values: Array) -> Array:
        windows = sliding_window_view(values, (WINDOW, WINDOW), axis=(1, 2))
        sums = np.einsum("iyxab,oiab->oyx", windows, self._weights) // 2**FRACTION_BITS + self._biases[:, None, None]
        maps, rows, columns = sums.shape
        pools = np.maximum(sums, 0).reshape(maps, rows // POOL, POOL, columns // POOL, POOL)
        return np.asarray(pools.max(axis=(2, 4)))
